import type { Module } from '../modules/contract.ts';
import { entriesAt } from '../playbook/keywords.ts';
import type { Task } from '../playbook/model.ts';
import { str } from '../values/python.ts';
import type { Dict } from '../values/value.ts';
import type { Run } from './run.ts';

const COMMANDS = new Set(['command', 'shell', 'raw', 'script'].map((name) => `ansible.builtin.${name}`));

function onlyReads(task: Task, module: Module, args: Dict): boolean {
  if (module.program) return false;
  if (module.name === 'ansible.builtin.uri')
    return /^(GET|HEAD)$/i.test(str(args.get('method') ?? 'GET')) && !args.has('dest');
  const neverChanges = entriesAt(task.written, 'changed_when').some(
    ({ data }) => data === false || data === 'false' || data === 'False',
  );
  return COMMANDS.has(module.name) && neverChanges;
}

/**
 * Whether a plan runs a task that says `check_mode: false`. Playbooks read the host's state with such tasks, so one that
 * declares itself harmless runs. Any other is checked like the rest.
 */
export function runsInPlan(run: Run, task: Task, module: Module, args: Dict): boolean {
  if (module.controllerOnly || onlyReads(task, module, args)) return true;
  const advice =
    COMMANDS.has(module.name) && task.written.has('register')
      ? " Later tasks see no output from it. If it only reads, add 'changed_when: false'."
      : '';
  run.warn(`A plan only checks this task, although it says 'check_mode: false'.${advice}`, task.position);
  return false;
}
