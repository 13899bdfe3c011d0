import { type Consent, listed } from './consent.ts';
import type { ChangingRecord, ItemRecord, StepRecord, TaskMark } from './format.ts';
import { hostOf, type Progress, type Work } from './progress.ts';
import { reversedWork } from './reversals.ts';
import { owingJobs } from './unended-jobs.ts';

export function markOf(record: TaskMark): TaskMark {
  const { task, host, ranOn, name, title, file, text, context, round, blocks } = record;
  return { task, host, ranOn, name, title, file, text, context, round, blocks };
}

/**
 * Which steps lay before the point where the run stopped. Hosts that were ahead, also those of an earlier batch, have
 * finished tasks that may now be mended.
 */
function fixedSteps(progress: Progress, kept: ReadonlySet<StepRecord>): (step: StepRecord) => boolean {
  const { steps, journal } = progress;
  const left = steps.filter((step) => !kept.has(step));
  // Task ids count within one run, so only the run's own steps say where it stopped.
  const lastStarted = journal.all('task').at(-1)?.id ?? 0;
  const stop = left.reduce((first, step) => (step.carried ? first : Math.min(first, step.task)), lastStarted);
  const reopened = left.find(({ carried }) => carried);
  const reopenedAt = reopened
    ? steps.findIndex(({ task, text }) => task === reopened.task && text === reopened.text)
    : -1;
  const pending = [...left, ...progress.unfinished];
  const pendingTexts = new Set(pending.map(({ text }) => text));
  const pendingHosts = new Set(pending.map(({ host }) => host));
  const isAhead = new Set<string>();
  const fixed = steps.filter((step, at) => {
    if (pendingTexts.has(step.text) && !pendingHosts.has(step.host)) isAhead.add(step.host);
    if (isAhead.has(hostOf(step)) || (reopenedAt >= 0 && at >= reopenedAt)) return false;
    return step.carried ? step.carried === 'fixed' : step.task < stop;
  });
  const all = new Set(fixed);
  return (step) => all.has(step);
}

/** Stands for a command that was cut short, once the user has said that it did its work. */
function takenAsDone(record: ChangingRecord): StepRecord | ItemRecord {
  const ended = {
    variables: {},
    files: {},
    end: 'finished',
    acts: true,
    withheld: 'unknown',
    notifications: [],
  } as const;
  return record.item === undefined
    ? { type: 'step', ...markOf(record), ...ended, carried: 'open' }
    : { type: 'item', ...markOf(record), ...ended, task: 0, item: record.item };
}

const CUT_SHORT =
  'so its command may have run in whole, in part or not at all. Look on the host what it did, and whether it is still running';

async function skippedCommands(
  commands: readonly ChangingRecord[],
  consent: Consent,
  reason: (names: string, hosts: string) => string,
): Promise<readonly Work[]> {
  if (commands.length === 0) return [];
  const names = listed(commands.map(({ name, item }) => `${item === undefined ? '' : 'an item of '}'${name}'`));
  const doubt = {
    reason: reason(names, listed(commands.map(hostOf))),
    repeat: 'run it again',
    skip: 'count it as done',
  };
  return (await consent.settle(doubt)) === 'skip' ? commands : [];
}

/** What a resumed run takes over: finished steps and items, and the changes of tasks that must run again. */
export async function carriedFrom(progress: Progress, consent: Consent): Promise<Work[]> {
  const undone = await reversedWork(progress, consent);
  const kept = new Set(
    progress.steps.filter((step) => step.end !== 'stopped' && !step.afterFailure && !undone.has(step)),
  );
  const isFixed = fixedSteps(progress, kept);
  const standing = (records: Iterable<ChangingRecord>): ChangingRecord[] =>
    [...records].filter((record) => !undone.has(record));
  const skipped = new Set([
    ...(await skippedCommands(
      standing(progress.cutShort),
      consent,
      (names, hosts) => `${names} was cut short on ${hosts}, ${CUT_SHORT}`,
    )),
    ...(await skippedCommands(
      standing(progress.unjudged),
      consent,
      (names, hosts) => `${names} has run its command on ${hosts}, and failed only in a condition on the result`,
    )),
  ]);
  const owing = await owingJobs(progress, consent);
  const begun = (record: Work): ChangingRecord => ({
    type: 'changing',
    ...markOf(record),
    task: 0,
    item: record.type === 'step' ? undefined : record.item,
    acts: false,
  });
  // Work that is done again may find nothing left to change, and its handlers are owed all the same.
  const owed = [...undone].filter(
    (record) => record.type !== 'changing' && record.notifications && !record.afterFailure,
  );
  const unfinished = progress.unfinished.flatMap((record): Work[] => {
    if (record.type === 'changing') return [skipped.has(record) ? takenAsDone(record) : begun(record)];
    return undone.has(record) || owing.has(record) ? [] : [{ ...record, task: 0 }];
  });
  const steps = [...kept].map(
    (step): StepRecord => ({
      ...step,
      owesJob: step.owesJob || owing.has(step) || undefined,
      carried: isFixed(step) ? 'fixed' : 'open',
    }),
  );
  return [...steps, ...owed.map(begun), ...unfinished];
}
