import type { Journal } from './store.ts';

/** One use of `rollback` on a run. */
export type PastRollback = {
  readonly started: string;
  readonly user: string | undefined;
  readonly controller: string;
  readonly client: string | undefined;
  readonly force: boolean;
  readonly hosts: readonly string[];
  /** Where it stopped, failed or skipped something: everywhere, if it was killed. */
  readonly unfinishedHosts: readonly string[];
  readonly exitCode: number | undefined;
};

/** Oldest first. Release 0.1.0 kept none. */
export function rollbacksOf(journal: Journal): PastRollback[] {
  return journal.all('rollback').map(({ started, user, machine, client, force, hosts }) => {
    const end = journal.all('rollback-end').find((each) => each.started === started);
    return {
      started: new Date(started).toISOString(),
      user,
      controller: machine,
      client,
      force,
      hosts,
      unfinishedHosts: end?.unfinishedHosts ?? hosts,
      exitCode: end?.exitCode,
    };
  });
}

/** Whether rollbacks have undone some of the run, but not all that they can on every host that it changed. */
export function isPartlyRolledBack(journal: Journal): boolean {
  const rollbacks = rollbacksOf(journal);
  if (journal.state !== 'rolled-back' || rollbacks.length === 0) return false;
  const reached = new Set(journal.all('access').map(({ host }) => host));
  const isFinished = (host: string): boolean =>
    rollbacks.some(({ hosts, unfinishedHosts }) => hosts.includes(host) && !unfinishedHosts.includes(host));
  return journal
    .all('result')
    .some(
      ({ host, delegate = host, status }) => status === 'changed' && reached.has(delegate) && !isFinished(delegate),
    );
}
