import { dumpJson } from '../formats/json.ts';
import { fromPlain, type PlainObject } from '../values/plain.ts';
import { type Dict, PyObject, type Value } from '../values/value.ts';

/** Whatever a value holds, it can be shown: keys become text and sort as such, and other objects print themselves. */
export function showable(value: Value): Value {
  if (Array.isArray(value)) return value.map(showable);
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [String(key), showable(item)])) as Dict;
  return value instanceof PyObject ? (value.items?.().map(showable) ?? value.toString()) : value;
}

export function showJson(value: Value, indent?: number): string {
  return dumpJson(showable(value), { indent, sortKeys: true, ensureAscii: false });
}

/** Within a version, fields and types of record are only ever added. */
const OUTPUT_VERSION = 1;

/** JSON has no word for the floats `nan` and `inf`, so they become text. */
function finite(value: Value): Value {
  if (Array.isArray(value)) return value.map(finite);
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, finite(item)]));
  return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
}

/** A document for programs. Its integers are exact however large, and it is ASCII, so it cannot drive a terminal. */
export function jsonDocument(fields: PlainObject, indent?: number): string {
  return dumpJson(finite(showable(fromPlain({ version: OUTPUT_VERSION, ...fields }))), { indent, ensureAscii: true });
}
