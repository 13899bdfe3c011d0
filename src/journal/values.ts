import { Deferred } from '../template/lazy.ts';
import { DateTime } from '../values/datetime.ts';
import type { Json } from '../values/plain.ts';
import { TimeDelta } from '../values/timedelta.ts';
import { isDict, type Key, PyObject, Tuple, tuple, type Value } from '../values/value.ts';

/** Stands for a part of a result that a journal does not have. It is never read as a value: `onRead` throws. */
export class LostValue extends Deferred {
  /** `digest` tells whether a value that is found again is the same. It is empty where nobody saw the value. */
  constructor(
    readonly digest: string,
    onRead: () => never = () => {
      throw new Error('A value that the journal does not have was read.');
    },
  ) {
    super(onRead);
  }

  override toString(): string {
    return '(not kept in the journal)';
  }
}

export function holdsLost(value: Value): boolean {
  if (value instanceof Map) return [...value.values()].some(holdsLost);
  return Array.isArray(value) ? value.some(holdsLost) : value instanceof LostValue;
}

/** The value holds an object that a journal has no form for. */
export class Unstorable extends Error {}

function encodeObject(value: PyObject): Json {
  if (value instanceof LostValue) return { lost: value.digest };
  if (value instanceof TimeDelta) return { timedelta: String(value.micros) };
  if (value instanceof DateTime) return { datetime: value.fields, offset: value.offset };
  throw new Unstorable();
}

/** JSON that keeps what JSON would lose: floats from integers, large integers, tuples, times, and keys that are not text. */
export function encodeValue(value: Value): Json {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : { int: String(value) };
  if (typeof value === 'number') return { float: Object.is(value, -0) ? '-0' : String(value) };
  if (value instanceof Tuple) return { tuple: value.map(encodeValue) };
  if (Array.isArray(value)) return value.map(encodeValue);
  if (value instanceof PyObject) return encodeObject(value);
  if (!isDict(value)) throw new Unstorable();
  const pairs: Json[] = [];
  for (const [key, item] of value) pairs.push(encodeValue(key), encodeValue(item));
  return { dict: pairs };
}

export function decodeValue(json: Json, onLostRead?: () => never): Value {
  if (typeof json === 'number') return BigInt(json);
  if (json === null || typeof json !== 'object') return json;
  if (Array.isArray(json)) return json.map((item) => decodeValue(item, onLostRead));
  if (json.int !== undefined) return BigInt(String(json.int));
  if (json.float !== undefined) return Number(json.float);
  if (json.lost !== undefined) return new LostValue(String(json.lost), onLostRead);
  if (json.timedelta !== undefined) return new TimeDelta(BigInt(String(json.timedelta)));
  if (json.datetime) return DateTime.of(json.datetime as number[], json.offset as number | null);
  const items = decodeValue(json.tuple ?? json.dict ?? [], onLostRead) as Value[];
  if (json.tuple) return tuple(items);
  const dict = new Map<Key, Value>();
  for (let index = 0; index < items.length; index += 2) dict.set(items[index] as Key, items[index + 1] ?? null);
  return dict;
}
