import type { Data, DataMap } from '../values/data.ts';
import {
  keysOrigin,
  markEntries,
  type Origin,
  originOf,
  originsIn,
  recordEntry,
  SECRET,
  type Traced,
  traced,
  tracedList,
  tracedMap,
  traceEntries,
  traceEntry,
  traceItems,
  untraced,
  withOrigin,
} from '../values/origin.ts';
import { type Dict, type Key, Tuple, Undefined, type Value } from '../values/value.ts';
import { isLazyList, knownEntries, LazyDict, lazyList } from './lazy.ts';

export const isContainer = (value: Data): value is Value[] | Dict => value instanceof Map || Array.isArray(value);

/** A yes, a no and a nothing give too little away to be hidden. */
export const canBeSecret = (value: Value): boolean =>
  !(value === null || value === '' || typeof value === 'boolean' || value instanceof Undefined);

/** Visits all that has been worked out of a value: itself, and its entries and keys at any depth. */
export function visitParts(
  whole: Traced,
  visit: (part: Value, isSecret: boolean, isKey: boolean) => void,
  seen = new Set<Value>(),
): void {
  const value = untraced(whole);
  if (seen.has(value)) return;
  visit(value, (originOf(whole) & SECRET) !== 0, false);
  if (!isContainer(value)) return;
  seen.add(value);
  const hasSecretKeys = value instanceof Map && (keysOrigin(whole as Traced<Dict>) & SECRET) !== 0;
  for (const [key, entry] of knownEntries(value)) {
    if (value instanceof Map) visit(key, hasSecretKeys, true);
    visitParts(traceEntry(whole, key, entry), visit, seen);
  }
  seen.delete(value);
}

/** An empty list of the same sort. */
export function emptyLike(list: readonly Data[]): Value[] {
  if (!(list instanceof Tuple)) return [];
  return list.fields ? Object.assign(new Tuple(), { fields: list.fields }) : new Tuple();
}

/** The same value, secret at any depth. Lists and mappings are copied, as other variables may share them. */
export function secretThroughout(given: Traced): Traced {
  const value = untraced(given);
  if (!isContainer(value)) return withOrigin(given, SECRET);
  const entryAt = (key: Key): Traced | undefined => {
    const entry = value instanceof Map ? value.get(key) : value[key as number];
    return entry === undefined ? undefined : secretThroughout(traceEntry(given, key, entry));
  };
  const keys = value instanceof Map ? keysOrigin(given as Traced<Dict>) | SECRET : 0;
  const copy = (): Value => {
    if (value instanceof LazyDict)
      return new (value.constructor as typeof LazyDict)(
        () => value.keys(),
        entryAt,
        (key) => value.has(key),
        keys,
      );
    if (value instanceof Map)
      return tracedMap(
        [...value.keys()].map((key) => [key, entryAt(key) ?? null]),
        keys,
      );
    const itemAt = (index: number): Traced => entryAt(index) ?? null;
    const indexes = [...value.keys()];
    return isLazyList(value) ? lazyList(indexes, itemAt) : tracedList(indexes.map(itemAt), emptyLike(value));
  };
  return traced(copy(), originOf(given) | SECRET);
}

/** The same of a mapping whose keys are no secret, such as the names of variables. */
export function withSecretValues<T extends Data>(mapping: Map<Key, T>): Map<Key, T> {
  const entries = traceEntries(mapping as Dict).map(([key, entry]) => [key, secretThroughout(entry)] as const);
  return tracedMap(entries, keysOrigin(mapping)) as Map<Key, T>;
}

/**
 * For a list or mapping that a filter has arranged out of its ingredients, some of which are secret: only those of its
 * parts are secret that are not found among the ingredients' others. `origin` is what all ingredients have in common.
 */
export function traceArranged(result: Value[] | Dict, ingredients: readonly Traced[], origin: Origin): Traced {
  const secrecy = new Map<Value, boolean>();
  for (const each of ingredients)
    visitParts(each, (part, isSecret) => void secrecy.set(part, isSecret || secrecy.get(part) === true));
  const clear = origin & ~SECRET;
  const trace = (part: Value): Traced => {
    if (secrecy.has(part) || !isContainer(part) || originsIn(part))
      return traced(part, secrecy.get(part) === false || !canBeSecret(part) ? clear : origin);
    const hasSecretKeys = part instanceof Map && [...part.keys()].some((key) => secrecy.get(key));
    markEntries(part, clear, hasSecretKeys ? origin : clear);
    let secret = hasSecretKeys ? SECRET : 0;
    for (const [key, item] of part.entries()) {
      const entry = trace(item);
      recordEntry(part, key, entry);
      secret |= originOf(entry) & SECRET;
    }
    return traced(part, clear | secret);
  };
  return trace(result);
}

function converted(given: Traced<Data>, convert: (leaf: Data) => Value): Traced {
  const data = untraced(given);
  if (Array.isArray(data))
    return tracedList(traceItems(given as Traced<Data[]>).map((item) => converted(item, convert)));
  if (!(data instanceof Map)) return traced(convert(data), originOf(given) & SECRET);
  const mapping = given as Traced<DataMap>;
  const entries = traceEntries(mapping).map(([key, item]) => [key, converted(item, convert)] as const);
  return tracedMap(entries, keysOrigin(mapping) & SECRET);
}

/** Variables with each value converted, at any depth. What was secret still is, but for the variables' names. */
export function mapLeaves(variables: DataMap, convert: (leaf: Data) => Value): Dict {
  return tracedMap(traceEntries(variables).map(([name, data]) => [name, converted(data, convert)]));
}

/** A list or mapping that is secret as a whole says so of its entries, since it is handed on bare. */
export function keepingSecrecy(value: Traced): Value {
  const bare = untraced(value);
  return isContainer(bare) && originOf(value) & SECRET && !originsIn(bare) ? untraced(secretThroughout(value)) : bare;
}
