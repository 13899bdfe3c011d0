import type { AuditedTask } from '../engine/audit.ts';
import type { HostTask } from '../engine/item.ts';
import { maskTaskName } from '../engine/masking.ts';
import { isCommand, neverChanges } from '../engine/mode.ts';
import { unlessUsersFault } from '../errors.ts';
import type { Module } from '../modules/contract.ts';
import type { Task } from '../playbook/model.ts';
import { argumentsOf } from '../playbook/task-parser.ts';
import { fingerprint } from '../playbook/written-text.ts';
import { writtenText } from '../values/data.ts';
import { str } from '../values/python.ts';

const EFFECT = 'deployctl_effect';
const READERS = /(_info|_facts|^(stat|slurp|find|setup|ping|getent|wait_for|wait_for_connection|async_status))$/;
/** They touch no host, but decide which hosts later tasks do. */
const INVENTORY_WRITERS = ['add_host', 'group_by'];

export function shortName({ name }: Module): string {
  return name.slice(name.lastIndexOf('.') + 1);
}

export function shownName({ batch, info }: Pick<HostTask, 'batch' | 'info'>): string {
  return maskTaskName(info, batch.run.setup.secrets);
}

/** Whether later tasks may be made from what this one reads. */
export function setsVariables(hostTask: HostTask): boolean {
  return hostTask.task.written.has('register') || variablesSetBy(hostTask)?.length !== 0;
}

export function isReader(module: Module): boolean {
  return READERS.test(shortName(module));
}

/** What a role says that a task will do, where no plan can find that out. */
export async function statedEffect({ batch, variables }: AuditedTask): Promise<string | undefined> {
  if (variables.scope.lookup(EFFECT) === undefined) return undefined;
  try {
    const effect = str((await variables.templar.variable(EFFECT)) ?? '');
    return batch.run.setup.secrets.maskName(effect).trim() || undefined;
  } catch (error) {
    // It may be made of what only the run will know.
    return unlessUsersFault(error);
  }
}

/** Whether the task leaves the hosts as they are, whatever its conditions and arguments turn out to be. */
export function onlyReads({ task, action }: HostTask, effect: string | undefined): boolean {
  if (effect === 'none') return true;
  if (task.control === 'meta') return !endsHosts(task);
  if (!action) return false;
  const { module } = action;
  if (module.action) return false;
  if (module.controllerOnly) return !INVENTORY_WRITERS.includes(shortName(module));
  const { named, computed } = action.written;
  const isGet =
    !named.has('dest') && computed.length === 0 && /^"(GET|HEAD)"$/i.test(fingerprint(named.get('method') ?? 'GET'));
  return isReader(module) || ((isCommand(module) || (shortName(module) === 'uri' && isGet)) && neverChanges(task));
}

/** Even a task that only reads can report a change, by its `changed_when`. */
export function mayReportChange({ task }: HostTask, isReading: boolean): boolean {
  return !isReading || (task.written.has('changed_when') && !neverChanges(task));
}

/** Later tasks do not read those by name, but reach other hosts, or as other users. */
export function setsConnection(hostTask: HostTask): boolean {
  return variablesSetBy(hostTask)?.some((name) => name.startsWith('ansible_')) ?? false;
}

export function endsHosts(task: Task): boolean {
  return task.control === 'meta' && Boolean(writtenText(task.arguments.at(-1)?.data)?.trim().startsWith('end_'));
}

/** Whether the variables that it sets beat those that the user has written, as facts mostly do not. */
export function overridesVariables({ action }: HostTask): boolean {
  return !action || ['include_vars', 'set_fact'].includes(shortName(action.module));
}

/** The variables that a task sets besides its register, or `undefined` if only running it tells. */
export function variablesSetBy({ task, action }: HostTask): string[] | undefined {
  const name = action ? shortName(action.module) : '';
  if (name === 'include_vars' || /(_facts|^setup|^getent)$/.test(name)) return undefined;
  if (name !== 'set_fact') return [];
  const { named, computed } = argumentsOf(task, {});
  const names = [...named.keys()].map(String).filter((key) => key !== 'cacheable');
  return computed.length > 0 || names.some((key) => key.includes('{')) ? undefined : names;
}
