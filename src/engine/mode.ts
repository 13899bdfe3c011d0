import type { Module } from '../modules/contract.ts';
import { entriesAt } from '../playbook/keywords.ts';
import type { Task } from '../playbook/model.ts';
import { str } from '../values/python.ts';
import type { Dict } from '../values/value.ts';
import { Keywords } from './keyword-values.ts';
import type { Variables } from './variables.ts';

/** A `plan` is a check in which not even `check_mode: false` lets a task change anything. */
export type RunMode = 'run' | 'check' | 'plan';

/** A `probe` really runs during a plan, because it declares that it only reads. */
export type TaskMode = 'run' | 'check' | 'probe';

const COMMANDS: ReadonlySet<string> = new Set(
  ['command', 'shell', 'raw', 'script'].map((name) => `ansible.builtin.${name}`),
);

export function isCommand({ name }: Module): boolean {
  return COMMANDS.has(name);
}

export function neverChanges(task: Task): boolean {
  return entriesAt(task.written, 'changed_when').some(
    ({ data }) => data === false || data === 'false' || data === 'False',
  );
}

function onlyReads(task: Task, module: Module, args: Dict): boolean {
  if (module.program || module.action) return false;
  if (module.name === 'ansible.builtin.uri')
    return /^(GET|HEAD)$/i.test(str(args.get('method') ?? 'GET')) && !args.has('dest');
  return isCommand(module) && neverChanges(task);
}

/** The one place where the run's mode and the `check_mode` keyword meet. */
export async function taskMode(
  runMode: RunMode,
  task: Task,
  module: Module,
  args: Dict,
  variables: Variables,
): Promise<TaskMode> {
  const checks = (await Keywords.inherited(task.inherited, variables).flag('check_mode')) ?? runMode !== 'run';
  if (checks) return 'check';
  if (runMode !== 'plan') return 'run';
  // Playbooks read the host's state with `check_mode: false`, so a task that declares itself harmless runs.
  if (module.controllerOnly || onlyReads(task, module, args)) return 'probe';
  const advice =
    isCommand(module) && task.written.has('register')
      ? " Later tasks see no output from it. If it only reads, add 'changed_when: false'."
      : '';
  variables.environment.warn(
    `A plan only checks this task, although it says 'check_mode: false'.${advice}`,
    task.position,
  );
  return 'check';
}
