import type { Json } from '../values/plain.ts';
import { isDict, type Key, Tuple, tuple, type Value } from '../values/value.ts';

/** The value holds an object, such as a date, that a journal has no form for. */
export class Unstorable extends Error {}

/** JSON that keeps what JSON would lose: floats from integers, large integers, tuples, and keys that are not text. */
export function encodeValue(value: Value): Json {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : { int: String(value) };
  if (typeof value === 'number') return { float: Object.is(value, -0) ? '-0' : String(value) };
  if (value instanceof Tuple) return { tuple: value.map(encodeValue) };
  if (Array.isArray(value)) return value.map(encodeValue);
  if (!isDict(value)) throw new Unstorable();
  const pairs: Json[] = [];
  for (const [key, item] of value) pairs.push(encodeValue(key), encodeValue(item));
  return { dict: pairs };
}

export function decodeValue(json: Json): Value {
  if (typeof json === 'number') return BigInt(json);
  if (json === null || typeof json !== 'object') return json;
  if (Array.isArray(json)) return json.map(decodeValue);
  if (json.int !== undefined) return BigInt(String(json.int));
  if (json.float !== undefined) return Number(json.float);
  const items = decodeValue(json.tuple ?? json.dict ?? []) as Value[];
  if (json.tuple) return tuple(items);
  const dict = new Map<Key, Value>();
  for (let index = 0; index < items.length; index += 2) dict.set(items[index] as Key, items[index + 1] ?? null);
  return dict;
}
