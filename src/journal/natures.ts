import type { StartingTask } from '../engine/task-journal.ts';
import type { ChangeRecord } from '../modules/carry-out.ts';
import { convert } from '../modules/convert.ts';
import { entriesAt } from '../playbook/keywords.ts';
import { writtenText } from '../values/data.ts';

export const COMMANDS: RegExp = /(^|\.)(command|shell|raw|script)$/;
const REPEATABLE = 'deployctl_repeatable';
/** Their work is a procedure, but it ends the same however often it is done. */
const CONVERGING = ['ansible.builtin.fetch', 'ansible.builtin.async_status', 'ansible.posix.synchronize'];

/** Whether the playbook says that the task may run again, although it has run. */
export function isRepeatable({ variables }: StartingTask): boolean {
  const value = variables.templar.variableIfReady(REPEATABLE)?.value ?? false;
  return convert(value, 'bool', `The variable ${REPEATABLE}`) === true;
}

/** Whether the task runs a command, or makes a request, only to read. */
export function onlyReads({ task, action }: StartingTask): boolean {
  const neverChanges = entriesAt(task.written, 'changed_when').some(({ data }) => /^false$/i.test(String(data)));
  if (neverChanges || action?.module.name !== 'ansible.builtin.uri') return neverChanges;
  const { named, computed } = action.written;
  return computed.length === 0 && /^(GET|HEAD)$/i.test(writtenText(named.get('method') ?? 'GET') ?? '');
}

function hasArgument({ action }: StartingTask, ...names: string[]): boolean {
  return names.some((name) => action?.written.named.has(name));
}

/** Whether a change of this task leaves the host in doubt if it is cut short. */
export function isUnsafeMidway(starting: StartingTask, kind: ChangeRecord['kind'] | undefined): boolean {
  const module = starting.action?.module.name ?? '';
  if (kind === 'command') return !(CONVERGING.includes(module) || onlyReads(starting) || isRepeatable(starting));
  // A pattern may match its own replacement.
  const substitutes = module === 'ansible.builtin.replace' || hasArgument(starting, 'backrefs');
  return substitutes && !isRepeatable(starting);
}

/** Whether a finished command of this task may do harm if the task is played again. */
export function actsAnew(starting: StartingTask): boolean {
  return isUnsafeMidway(starting, 'command') && !hasArgument(starting, 'creates', 'removes');
}

export function isCommand({ task }: StartingTask): boolean {
  return COMMANDS.test(task.action);
}

/** Whether the task only describes a state, and so may be played again with other inputs. */
export function describesState(starting: StartingTask): boolean {
  return !(isCommand(starting) || /(^|\.)(uri|reboot|expect|replace)$/.test(starting.task.action));
}

/** Whether its work is lost when the file is written anew. */
export function editsInPlace({ task }: StartingTask): boolean {
  return /(^|\.)(lineinfile|blockinfile|ini_file)$/.test(task.action);
}
