import type { Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { hostname, userInfo } from 'node:os';
import { resolve } from 'node:path';
import { unreadable } from '../controller/files.ts';
import { step, wait } from '../controller/suspension.ts';
import { decodeText } from '../values/bytes.ts';
import { authored, type Data } from '../values/data.ts';
import { DateTime } from '../values/datetime.ts';
import { contentOrigin, getTraced, type Traced, untraced } from '../values/origin.ts';
import type { Value } from '../values/value.ts';
import type { Source } from './compile.ts';
import { type TemplateEnvironment, traceVariable, type VariableSource } from './contract.ts';
import { Deferred } from './lazy.ts';
import type { Dialect } from './syntax/dialect.ts';

export function readTemplateFile(
  kind: 'file' | 'included',
  path: string,
  dialect: Dialect,
  environment: TemplateEnvironment,
): Source {
  const bytes = wait(({ signal }) => environment.readFile(path, signal), 'read');
  const origin = { file: path, line: 1, column: 1 };
  const saved = decodeText(bytes);
  const text = saved.replace(/^\ufeff/, '');
  if (text !== saved) environment.warn("This template's byte order mark is dropped. Ansible would keep it.", origin);
  return { kind, dialect, origin, secrecy: contentOrigin(bytes), text };
}

const statOf = (path: string): Stats =>
  wait(() => stat(path).catch((error) => Promise.reject(unreadable(path, error))), 'read');

function ownerOf(path: string): Value {
  const { uid } = statOf(path);
  return uid === process.getuid?.() ? userInfo().username : BigInt(uid);
}

const modified = (path: string): DateTime => DateTime.fromTimestamp(statOf(path).mtimeMs / 1000, false);

const FILE_VARIABLES = new Map<string, (path: string) => Data>([
  ['template_path', (path) => path],
  ['template_fullpath', (path) => resolve(path)],
  ['template_destpath', () => null],
  ['template_host', () => hostname()],
  ['template_uid', (path) => new Deferred(() => ownerOf(path))],
  ['template_mtime', (path) => new Deferred(() => modified(path))],
  ['template_run_date', () => DateTime.now(false)],
]);

/** `ansible_managed` may hold `{file}`, `{host}`, `{uid}`, the codes of `strftime`, and Jinja with doubled braces. */
function managedText(pattern: string, path: string, fields: Record<string, () => Value>): string {
  const dated = pattern.includes('%') ? modified(path).strftime(pattern) : pattern;
  return dated.replace(/\{\{|\}\}|\{(file|host|uid)\}/g, (braces, field?: string) =>
    field ? String(fields[field]?.()) : braces.charAt(0),
  );
}

/** A host may have chosen the file's name, and no quoting is safe in every place of a template. */
const FIELD_REFERENCES = {
  file: () => '{{ template_path }}',
  host: () => '{{ template_host }}',
  uid: () => '{{ template_uid }}',
};

function managed(pattern: string, path: string): Data {
  if (/\{\{(\{\{|%|#)/.test(pattern)) return step(() => authored(managedText(pattern, path, FIELD_REFERENCES)));
  return new Deferred(() => managedText(pattern, path, { file: () => path, host: hostname, uid: () => ownerOf(path) }));
}

/** The variables that a template file sees: those given with it, those about the file, then the task's. */
export function fileVariables(
  path: string,
  given: ReadonlyMap<string, Value> | undefined,
  task: VariableSource,
  environment: TemplateEnvironment,
): VariableSource {
  const trace = (name: string): Traced<Data> | undefined => {
    if (given?.has(name)) return getTraced(given, name);
    const aboutFile = FILE_VARIABLES.get(name);
    const data = aboutFile ? aboutFile(path) : traceVariable(task, name);
    return data === undefined && name === 'ansible_managed' ? managed(environment.managedText, path) : data;
  };
  return {
    trace,
    lookup(name) {
      const found = trace(name);
      return found === undefined ? undefined : untraced(found);
    },
    names: () => new Set([...task.names(), ...FILE_VARIABLES.keys(), 'ansible_managed', ...(given?.keys() ?? [])]),
  };
}
