import { FIRST_CHANGE, type Obstacle } from '../host/undo/contract.ts';
import { sequenceAt } from '../host/undo/record.ts';
import { barriersOf, describeBarrier, isHarmless, serviceStepOf, type TakenBarrier } from './barriers.ts';
import type { AccessRecord } from './format.ts';
import { type Journal, journals } from './store.ts';

function obstacleOf(barrier: TakenBarrier, where = ''): Obstacle[] {
  const { cause, sequence, text } = barrier;
  const step = `'${describeBarrier(barrier)}'${where}`;
  if (cause === 'mark') {
    return [
      {
        sequence: FIRST_CHANGE,
        isFinal: true,
        reason: `'${barrier.name}'${where} is a point of no return`,
        advice: text || undefined,
      },
    ];
  }
  if (cause === 'removal') {
    const reason = `what was at ${text} cannot be restored, since '${barrier.name}' took it away with a command`;
    return where ? [] : [{ sequence, vacated: text, reason }];
  }
  if (cause === 'unkept')
    return [{ sequence, reason: `${step} kept no copy, so what came before may hold the only one` }];
  const { action, service } = serviceStepOf(barrier) ?? {};
  if (action === 'start' || action === 'enable' || action === 'restart') {
    return [
      {
        sequence,
        service,
        isForUnitOnly: action === 'restart',
        reason: `${step} is not undone, and the service needs this file`,
      },
    ];
  }
  if (isHarmless(barrier)) return [];
  return [{ sequence, reason: `${step} cannot be undone, and may depend on what came before it` }];
}

/** Tells machines apart across runs, whatever an inventory calls them. */
export function placeOf({ target }: AccessRecord): string {
  const { address, port } = target as { readonly address?: string; readonly port?: number };
  return `${address ?? target.kind} ${port ?? 22}`;
}

function isOn(hosts: ReadonlySet<string>, { host, delegate }: Pick<TakenBarrier, 'host' | 'delegate'>): boolean {
  return hosts.has(host) || (delegate !== undefined && hosts.has(delegate));
}

function changedPaths(journal: Journal, hosts: ReadonlySet<string>): boolean {
  const isOfPath = ({ kind }: { kind?: string }): boolean => ![undefined, 'command', 'system'].includes(kind);
  return (
    journal
      .all('result')
      .some(({ host, delegate, changes }) => hosts.has(delegate ?? host) && changes.some(isOfPath)) ||
    journal.all('job').some((job) => (job.host === '' || hosts.has(job.host)) && isOfPath(job))
  );
}

/** What the journals know that stands in the way of rolling back a chain of runs. */
export class Obstacles {
  private readonly later: Journal[] = [];
  private readonly known = new Map<Journal, TakenBarrier[]>();

  constructor(private readonly chain: readonly Journal[]) {
    for (const journal of journals()) {
      if (journal.header.id <= (chain.at(-1)?.header.id ?? '')) break;
      if (!journal.header.checkMode) this.later.unshift(journal);
    }
  }

  barriers(journal: Journal): TakenBarrier[] {
    const barriers = this.known.get(journal) ?? barriersOf(journal);
    this.known.set(journal, barriers);
    return barriers;
  }

  /** For the machine that these hosts of the chain lead to. */
  on(hosts: ReadonlySet<string>): Obstacle[] {
    const places = new Set(
      this.chain.flatMap((journal) =>
        journal
          .all('access')
          .filter(({ host }) => hosts.has(host))
          .map(placeOf),
      ),
    );
    return [
      ...this.chain.flatMap((journal) => this.within(journal, hosts)),
      ...this.gaps(hosts),
      ...this.later.flatMap((journal) => this.since(journal, hosts, places)),
    ];
  }

  /** A point of no return holds every host, since the others were changed to fit. */
  private within(journal: Journal, hosts: ReadonlySet<string>): Obstacle[] {
    // What a host had this machine do is part of that host's work.
    const delegators = journal
      .all('result')
      .filter(({ delegate, status }) => delegate !== undefined && hosts.has(delegate) && status === 'changed');
    const involved = new Set([...hosts, ...delegators.map(({ host }) => host)]);
    // The advice of a host's own point of no return suits it best.
    const ownFirst = this.barriers(journal).toSorted((a, b) => Number(hosts.has(b.host)) - Number(hosts.has(a.host)));
    return ownFirst.flatMap((barrier) => {
      const place = barrier.delegate ?? barrier.host;
      if (barrier.cause !== 'mark' && !isOn(involved, barrier)) return [];
      // The machine's own records say better what it has no copy of.
      if (hosts.has(place)) return barrier.cause === 'unkept' ? [] : obstacleOf(barrier);
      return obstacleOf(barrier, ` on ${place}`);
    });
  }

  /** Where it is not known what was changed, nothing is known to be safe to undo. */
  gaps(hosts: ReadonlySet<string>): Obstacle[] {
    const [oldest] = this.chain;
    const missing = oldest?.header.resumes.at(-1);
    const forgotten = {
      sequence: sequenceAt(oldest?.header.started ?? 0),
      reason: `the journal of run ${missing} is gone`,
    };
    const reasons = this.chain.flatMap((journal) => {
      const { id, keepsUndo } = journal.header;
      return [
        ...(journal.all('full').length > 0 ? [`the journal of run ${id} was full before its end`] : []),
        ...(!keepsUndo && changedPaths(journal, hosts) ? [`run ${id} made changes with --no-undo`] : []),
        ...journal
          .all('unrecorded')
          .flatMap(({ host, summary }) => (hosts.has(host) ? [`the host could keep no record of '${summary}'`] : [])),
      ];
    });
    return [...(missing ? [forgotten] : []), ...reasons.map((reason) => ({ sequence: FIRST_CHANGE, reason }))];
  }

  /** A run with `--no-undo` does not say where its hosts were, so they go by their names. */
  private since(journal: Journal, names: ReadonlySet<string>, places: ReadonlySet<string>): Obstacle[] {
    const { id, keepsUndo, command } = journal.header;
    const reached = journal.all('access').filter((access) => places.has(placeOf(access)));
    const hosts = keepsUndo ? new Set(reached.map(({ host }) => host)) : names;
    if (journal.header.folder !== this.chain.at(-1)?.header.folder) {
      // Another project's work rests on its own files, but a point of no return is the whole host's.
      const marks = this.barriers(journal).filter((barrier) => barrier.cause === 'mark' && isOn(hosts, barrier));
      return keepsUndo ? marks.flatMap((barrier) => obstacleOf(barrier, ` of the later run ${id}`)) : [];
    }
    // A command typed into `exec` is taken for a look around, as one typed into ssh has to be.
    const barriers = this.barriers(journal).filter(
      (barrier) => isOn(hosts, barrier) && !(command === 'exec' && /(^|\.)(command|shell|raw)$/.test(barrier.module)),
    );
    const keptNothing = keepsUndo
      ? journal.all('unrecorded').some(({ host }) => hosts.has(host))
      : changedPaths(journal, hosts);
    return [
      ...barriers.flatMap((barrier) => obstacleOf(barrier, ` of the later run ${id}`)),
      ...(keptNothing
        ? [{ sequence: FIRST_CHANGE, reason: `the later run ${id} made changes of which it kept no copies` }]
        : []),
    ];
  }
}
