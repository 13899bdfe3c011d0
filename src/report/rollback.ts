import type { MachinePlan, StepResult } from '../journal/rollback.ts';
import type { Paint } from './paint.ts';

/** What a rollback will do, or did, on one machine. */
export interface MachineReport extends Pick<MachinePlan, 'name' | 'irreversible' | 'handlers' | 'error'> {
  readonly steps: readonly StepResult[];
}

function stepLine(step: StepResult, isDone: boolean, paint: Paint): string[] {
  switch (step.outcome) {
    case 'unchanged':
      return [];
    case 'undo':
      return [paint(`  ${isDone ? 'done' : 'undo'}: ${step.action}`, 'yellow')];
    case 'skipped':
      return [paint(`  skipped: ${step.summary}: ${step.reason}`, 'cyan')];
    case 'irreversible':
      return [paint(`  cannot undo: ${step.summary}: ${step.reason}`, 'purple')];
    case 'failed':
      return [
        paint(`  FAILED: ${step.summary}: ${step.reason}`, 'red'),
        '  Mend that and roll back again; earlier changes were left.',
      ];
  }
}

export function formatRollback(machines: readonly MachineReport[], isDone: boolean, paint: Paint): string {
  return machines
    .flatMap(({ name, steps, irreversible, handlers, error }) => {
      const lines = [
        ...(error ? [paint(`  FAILED: ${error}`, 'red')] : []),
        ...steps.flatMap((step) => stepLine(step, isDone, paint)),
        ...irreversible.map((summary) => paint(`  cannot undo: ${summary}`, 'purple')),
        ...(handlers.length > 0 ? [paint(`  handlers worth running: ${handlers.join(', ')}`)] : []),
      ];
      return [paint(`${name}:`), ...(lines.length > 0 ? lines : ['  nothing to undo'])];
    })
    .join('\n');
}
