import type { ChangingRecord, StepRecord, TaskMark } from './format.ts';
import type { Journal } from './store.ts';

/** What a resumed run takes over. */
export interface Carried {
  readonly steps: readonly StepRecord[];
  /** Tasks that had begun to change their host, and did not finish. */
  readonly unfinished: readonly ChangingRecord[];
}

/** A host's steps before its failure. A failure inside a `rescue` leads back to the one that was being rescued. */
function beforeFailure(steps: readonly StepRecord[]): readonly StepRecord[] {
  let cut = steps.findIndex(({ end }) => end === 'stopped');
  while (steps[cut]?.rescuing) {
    const rescued = steps.slice(0, cut).findLastIndex(({ end }) => end === 'rescued');
    if (rescued < 0) break;
    cut = rescued;
  }
  return cut < 0 ? steps : steps.slice(0, cut);
}

function keyOf({ host, text, context }: TaskMark): string {
  return `${text} ${context} ${host}`;
}

export function carriedFrom(journal: Journal): Carried {
  const all = journal.all('step');
  const byHost = new Map<string, StepRecord[]>();
  for (const step of all) {
    if (!byHost.has(step.host)) byHost.set(step.host, []);
    byHost.get(step.host)?.push(step);
  }
  const kept = new Set([...byHost.values()].flatMap(beforeFailure));
  // Task ids count within one run, so only the run's own steps say where it stopped.
  const lastStarted = journal.all('task').at(-1)?.id ?? 0;
  const stop = all.reduce(
    (first, step) => (kept.has(step) || step.carried ? first : Math.min(first, step.task)),
    lastStarted,
  );
  const steps = [...kept].map(
    (step): StepRecord => ({ ...step, carried: step.carried ?? (step.task < stop ? 'fixed' : 'open') }),
  );
  const unfinished = new Map<string, ChangingRecord>();
  for (const record of journal.records) {
    if (record.type === 'changing') unfinished.set(keyOf(record), record);
    else if (record.type === 'step' && !record.carried && kept.has(record)) unfinished.delete(keyOf(record));
  }
  return { steps, unfinished: [...unfinished.values()] };
}
