import type { Stop } from '../host/undo/contract.ts';
import type { MachinePlan, StepResult } from '../journal/rollback.ts';
import type { Paint } from './paint.ts';

/** What a rollback will do, or did, on one machine. */
export interface MachineReport extends Pick<MachinePlan, 'name' | 'irreversible' | 'handlers' | 'error'> {
  readonly steps: readonly StepResult[];
  readonly stop: Stop | undefined;
  /** The folders on the machine with what was removed or overwritten. */
  readonly kept: readonly string[];
  readonly services: readonly string[];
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
    case 'held':
      return [paint(`  left: ${step.summary}`, 'cyan')];
    case 'failed':
      return [
        paint(`  FAILED: ${step.summary}: ${step.reason}`, 'red'),
        '  Mend that and roll back again; earlier changes were left.',
      ];
  }
}

function stopLines({ reason, advice }: Stop, isDone: boolean, paint: Paint): string[] {
  return [
    paint(`  ${isDone ? 'STOPPED' : 'STOPS'}: ${reason}.`, 'red'),
    ...(advice ? [paint(`  ${advice}`)] : []),
    '  To go past it, add --force. What that removes or overwrites is kept on the host.',
  ];
}

export function formatRollback(machines: readonly MachineReport[], isDone: boolean, paint: Paint): string {
  const listing = (label: string, names: readonly string[]): string[] =>
    names.length > 0 ? [paint(`  ${label}: ${names.join(', ')}`)] : [];
  return machines
    .flatMap(({ name, steps, irreversible, handlers, services, kept, stop, error }) => {
      const isRefused = stop !== undefined && steps.every(({ outcome }) => outcome !== 'undo');
      const lines = [
        ...(error ? [paint(`  FAILED: ${error}`, 'red')] : []),
        ...steps.flatMap((step) => stepLine(step, isDone, paint)),
        ...irreversible.map((summary) => paint(`  cannot undo: ${summary}`, 'purple')),
        ...listing('handlers worth running', isRefused ? [] : handlers),
        ...listing('services that read these files, worth restarting', services),
        ...listing('what was removed or overwritten is kept in', kept),
        ...(stop ? stopLines(stop, isDone, paint) : []),
      ];
      return [paint(`${name}:`), ...(lines.length > 0 ? lines : ['  nothing to undo'])];
    })
    .join('\n');
}
