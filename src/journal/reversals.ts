import type { BlockSection } from '../engine/task-journal.ts';
import { type Consent, listed } from './consent.ts';
import { factsSetBy, failedChecks } from './failed-checks.ts';
import { covers, footprintsIn } from './footprints.ts';
import type { StepRecord, TaskMark } from './format.ts';
import { hostOf, type Progress, type Work } from './progress.ts';

function sectionIn(block: string, { blocks }: TaskMark): BlockSection | undefined {
  return blocks?.find(([id]) => id === block)?.[1];
}

/** Whether it stands in a `rescue` or an `always` of the block, or of one inside that. */
function isReaction(block: string, { blocks = [] }: TaskMark): boolean {
  return blocks.slice(blocks.findIndex(([id]) => id === block)).some(([, section]) => section !== 'block');
}

function byHost<Record extends Work>(records: readonly Record[]): Map<string, Record[]> {
  const lists = new Map<string, Record[]>();
  for (const record of records) {
    if (!lists.has(record.host)) lists.set(record.host, []);
    lists.get(record.host)?.push(record);
  }
  return lists;
}

interface Failure {
  readonly hosts: readonly string[];
  /** Its place in the journal. */
  readonly index: number;
  /** There is none where an include failed, or `max_fail_percentage` ended the host's play. */
  readonly step?: StepRecord;
}

function failuresOf(progress: Progress, steps: readonly StepRecord[]): Failure[] {
  // One failure that failed all hosts says as much as many.
  const failures: Failure[] = steps
    .filter(({ failsAll, task }, at) => !failsAll || steps[at - 1]?.task !== task)
    .map((step) => ({
      hosts: step.failsAll ? progress.playHostsAt(step) : [hostOf(step)],
      index: progress.indexOf(step),
      step,
    }));
  const explained = new Set(failures.flatMap(({ hosts }) => hosts));
  for (const record of progress.begun) {
    if (!record.afterFailure || explained.has(hostOf(record))) continue;
    explained.add(hostOf(record));
    failures.push({ hosts: [hostOf(record)], index: progress.indexOf(record) });
  }
  return failures;
}

/** Finds the work that a `rescue` or an `always` has reversed, or may have, so that it does not count as done. */
class Reversals {
  readonly undone = new Set<Work>();
  /** The finished work of blocks whose `rescue` failed without having changed anything. */
  readonly unreversed = new Set<Work>();
  private readonly work: ReadonlyMap<string, readonly Work[]>;
  private readonly cleanUps: ReadonlyMap<string, readonly Work[]>;

  constructor(private readonly progress: Progress) {
    this.work = byHost([...progress.steps, ...progress.unfinished]);
    this.cleanUps = byHost(progress.begun.filter(({ blocks }) => blocks?.some(([, section]) => section === 'always')));
  }

  /** A block that was left by a failure in its `rescue` starts again from its top. */
  restartRescued(failure: StepRecord): void {
    if (failure.broken) return;
    const [block] = failure.blocks?.find(([, section]) => section === 'rescue') ?? [];
    if (block === undefined) {
      if (failure.rescuing && !failure.blocks) this.backToRescuedTask(failure);
      return;
    }
    const wasShared = (step: Work): boolean => step.type === 'step' && Boolean(step.failsAll);
    const isForAll = [...this.inBlock(block, failure.host), ...this.inBlock(block, '')].some(wasShared);
    const isInRescue = (record: Work): boolean => sectionIn(block, record) === 'rescue';
    const dragged = isForAll ? [...this.work.keys()].filter((host) => this.inBlock(block, host).some(isInRescue)) : [];
    const work = [...new Set([hostOf(failure), ...dragged])].flatMap((host) => this.workOn(block, host));
    const hasReversed = [...work, ...this.inBlock(block, '')].some(
      (record) => record.type !== 'changing' && record.notifications && isReaction(block, record),
    );
    for (const record of work) {
      const stands = record.type === 'step' && record.end === 'finished' && !isReaction(block, record);
      (stands && !hasReversed ? this.unreversed : this.undone).add(record);
    }
  }

  /** The finished work of the blocks whose `always` did something after this failure. */
  cleanedUp({ hosts, index, step }: Failure): Work[] {
    const { progress } = this;
    const isLater = (record: Work): boolean => progress.indexOf(record) >= index;
    return hosts.flatMap((host) => {
      const own = (this.cleanUps.get(host) ?? []).filter(({ afterFailure }) => afterFailure);
      // What one host cleans up for all also concerns a host that has yet to come to the block.
      const shared = (this.cleanUps.get('') ?? []).filter((record) => progress.playHostsAt(record).includes(host));
      const blocks = [...own, ...shared]
        .filter(isLater)
        .flatMap(({ blocks = [] }) => blocks.filter(([, section]) => section === 'always').map(([id]) => id))
        // A failure in the `always` itself leaves the block's work as complete as it was.
        .filter((block) => !step || sectionIn(block, step) !== 'always');
      return [...new Set(blocks)].flatMap((block) => {
        const work = this.workOn(block, host).filter((record) => !this.undone.has(record));
        this.drop(work.filter((record) => sectionIn(block, record) === 'always'));
        return work.filter((record) => !this.undone.has(record));
      });
    });
  }

  /** The work since the first step before a block whose change that block's `rescue` or `always` has overwritten. */
  sinceOverwritten(): Work[] {
    const { progress, undone } = this;
    const reacts = ({ blocks }: Work): boolean => blocks?.some(([, section]) => section !== 'block') ?? false;
    const reactions = [...progress.begun.filter(({ afterFailure }) => afterFailure), ...undone].filter(reacts);
    if (reactions.length === 0) return [];
    const footprints = footprintsIn(progress.journal);
    const redone = [...undone].filter((record) => !reacts(record)).flatMap(footprints);
    const lost = [...new Set(reactions.flatMap(footprints))].filter(
      (later) => !redone.some((each) => covers(each, later)),
    );
    const isLost = (step: StepRecord): boolean =>
      !undone.has(step) && footprints(step).some((earlier) => lost.some((later) => covers(later, earlier)));
    return this.since(progress.steps.filter(isLost));
  }

  /** The work since the top of each block whose `rescue` set the variable by which a later check failed the host. */
  sinceFlagged(): Work[] {
    const checks = failedChecks(this.progress);
    const flags = this.progress.steps.filter(
      (step) => checks.has(hostOf(step)) && factsSetBy(step).some((name) => checks.get(hostOf(step))?.names.has(name)),
    );
    const tops = flags.flatMap((step) => {
      const [block] = step.blocks?.find(([, section]) => section === 'rescue') ?? [];
      return block === undefined ? [] : this.inBlock(block, step.host).slice(0, 1);
    });
    return this.since(tops);
  }

  /** All that still counts of what the hosts of these records did from then on. */
  private since(starts: readonly Work[]): Work[] {
    const { progress } = this;
    const first = new Map(starts.toReversed().map((start) => [hostOf(start), progress.indexOf(start)]));
    return [...this.work.values()]
      .flat()
      .filter(
        (record) => !this.undone.has(record) && progress.indexOf(record) >= (first.get(hostOf(record)) ?? Infinity),
      );
  }

  drop(records: readonly Work[]): void {
    for (const record of records) this.undone.add(record);
  }

  /** The host's work in a block, with what was done there for all if it is this host's or has been cleaned up. */
  private workOn(block: string, host: string): Work[] {
    const shared = this.inBlock(block, '');
    const isReversed = this.progress.begun.some(
      (record) => record.host === '' && (sectionIn(block, record) ?? 'block') !== 'block',
    );
    return [...this.inBlock(block, host), ...shared.filter((record) => isReversed || record.ranOn === host)];
  }

  private inBlock(block: string, host: string): Work[] {
    return (this.work.get(host) ?? []).filter((record) => sectionIn(block, record));
  }

  /** A journal of release 0.1.0 does not say where a block began. */
  private backToRescuedTask(failure: StepRecord): void {
    const steps = this.progress.steps.filter(({ host }) => host === failure.host);
    let cut = steps.indexOf(failure);
    while (steps[cut]?.rescuing) {
      const rescued = steps.slice(0, cut).findLastIndex(({ end }) => end === 'rescued');
      if (rescued < 0) break;
      cut = rescued;
    }
    this.drop(steps.slice(cut));
  }
}

/** The hosts that a `rescue` or an `always` changed as they failed, in a journal that does not know its blocks. */
function cleanedUpUnmarked({ journal, steps }: Progress, failures: readonly StepRecord[]): string[] {
  const handlers = new Set(journal.all('task').flatMap(({ id, handler }) => (handler ? [id] : [])));
  const changes = journal.all('result').filter(({ status, task }) => status === 'changed' && !handlers.has(task));
  return failures.flatMap((failure) => {
    const host = hostOf(failure);
    const rescued = failure.rescuing && steps.findLast((step) => step.end === 'rescued' && hostOf(step) === host);
    const since = rescued ? (rescued.carried ? 0 : rescued.task) : failure.task;
    return changes.some((change) => change.host === host && change.task > since) ? [host] : [];
  });
}

/** What must be done again. It asks before that includes a command that may not have been reversed. */
export async function reversedWork(progress: Progress, consent: Consent): Promise<ReadonlySet<Work>> {
  const reversals = new Reversals(progress);
  const failures = progress.steps.filter(({ end, afterFailure }) => end === 'stopped' && !afterFailure);
  // Release 0.1.0 wrote neither blocks nor the inventory.
  const unmarked = progress.journal.all('inventory').length === 0 ? cleanedUpUnmarked(progress, failures) : [];
  if (unmarked.length > 0)
    await consent.acceptChange(
      `a 'rescue' or an 'always' has changed ${listed(unmarked)}, and a journal of release 0.1.0 does not say which tasks that may have reversed`,
      'it starts at the task that failed first',
    );
  for (const failure of failures) reversals.restartRescued(failure);
  const restart = async (
    work: readonly Work[],
    reason: (commands: string) => string,
    repeat = 'play the block from its top',
  ): Promise<void> => {
    const commands = work.filter((record) => record.type !== 'changing' && record.end === 'finished' && record.acts);
    const names = `${listed(commands.map(({ name }) => `'${name}'`))} had done on ${listed(commands.map(hostOf))}`;
    const doubt = {
      reason: reason(names),
      repeat,
      skip: 'go on from the task that failed',
    };
    if (commands.length === 0 || (await consent.settle(doubt)) === 'repeat') reversals.drop(work);
  };
  await restart(
    [...reversals.unreversed].filter((record) => !reversals.undone.has(record)),
    (commands) => `a block was left through a 'rescue' that changed nothing, so what ${commands} may still stand`,
  );
  await restart(
    failuresOf(progress, failures).flatMap((failure) => reversals.cleanedUp(failure)),
    (commands) => `after the failure an 'always' section ran, which may have reversed what ${commands}`,
  );
  await restart(
    reversals.sinceFlagged(),
    (commands) => `the run failed because a block had been rescued, and playing that again repeats what ${commands}`,
  );
  await restart(
    reversals.sinceOverwritten(),
    (commands) =>
      `a 'rescue' or an 'always' has reversed a task before its block, and playing again from there repeats what ${commands}`,
    'play again from that task',
  );
  return reversals.undone;
}
