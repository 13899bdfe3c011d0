import { UserError } from '../errors.ts';
import { type Key, PyObject, Tuple, Undefined, type Value } from './value.ts';

/** Python's `str()`. */
export function str(value: Value): string {
  if (typeof value === 'string') return value;
  return value instanceof PyObject ? value.toString() : repr(value);
}

/** Python's `repr()`. */
export function repr(value: Value): string {
  return reprInside(value, []);
}

function reprInside(value: Value, parents: Value[]): string {
  if (typeof value === 'string') return reprText(value);
  if (typeof value === 'bigint') return value.toString();
  if (typeof value === 'number') return reprFloat(value);
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (value === null) return 'None';
  if (value instanceof PyObject) return value.repr?.() ?? value.toString();
  if (parents.includes(value)) return value instanceof Map ? '{...}' : '[...]';
  const path = [...parents, value];
  const show = (item: Value): string => reprInside(item, path);
  if (value instanceof Map) return `{${[...value].map(([key, item]) => `${show(key)}: ${show(item)}`).join(', ')}}`;
  const items = value.map(show).join(', ');
  if (value instanceof Tuple) return value.length === 1 ? `(${items},)` : `(${items})`;
  return `[${items}]`;
}

function reprFloat(value: number): string {
  if (Number.isNaN(value)) return 'nan';
  if (!Number.isFinite(value)) return value > 0 ? 'inf' : '-inf';
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const size = Math.abs(value);
  if (size >= 1e16 || size < 1e-4) return value.toExponential().replace(/(?<=e[+-])\d$/, '0$&');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\\': '\\\\', '\n': '\\n', '\r': '\\r', '\t': '\\t' };

function reprText(text: string): string {
  const body = /[^ -[\]-~]/.test(text)
    ? text.replace(/(?! )[\\\p{C}\p{Z}]/gu, (character) => SHORT_ESCAPES[character] ?? escapeCharacter(character))
    : text;
  return text.includes("'") && !text.includes('"') ? `"${body}"` : `'${body.replaceAll("'", "\\'")}'`;
}

/** A character as `\xNN`, `\uNNNN` or `\UNNNNNNNN`. */
export function escapeCharacter(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  if (hex.length <= 2) return `\\x${hex.padStart(2, '0')}`;
  return hex.length <= 4 ? `\\u${hex.padStart(4, '0')}` : `\\U${hex.padStart(8, '0')}`;
}

/** Python's `bool()`. */
export function truthy(value: Value): boolean {
  if (typeof value === 'number') return value !== 0;
  if (value === null || typeof value !== 'object') return Boolean(value);
  if (Array.isArray(value)) return value.length > 0;
  if (value instanceof Map) return value.size > 0;
  if (value instanceof Undefined) return value.raise();
  return value.truthy?.() ?? value.items?.().length !== 0;
}

/** The name of a value's Python type. */
export function typeName(value: Value): string {
  if (typeof value === 'string') return 'str';
  if (typeof value === 'bigint') return 'int';
  if (typeof value === 'number') return 'float';
  if (typeof value === 'boolean') return 'bool';
  if (value === null) return 'NoneType';
  if (value instanceof PyObject) return value.typeName;
  if (value instanceof Map) return 'dict';
  return value instanceof Tuple ? 'tuple' : 'list';
}

/** Throws the error that an undefined value stands for; any other value passes. */
export function defined<T extends Value>(value: T): T {
  return value instanceof Undefined ? value.raise() : value;
}

export function isIterable(value: Value): boolean {
  if (value instanceof PyObject) return value.items !== undefined;
  return typeof value === 'string' || Array.isArray(value) || value instanceof Map;
}

/** What a `for` loop would visit. A list is returned as it is, not copied. */
export function iterate(value: Value): Value[] {
  if (Array.isArray(value)) return value;
  if (typeof value === 'string') return [...value];
  if (value instanceof Map) return [...value.keys()];
  if (value instanceof PyObject && value.items) return value.items();
  throw new UserError(`'${typeName(defined(value))}' object is not iterable`);
}

/** Python's `len()`. */
export function lengthOf(value: Value): number {
  if (value instanceof Map) return value.size;
  if (!isIterable(defined(value))) throw new UserError(`object of type '${typeName(value)}' has no len()`);
  return iterate(value).length;
}

export function isKey(value: Value): value is Key {
  return value === null || typeof value !== 'object';
}

/** Checks that a value can be the key of a mapping. */
export function toKey(value: Value): Key {
  if (isKey(value)) return value;
  throw new UserError(`a value of type '${typeName(defined(value))}' cannot be the key of a mapping`);
}
