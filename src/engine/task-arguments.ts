import { locate, UserError, unlessUsersFault } from '../errors.ts';
import { parameterNames } from '../modules/arguments.ts';
import type { Module } from '../modules/contract.ts';
import { nativeName, shortName } from '../modules/registry.ts';
import { type Collections, LEGACY, splitQualified } from '../playbook/collections.ts';
import type { Task, Written } from '../playbook/model.ts';
import { type ArgumentSyntax, argumentsOf, type TaskArguments } from '../playbook/task-parser.ts';
import type { Templar } from '../template/contract.ts';
import { withSecretValues } from '../template/secrecy.ts';
import { type Data, positionOf } from '../values/data.ts';
import type { Traced } from '../values/origin.ts';
import { originOf, originsIn, SECRET, setTraced, traced, traceEntries, untraced } from '../values/origin.ts';
import { typeName } from '../values/python.ts';
import { type Dict, isDict, type Key, OMIT, type Value } from '../values/value.ts';
import { parseKeyValues } from '../vars/key-value.ts';
import type { Variables } from './variables.ts';

/** In a command line, any other `key=value` word is part of the command. */
const COMMAND_OPTIONS = new Set(
  'creates removes chdir executable stdin stdin_add_newline strip_empty_ends warn'.split(' '),
);
const GATHER_FACTS = 'ansible.builtin.gather_facts';
const COMMANDS = new Set(['command', 'shell', 'raw', 'script']);

function syntaxOf(module: Module): ArgumentSyntax {
  const isKey = COMMANDS.has(shortName(module.name)) ? (key: string) => COMMAND_OPTIONS.has(key) : undefined;
  return { freeForm: module.freeForm, isKey };
}

/** A task's module, with the arguments as they are written. */
export interface Action {
  readonly module: Module;
  readonly written: TaskArguments;
}

export function actionOf(task: Task, module: Module): Action {
  return { module, written: argumentsOf(task, syntaxOf(module)) };
}

export async function renderMapping({ data, position }: Written, templar: Templar, subject: string): Promise<Dict> {
  try {
    const rendered = await templar.trace(data);
    const value = untraced(rendered);
    const isSecret = (originOf(rendered) & SECRET) !== 0;
    if (isDict(value)) return isSecret && !originsIn(value) ? withSecretValues(value) : value;
    if (value === OMIT || value === null || value === '') return new Map();
    const text = typeof value === 'string' ? parseKeyValues(value) : undefined;
    if (text && !text.rest) return isSecret ? withSecretValues<Value>(new Map(text.pairs)) : new Map(text.pairs);
    throw new UserError(`${subject} must be a mapping, but is a ${typeName(value)}.`);
  } catch (error) {
    throw locate(error, position);
  }
}

/** The `module_defaults` for a module that has these full names. An inner entry for a module or group replaces the outer one. */
export async function renderDefaults(
  task: Task,
  names: readonly string[],
  templar: Templar,
  collections: Collections,
): Promise<Dict> {
  const groups = new Map<Key, Written>();
  let own: Written[] = [];
  const isNamedBy = async (key: string): Promise<boolean> => {
    const isRouted = splitQualified(key) && !nativeName(key);
    const target = isRouted ? await collections.resolvedAction(key).catch(unlessUsersFault) : nativeName(key);
    const spellings = [key, target ?? key, ...task.inherited.collections.map((prefix) => `${prefix}.${key}`)];
    return spellings.some((name) => names.includes(name));
  };
  for (const written of task.inherited.moduleDefaults) {
    const entries =
      written.data instanceof Map ? written.data : await renderMapping(written, templar, 'module_defaults');
    for (const [key, data] of entries) {
      const entry = { data, position: positionOf(entries, key) };
      const group = /^group\/(.*)/.exec(String(key))?.[1];
      if (group && (await Promise.all(names.map((name) => collections.inActionGroup(group, name)))).includes(true))
        groups.set(key, entry);
      else if (!group && (await isNamedBy(String(key)))) own = [entry];
    }
  }
  const values: Dict = new Map();
  for (const entry of [...groups.values(), ...own])
    for (const [key, value] of traceEntries(await renderMapping(entry, templar, 'module_defaults')))
      setTraced(values, key, traced(untraced(value), originOf(value) & SECRET));
  return values;
}

/** The names of each module whose defaults the task takes, weakest first. */
async function namesForDefaults({ action }: Task, module: Module, collections: Collections): Promise<string[][]> {
  const called = nativeName(action) ?? action;
  if (!module.program && !module.action)
    return called === GATHER_FACTS ? [[module.name], [called]] : [[module.name, called]];
  // The user's own module of a built-in one's name does not take the defaults that are meant for the built-in one.
  if (module.name.startsWith(`${LEGACY}.`)) return [[module.name, shortName(module.name)]];
  const resolved = await collections.resolvedAction(splitQualified(action) ? action : module.name);
  return [[resolved, called, shortName(module.name)]];
}

export async function renderArguments(
  task: Task,
  { module, written: { named, computed } }: Action,
  { templar, environment }: Variables,
  collections: Collections,
): Promise<Dict> {
  const given: Dict = new Map();
  const names = parameterNames(module);
  const layOver = (values: Dict): void => {
    // A stronger source replaces a parameter under whichever of its names the weaker one used.
    const replaced = new Set([...values.keys()].map((key) => names.get(String(key)) ?? key));
    for (const key of [...given.keys()]) if (replaced.has(names.get(String(key)) ?? key)) given.delete(key);
    for (const [key, value] of traceEntries(values)) setTraced(given, key, value);
  };
  for (const known of task.inherited.moduleDefaults.length > 0 ? await namesForDefaults(task, module, collections) : [])
    layOver(await renderDefaults(task, known, templar, collections));
  for (const source of computed) layOver(await renderMapping(source, templar, "A task's arguments"));
  const own: Dict = new Map();
  for (const [key, data] of traceEntries(named)) {
    try {
      const isKept = module.unrendered?.includes(names.get(String(key)) ?? '');
      const value = isKept ? placeholder(data) : await templar.trace(data);
      if (value !== OMIT) setTraced(own, key, value);
      // Under the classic rules an omitted argument falls back to its module_defaults.
      else if (!environment.classic) given.delete(key);
    } catch (error) {
      throw locate(error, positionOf(named, key));
    }
  }
  if (given.size === 0) return own;
  layOver(own);
  return given;
}

/** Stands for an argument that the module renders itself, so that it still counts as given. */
function placeholder(data: Traced<Data>): string | null {
  return data === null ? null : '';
}
