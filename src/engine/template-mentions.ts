import { locate, type Position } from '../errors.ts';
import type { Task } from '../playbook/model.ts';
import { findFunction } from '../template/functions.ts';
import { inspectTemplate, type Mention } from '../template/inspect.ts';
import { TemplateSyntaxError } from '../template/syntax/lexer.ts';
import { type Data, positionOf, TemplateText, writtenText } from '../values/data.ts';
import type { Run } from './run.ts';

const CONDITION_KEYS = new Set(['when', 'until', 'changed_when', 'failed_when', 'that']);

function mentionsIn(run: Run, data: Data, bare: boolean, position: Position | undefined): Mention[] {
  if (Array.isArray(data)) return data.flatMap((item, index) => mentionsIn(run, item, bare, positionOf(data, index)));
  if (data instanceof Map) {
    return [...data].flatMap(([key, item]) =>
      mentionsIn(run, item, CONDITION_KEYS.has(String(key)), positionOf(data, key)),
    );
  }
  const text = bare || data instanceof TemplateText ? writtenText(data) : undefined;
  try {
    return text === undefined ? [] : inspectTemplate(text, { environment: run.templates, bare, position });
  } catch (error) {
    // As in Ansible, it fails its own task, and only if that runs.
    if (error instanceof TemplateSyntaxError) return [];
    throw error;
  }
}

/** The variables, filters, tests and lookups that a task names in its own text. */
export function mentionsOf(run: Run, task: Task): Mention[] {
  const mentions = mentionsIn(run, task.written, false, task.position);
  const name = task.loop?.lookup;
  return name ? [...mentions, { kind: 'lookup', name, position: task.position, conditional: false }] : mentions;
}

/** Refuses a task that needs a Python filter, test or lookup when there is no Ansible to run it. */
export function checkPythonPlugins(run: Run, task: Task): void {
  if (!run.pythonPlugins.lacksAnsible) return;
  for (const { kind, name, position } of mentionsOf(run, task)) {
    try {
      if (kind !== 'variable' && kind !== 'template') findFunction(kind, name, run.templates);
    } catch (error) {
      throw locate(error, position);
    }
  }
}
