import { dumpJson } from '../values/json.ts';
import { type Dict, PyObject, type Value } from '../values/value.ts';

/** Whatever a value holds, it can be shown: keys become text and sort as such, and other objects print themselves. */
function showable(value: Value): Value {
  if (Array.isArray(value)) return value.map(showable);
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [String(key), showable(item)])) as Dict;
  return value instanceof PyObject ? (value.items?.().map(showable) ?? value.toString()) : value;
}

export function showJson(value: Value, indent?: number): string {
  return dumpJson(showable(value), { indent, sortKeys: true, ensureAscii: false });
}
