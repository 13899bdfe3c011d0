import type { StepRecord } from './format.ts';
import { restoreOutcome, variablesOf } from './outcomes.ts';
import { hostOf, type Progress } from './progress.ts';

const CHECKS = /(^|\.)(assert|fail)$/;

/** What a failed `assert` or `fail` judged. It can pass only if that is looked at again. */
export interface FailedCheck {
  /** The variables that it read, also by way of `set_fact`. */
  readonly names: ReadonlySet<string>;
  /** The ids and texts of the steps since the host's last change, which would see the same host if played again. */
  readonly since: ReadonlySet<string>;
}

export const stepKey = ({ task, text }: StepRecord): string => `${task} ${text}`;

export function factsSetBy(step: StepRecord): string[] {
  const { effects = [] } = step.outcome ? restoreOutcome(step) : {};
  return effects.flatMap((gain) => Array.from(variablesOf(gain)?.keys() ?? [], String));
}

function checkOf(failure: StepRecord, steps: readonly StepRecord[]): FailedCheck {
  const own = steps.filter(({ host }) => host === hostOf(failure) || host === '');
  const idle = own.slice(own.findLastIndex(({ notifications }) => notifications) + 1);
  const names = new Set(Object.keys(failure.variables));
  for (const step of idle.toReversed()) {
    if (factsSetBy(step).some((name) => names.has(name)))
      for (const name of Object.keys(step.variables)) names.add(name);
  }
  return { names, since: new Set(idle.map(stepKey)) };
}

/** By host. */
export function failedChecks({ journal, steps }: Progress): Map<string, FailedCheck> {
  const checks = new Set(journal.all('task').flatMap(({ id, action }) => (CHECKS.test(action) ? [id] : [])));
  const failures = steps.filter(({ end, task }) => end === 'stopped' && checks.has(task));
  return new Map(failures.map((failure) => [hostOf(failure), checkOf(failure, steps)]));
}
