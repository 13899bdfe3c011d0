import { ParseError, type Position } from '../errors.ts';
import { didYouMean } from '../suggest.ts';
import {
  type Data,
  type DataMap,
  positionOf,
  rememberPositions,
  subset,
  TemplateText,
  writtenText,
} from '../values/data.ts';
import { setTraced, type Traced, traced, traceEntries } from '../values/origin.ts';
import { parseKeyValues } from '../vars/key-value.ts';
import { checkVariableName, inherit, type RenderEarly } from './inheritance.ts';
import {
  checkKeywords,
  INCLUDE_KEYWORDS,
  LOOP_CONTROL_KEYWORDS,
  mappingAt,
  ROLE_INCLUDE_PARAMETERS,
  TASK_KEYWORDS,
  TASKS_INCLUDE_PARAMETERS,
  writtenAt,
} from './keywords.ts';
import type { ControlAction, Inherited, Loop, Task, Written } from './model.ts';
import { partOf } from './written-text.ts';

const CONTROL_ACTIONS: readonly ControlAction[] = ['include_tasks', 'include_role', 'meta'];

export function withoutBuiltinPrefix(action: string): string {
  return action.replace(/^ansible\.(builtin|legacy)\./, '');
}

interface Call {
  readonly action: string;
  readonly arguments: readonly Written[];
}

/** `action: copy src=a dest=b`, or a mapping with `module`. */
function parseActionKeyword(written: Written): Call {
  const { data, position } = written;
  const head = data instanceof Map ? (data.get('module') ?? null) : data;
  const [, action, rest = ''] = /^\s*(\{\{.*?\}\}|\S+)\s*(.*)$/s.exec(writtenText(head) ?? '') ?? [];
  if (!action) throw new ParseError("'action' must start with a module's name.", { position });
  const others: DataMap = data instanceof Map ? subset(data, (key) => key !== 'module') : new Map();
  const sources = [partOf(head, rest), others.get('args') ?? null];
  others.delete('args');
  const origin = data instanceof Map ? writtenAt(data, 'module')?.origin : written.origin;
  return { action, arguments: [...sources, others].map((source) => ({ data: source, position, origin })) };
}

function parseCall(mapping: DataMap): Call {
  const candidates = [...mapping.keys()]
    .map(String)
    .filter(
      (key) => key === 'action' || key === 'local_action' || !(TASK_KEYWORDS.has(key) || key.startsWith('with_')),
    );
  const [name, second] = candidates;
  if (name === undefined) {
    throw new ParseError('This task names no module.', {
      position: positionOf(mapping),
      hint: "Add one, such as 'command: uptime', or check the indentation.",
    });
  }
  if (second !== undefined) {
    const misspelt = candidates.findLast((key) => didYouMean(key, TASK_KEYWORDS));
    throw new ParseError(
      `A task runs one module, but this one has ${candidates.map((key) => `'${key}'`).join(' and ')}.`,
      {
        position: positionOf(mapping, misspelt ?? second),
        hint: (misspelt && didYouMean(misspelt, TASK_KEYWORDS)) ?? "Indent a module's parameters under its name.",
      },
    );
  }
  const written = writtenAt(mapping, name) ?? { data: null, position: positionOf(mapping, name) };
  if (Array.isArray(written.data)) {
    throw new ParseError(`The arguments of '${name}' must be a mapping or text, not a list.`, written);
  }
  return name === 'action' || name === 'local_action'
    ? parseActionKeyword(written)
    : { action: name, arguments: [written] };
}

function parseLoop(mapping: DataMap): Loop | undefined {
  const [key, second] = [...mapping.keys()].map(String).filter((name) => name === 'loop' || name.startsWith('with_'));
  if (second !== undefined) {
    throw new ParseError(`A task has one loop, but this one has '${key}' and '${second}'.`, {
      position: positionOf(mapping, second),
    });
  }
  const control = mappingAt(mapping, 'loop_control');
  checkKeywords(control, LOOP_CONTROL_KEYWORDS, 'loop_control');
  if (key === undefined) return undefined;
  const items = writtenAt(mapping, key);
  if (!items && key !== 'loop') throw new ParseError(`'${key}' needs a value.`, { position: positionOf(mapping, key) });
  return items && { lookup: key === 'loop' ? undefined : key.slice('with_'.length), items, control };
}

function checkIncludeKeywords(mapping: DataMap, action: string): void {
  const refused = [...TASK_KEYWORDS].find((keyword) => mapping.has(keyword) && !INCLUDE_KEYWORDS.has(keyword));
  if (refused === undefined) return;
  throw new ParseError(`'${refused}' is not valid for ${action}.`, {
    position: positionOf(mapping, refused),
    hint: "To give it to the included tasks, put it under 'apply'.",
  });
}

/** Refuses what is wrong with an include's arguments whatever its templates give. */
function checkIncludeArguments(task: Task): void {
  const isRole = task.control === 'include_role';
  const { named, computed } = argumentsOf(task, { freeForm: isRole ? undefined : 'file' });
  checkKeywords(named, isRole ? ROLE_INCLUDE_PARAMETERS : TASKS_INCLUDE_PARAMETERS, task.action);
  mappingAt(named, 'apply');
  const target = isRole ? (named.get('name') ?? named.get('role')) : named.get('file');
  if (!target && computed.length === 0)
    throw new ParseError(`${task.action} needs ${isRole ? "the role's 'name'" : "a file's name"}.`, task);
  for (const [key, data] of named) {
    if (String(key).endsWith('_from') && writtenText(data) === undefined)
      throw new ParseError(`'${key}' takes the name of one file.`, { position: positionOf(named, key) });
  }
}

export async function parseTask(mapping: DataMap, surroundings: Inherited, render: RenderEarly): Promise<Task> {
  const call = parseCall(mapping);
  const control = CONTROL_ACTIONS.find((name) => name === withoutBuiltinPrefix(call.action));
  if (control && control !== 'meta') checkIncludeKeywords(mapping, control);
  const register = writtenAt(mapping, 'register');
  if (register) checkVariableName(writtenText(register.data) ?? String(register.data), register.position);
  const extra = writtenAt(mapping, 'args');
  const keywords: DataMap = mapping.has('local_action') ? new Map([['delegate_to', 'localhost']]) : new Map();
  const inherited = await inherit(surroundings, mapping, render, 'task vars');
  const task: Task = {
    kind: 'task',
    action: call.action,
    control,
    arguments: [...(extra ? [extra] : []), ...call.arguments].filter(({ data }) => data !== null && data !== ''),
    loop: parseLoop(mapping),
    written: mapping,
    position: positionOf(mapping),
    inherited: keywords.size > 0 ? await inherit(inherited, keywords, render) : inherited,
    surroundings,
  };
  if (control && control !== 'meta') checkIncludeArguments(task);
  return task;
}

/** A task that the user did not write. Its errors point at `position`. */
export async function implicitTask(
  entries: Readonly<Record<string, Data>>,
  position: Position | undefined,
  surroundings: Inherited,
  render: RenderEarly,
): Promise<Task> {
  const mapping: DataMap = new Map(Object.entries(entries));
  if (position) rememberPositions(mapping, position, new Map());
  return parseTask(mapping, surroundings, render);
}

export interface ArgumentSyntax {
  /** The parameter that takes the text that is not `key=value`. */
  readonly freeForm?: string;
  /** Which `key=value` words are parameters. Without this, all are. */
  readonly isKey?: (key: string) => boolean;
}

export interface TaskArguments {
  readonly named: DataMap;
  /** Templates that give a mapping of further arguments, which are weaker than the named ones. */
  readonly computed: readonly Written[];
}

/** Joins a task's sources of arguments. How text is split depends on the module, which `syntax` describes. */
export function argumentsOf(task: Task, syntax: ArgumentSyntax): TaskArguments {
  const [first] = task.arguments;
  if (task.arguments.length === 1 && first?.data instanceof Map) return { named: first.data, computed: [] };
  const named: DataMap = new Map();
  const places = new Map();
  const computed: Written[] = [];
  const add = (name: string, data: Traced<Data>, position: Written['position']): void => {
    setTraced(named, name, data);
    places.set(name, position);
  };
  for (const { data, position, origin = 0 } of task.arguments) {
    if (data instanceof Map) {
      for (const [key, value] of traceEntries(data)) add(String(key), value, positionOf(data, key) ?? position);
    } else if (data instanceof TemplateText && data === task.written.get('args')) {
      computed.push({ data, position });
    } else if (writtenText(data) === undefined && typeof data === 'object' && syntax.freeForm) {
      add(syntax.freeForm, data, position);
    } else {
      const { pairs, rest } = parseKeyValues(writtenText(data) ?? String(data), syntax.isKey);
      for (const [key, value] of pairs) add(key, traced(partOf(data, value), origin), position);
      const remainder = partOf(data, rest);
      if (rest && syntax.freeForm) add(syntax.freeForm, traced(remainder, origin), position);
      else if (remainder instanceof TemplateText) computed.push({ data: remainder, position });
      // A task that expects to fail does so when it runs.
      else if (rest && task.inherited.keywords.has('ignore_errors')) computed.push({ data: rest, position });
      else if (rest) {
        throw new ParseError(`'${task.action}' takes no free-form text, but was given '${rest.trim()}'.`, {
          position,
          hint: 'Write each argument as key=value, and quote a value that has spaces.',
        });
      }
    }
  }
  if (task.position) rememberPositions(named, task.position, places);
  return { named, computed };
}
