import { evaluateSuspending } from '../controller/suspension.ts';
import { locate, type Position } from '../errors.ts';
import type { Task } from '../playbook/model.ts';
import { withoutBuiltinPrefix } from '../playbook/task-parser.ts';
import type { TemplateEnvironment } from '../template/contract.ts';
import { findFunction } from '../template/functions.ts';
import { inspectTemplate, type Mention } from '../template/inspect.ts';
import { TemplateSyntaxError } from '../template/syntax/lexer.ts';
import { type Data, positionOf, TemplateText } from '../values/data.ts';
import type { Key } from '../values/value.ts';

const CONDITION_KEYWORDS = new Set(['when', 'until', 'changed_when', 'failed_when']);
/** The parameters that hold an expression, by module. */
const EXPRESSION_PARAMETERS = new Map([
  ['assert', 'that'],
  ['debug', 'var'],
]);

/** A template or, if `bare`, an expression without braces. */
export interface WrittenTemplate {
  readonly text: string;
  readonly bare: boolean;
  readonly position: Position | undefined;
}

export function templatesIn(data: Data, position?: Position, bare = false): WrittenTemplate[] {
  if (Array.isArray(data)) return data.flatMap((item, index) => templatesIn(item, positionOf(data, index), bare));
  if (data instanceof Map) return [...data].flatMap(([key, item]) => templatesIn(item, positionOf(data, key)));
  if (data instanceof TemplateText) return [{ text: data.source, bare, position: data.position ?? position }];
  return bare && typeof data === 'string' && data.trim() ? [{ text: data, bare, position }] : [];
}

/** The templates and conditions under one of a task's keys. */
export function templatesAt({ written, action }: Task, key: Key): WrittenTemplate[] {
  const data = written.get(key) ?? null;
  if (key !== action || !(data instanceof Map)) {
    return templatesIn(data, positionOf(written, key), CONDITION_KEYWORDS.has(String(key)));
  }
  const expression = EXPRESSION_PARAMETERS.get(withoutBuiltinPrefix(action));
  return [...data].flatMap(([name, item]) => templatesIn(item, positionOf(data, name), name === expression));
}

/** The lookup of a `with_` loop. */
export function loopMentions({ loop, position }: Task): Mention[] {
  return loop?.lookup ? [{ kind: 'lookup', name: loop.lookup, position, conditional: false }] : [];
}

function mentionsIn(environment: TemplateEnvironment, { text, bare, position }: WrittenTemplate): Mention[] {
  try {
    return inspectTemplate(text, { environment, bare, position });
  } catch (error) {
    // As in Ansible, it fails its own task, and only if that runs.
    if (error instanceof TemplateSyntaxError) return [];
    throw error;
  }
}

/** The variables, filters, tests and lookups that a task names in its own text. */
function mentionsOf(environment: TemplateEnvironment, task: Task): Mention[] {
  const templates = [...task.written.keys()].flatMap((key) => templatesAt(task, key));
  return [...templates.flatMap((template) => mentionsIn(environment, template)), ...loopMentions(task)];
}

/** Refuses a task that needs a Python filter, test or lookup. For use where there is no Ansible to run one. */
export async function checkPythonPlugins(environment: TemplateEnvironment, task: Task): Promise<void> {
  for (const { kind, name, position } of mentionsOf(environment, task)) {
    try {
      if (kind !== 'variable' && kind !== 'template')
        await evaluateSuspending(() => findFunction(kind, name, environment));
    } catch (error) {
      throw locate(error, position);
    }
  }
}
