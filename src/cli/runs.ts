import { resolve } from 'node:path';
import type { Secrets } from '../engine/secrets.ts';
import { describeCommit, describeOperator, type Provenance, provenanceOf } from '../journal/provenance.ts';
import { isPartlyRolledBack, type PastRollback, rollbacksOf } from '../journal/rollback-history.ts';
import { type Journal, journals, type RunState } from '../journal/store.ts';
import { jsonDocument } from '../report/json.ts';
import { standardScreen } from '../report/screen.ts';
import { formatTable } from '../report/table.ts';
import { openProject, terminalConsole } from './open-project.ts';
import { jsonIndent, type OutputFlags, wantsJson } from './output-options.ts';
import type { ProjectFlags } from './project-options.ts';

type RunSummary = Provenance & {
  readonly id: string;
  readonly state: RunState;
  readonly started: string;
  readonly seconds: number;
  readonly command: string;
  readonly playbooks: readonly string[];
  readonly subject: string | undefined;
  readonly folder: string;
  readonly check: boolean;
  readonly resumes: readonly string[];
  readonly hosts: number;
  /** Tasks that changed a host, counted once for each host. */
  readonly changed: number;
  readonly failedHosts: readonly string[];
  readonly rollbacks: readonly PastRollback[];
  readonly partlyRolledBack: boolean;
};

function summaryOf(journal: Journal): RunSummary {
  const { id, started, command, playbooks, subject, folder, checkMode, resumes } = journal.header;
  const results = journal.all('result');
  const failures = results.filter(
    ({ status, forgiven }) => (status === 'failed' || status === 'unreachable') && !forgiven,
  );
  return {
    id,
    state: journal.state,
    started: new Date(started).toISOString(),
    seconds: (journal.end?.at ?? results.at(-1)?.at ?? 0) / 1000,
    command,
    playbooks,
    subject,
    folder,
    check: checkMode,
    resumes,
    hosts: new Set(journal.all('play').flatMap(({ hosts }) => hosts)).size,
    changed: results.filter(({ status }) => status === 'changed').length,
    failedHosts: [...new Set(failures.map(({ host }) => host))],
    rollbacks: rollbacksOf(journal),
    partlyRolledBack: isPartlyRolledBack(journal),
    ...provenanceOf(journal),
  };
}

function rowOf(run: RunSummary): string[] {
  const flags = [...(run.check ? ['--check'] : []), ...(run.resumes.length > 0 ? ['--resume'] : [])];
  const counts = [run.hosts, run.changed, run.failedHosts.length].map(String);
  return [
    run.id,
    run.partlyRolledBack ? 'partly-rolled-back' : run.state,
    `${run.seconds.toFixed(1)} s`,
    ...counts,
    [run.command, run.subject ?? run.playbooks.join(' '), ...flags].join(' '),
    describeOperator(run),
    describeCommit(run) ?? '',
  ];
}

function rollbackLines({ id, rollbacks }: RunSummary): string[] {
  return rollbacks.map((each) => {
    const { started, force, hosts, unfinishedHosts } = each;
    const ending = unfinishedHosts.length > 0 ? `unfinished on ${unfinishedHosts.join(', ')}` : 'finished';
    const command = `rollback${force ? ' --force' : ''} of ${id} on ${hosts.join(', ')}`;
    return `${started} ${describeOperator(each)}: ${command}: ${ending}`;
  });
}

/** Which runs `-i` and `-l` mean. */
export async function selection(flags: ProjectFlags, secrets: Secrets): Promise<(journal: Journal) => boolean> {
  const wanted = [...(flags.inventory ?? []), ...(flags.inventoryFile ?? [])].map((source) => resolve(source));
  const limit = flags.limit === undefined ? undefined : (await openProject(flags, terminalConsole(secrets))).limit;
  return (journal) => {
    const { folder, flags: used } = journal.header;
    const sources = [used.inventory ?? [], used.inventoryFile ?? []]
      .flat()
      .map((source) => resolve(folder, String(source)));
    const isOnHosts = !limit || journal.all('play').some(({ hosts }) => limit.apply(hosts).length > 0);
    return isOnHosts && wanted.every((source) => sources.includes(source));
  };
}

export async function runsCommand(flags: ProjectFlags & OutputFlags, secrets: Secrets): Promise<number> {
  const screen = standardScreen(secrets);
  const isWanted = await selection(flags, secrets);
  const runs = Array.from(journals(), (journal) => (isWanted(journal) ? [summaryOf(journal)] : [])).flat();
  const heading = ['RUN (UTC)', 'STATE', 'TOOK', 'HOSTS', 'CHANGED', 'FAILED', 'COMMAND', 'BY', 'COMMIT'];
  if (wantsJson(flags)) screen.print(jsonDocument({ type: 'runs', runs }, jsonIndent(flags)));
  else if (runs.length === 0) screen.print('No runs are on record.');
  else
    screen.print(screen.paint([formatTable([heading, ...runs.map(rowOf)]), ...runs.flatMap(rollbackLines)].join('\n')));
  return 0;
}
