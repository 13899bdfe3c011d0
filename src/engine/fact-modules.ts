import { UserError } from '../errors.ts';
import type { Task } from '../playbook/model.ts';
import { withoutBuiltinPrefix } from '../playbook/task-parser.ts';
import { str } from '../values/python.ts';
import type { Variables } from './variables.ts';

/** To run `setup` in place of the modules that `ansible_facts_modules` names would give other facts, unnoticed. */
export async function refuseOtherFactModules(task: Task, { templar }: Variables): Promise<void> {
  if (withoutBuiltinPrefix(task.action) !== 'gather_facts') return;
  const names = [(await templar.variable('ansible_facts_modules')) ?? []]
    .flat()
    .flatMap((entry) => str(entry).split(','));
  const other = names.find((name) => !['smart', 'setup'].includes(withoutBuiltinPrefix(name.trim())));
  if (other === undefined) return;
  throw new UserError(`ansible_facts_modules names '${other}', and facts are gathered only by setup.`, {
    hint: 'Run the other fact modules as tasks.',
  });
}
