import { type Dict, type Key, PyObject, type Value } from './value.ts';

/** Keeps a `Value` as it is inside plain data, where a whole `number` would otherwise become an int. */
export class Exact {
  constructor(readonly value: Value) {}
}

/** Ordinary JavaScript data, as modules return it. Entries that are `undefined` are left out. */
export type Plain =
  null | boolean | number | bigint | string | Dict | PyObject | Exact | readonly Plain[] | PlainObject;
export interface PlainObject {
  readonly [key: string]: Plain | undefined;
}

export function fromPlain(plain: Plain): Value {
  if (typeof plain === 'number') return Number.isInteger(plain) ? BigInt(plain) : plain;
  if (plain === null || typeof plain !== 'object' || plain instanceof Map || plain instanceof PyObject) return plain;
  if (plain instanceof Exact) return plain.value;
  return Array.isArray(plain) ? plain.map(fromPlain) : dictFromPlain(plain as PlainObject);
}

export function dictFromPlain(plain: PlainObject): Dict {
  const dict = new Map<Key, Value>();
  for (const [key, item] of Object.entries(plain)) if (item !== undefined) dict.set(key, fromPlain(item));
  return dict;
}

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** For libraries and scripts that want ordinary data. Integers past 2^53 lose precision, and keys become text. */
export function toPlain(value: Value): Json {
  if (typeof value === 'bigint') return Number(value);
  if (Array.isArray(value)) return value.map(toPlain);
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [String(key), toPlain(item)]));
  return value instanceof PyObject ? value.toString() : value;
}
