import { UserError } from '../errors.ts';
import { compare } from '../values/compare.ts';
import { MAX_NESTING } from '../values/limits.ts';
import { defined, repr, typeName } from '../values/python.ts';
import { type Key, PyObject, type Value } from '../values/value.ts';
import { JsonReader } from './json-reader.ts';

/** Python's `json.loads`. Throws a `ParseError`. */
export function parseJson(text: string): Value {
  // Without positions, the reader makes neither templates nor encrypted text.
  return new JsonReader(text).document() as Value;
}

export interface JsonOptions {
  /** A number of spaces, or the text itself. Without it, everything is on one line. */
  readonly indent?: number | string;
  readonly sortKeys?: boolean;
  /** Keys become text before they are sorted, so 10 goes before 9, and `10` and `'10'` are one key. Default: true. */
  readonly textKeys?: boolean;
  /** Default: true. */
  readonly ensureAscii?: boolean;
  /** Default: true. */
  readonly allowNan?: boolean;
  /** Between items, and after a key. */
  readonly separators?: readonly [string, string];
}

/** Python's `json.dumps`. */
export function dumpJson(root: Value, options: JsonOptions = {}): string {
  const { indent, sortKeys = false, textKeys = true, ensureAscii = true, allowNan = true } = options;
  const step = typeof indent === 'number' ? ' '.repeat(Math.max(0, indent)) : indent;
  const [comma, colon] = options.separators ?? [step === undefined ? ', ' : ',', ': '];

  function enclose(opener: string, items: string[], closer: string, depth: number): string {
    if (step === undefined || items.length === 0) return opener + items.join(comma) + closer;
    const margin = `\n${step.repeat(depth)}`;
    return opener + margin + step + items.join(comma + margin + step) + margin + closer;
  }

  const keyText = (key: Key): string => (typeof key === 'string' ? key : dump(key, 0));

  function dump(value: Value, depth: number): string {
    if (typeof value === 'string') return quoteText(value, ensureAscii);
    if (typeof value === 'number') return dumpFloat(value, allowNan);
    if (value === null || typeof value !== 'object') return String(value);
    if (depth > MAX_NESTING) throw new UserError(`a value holds itself, or nests deeper than ${MAX_NESTING} levels`);
    if (value instanceof PyObject) return dump(standIn(value), depth);
    if (Array.isArray(value)) {
      const items = value.map((item) => dump(item, depth + 1));
      return enclose('[', items, ']', depth);
    }
    let entries = [...value];
    if (textKeys && entries.some(([key]) => typeof key !== 'string'))
      entries = [...new Map(entries.map(([key, item]) => [keyText(key), item]))];
    if (sortKeys) entries.sort(([a], [b]) => compare(a, b));
    const members = entries.map(([key, item]) => dump(keyText(key), 0) + colon + dump(item, depth + 1));
    return enclose('{', members, '}', depth);
  }

  return dump(root, 0);
}

function standIn(object: PyObject): Value {
  const value = defined(object).toJson?.() ?? object.items?.();
  if (value === undefined) throw new UserError(`Object of type ${typeName(object)} is not JSON serializable`);
  return value;
}

function dumpFloat(value: number, allowNan: boolean): string {
  if (Number.isFinite(value)) return repr(value);
  if (!allowNan) throw new UserError('Out of range float values are not JSON compliant');
  return String(value);
}

function quoteText(text: string, ensureAscii: boolean): string {
  const quoted = JSON.stringify(text);
  if (!ensureAscii) return quoted;
  return quoted.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
