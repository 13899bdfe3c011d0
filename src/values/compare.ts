import { UserError } from '../errors.ts';
import { defined, isIterable, isKey, iterate, typeName } from './python.ts';
import { type Dict, type Key, PyObject, Tuple, type Value } from './value.ts';

/** Booleans count, as they do in Python. */
export function isNumeric(value: Value): value is boolean | bigint | number {
  return typeof value === 'bigint' || typeof value === 'number' || typeof value === 'boolean';
}

function compareNumbers(a: boolean | bigint | number, b: boolean | bigint | number): number {
  if (a < b) return -1;
  if (a > b) return 1;
  return a <= b ? 0 : Number.NaN;
}

/** The key under which a mapping holds `key`, where `1`, `1.0` and `True` are one key. */
export function findKey(dict: Dict, key: Value): Key | undefined {
  if (!isKey(key)) return undefined;
  if (dict.has(key)) return key;
  if (!isNumeric(key) || !Number.isInteger(Number(key))) return undefined;
  return [BigInt(key), Number(key), Boolean(key)].find((twin) => equal(twin, key) && dict.has(twin));
}

/** The value that a mapping holds for `key`, by Python's idea of equal keys. */
export function entryOf(dict: Dict, key: Value): Value | undefined {
  if (typeof key === 'string') return dict.get(key);
  const found = findKey(dict, key);
  return found === undefined ? undefined : dict.get(found);
}

/** Python's `==`. */
export function equal(a: Value, b: Value): boolean {
  if (defined(a) === defined(b)) return true;
  if (isNumeric(a) && isNumeric(b)) return compareNumbers(a, b) === 0;
  if (a instanceof PyObject && a.equals) return a.equals(b);
  if (b instanceof PyObject && b.equals) return b.equals(a);
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && sameKind(a, b) && a.every((item, index) => equal(item, b[index] ?? null));
  }
  if (!(a instanceof Map && b instanceof Map) || a.size !== b.size) return false;
  return [...a].every(([key, item]) => {
    const other = entryOf(b, key);
    return other !== undefined && equal(item, other);
  });
}

function sameKind(a: Value[], b: Value[]): boolean {
  return a instanceof Tuple === b instanceof Tuple;
}

/** Python's ordering: negative, zero or positive, and NaN if either is a float's NaN. Throws for unordered types. */
export function compare(a: Value, b: Value, operator = '<'): number {
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b);
  if (isNumeric(a) && isNumeric(b)) return compareNumbers(a, b);
  if (Array.isArray(a) && Array.isArray(b) && sameKind(a, b)) {
    const at = a.findIndex((item, index) => index < b.length && !equal(item, b[index] ?? null));
    return at < 0 ? a.length - b.length : compare(a[at] ?? null, b[at] ?? null, operator);
  }
  const order = a instanceof PyObject ? a.compareTo?.(defined(b)) : undefined;
  if (order !== undefined) return order;
  const types = `'${typeName(defined(a))}' and '${typeName(defined(b))}'`;
  throw new UserError(`'${operator}' not supported between instances of ${types}`);
}

/** By code point, where JavaScript's own order goes by UTF-16 unit. */
function compareText(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

/** Python's `item in container`. */
export function contains(container: Value, item: Value): boolean {
  defined(item);
  if (typeof container === 'string') {
    if (typeof item === 'string') return container.includes(item);
    throw new UserError(`'in <string>' requires string as left operand, not ${typeName(item)}`);
  }
  if (container instanceof Map) {
    if (item instanceof Map || (Array.isArray(item) && !(item instanceof Tuple))) {
      throw new UserError(`unhashable type: '${typeName(item)}'`);
    }
    return findKey(container, item) !== undefined;
  }
  if (!isIterable(defined(container))) throw new UserError(`argument of type '${typeName(container)}' is not iterable`);
  return iterate(container).some((candidate) => equal(candidate, item));
}
