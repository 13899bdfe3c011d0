import { annotations } from './annotations.ts';
import type { Data } from './data.ts';
import { type Key, PyObject, Undefined, type Value } from './value.ts';

// Where a value came from travels with it. JavaScript's strings cannot hold a mark, so a value on its way is wrapped
// (`Traced`), and a list or mapping knows the origins of its entries. A copy that is made by other means than those here
// loses them, and its text then counts as a host's.

/** A set of the marks below. What a host returns has none. */
export type Origin = number;

/** Made only of what the user wrote, numbers and booleans. */
export const COMPOSED = 1;
/** A whole text of the user's files or flags, which Ansible calls trusted. */
export const TRUSTED = 2;
/** From the vault or the `password` lookup, or computed from such a value. */
export const SECRET = 4;
/** A `!vault` value itself. */
export const DECRYPTED = 8;
/** Under classic rules, it stays text even if it looks like a list, a mapping or a boolean. */
export const STAYS_TEXT = 16;
/** Jinja's escaped text. */
export const MARKUP = 32;
/** May be, or hold, a mapping's key that the user wrote as a template. */
export const KEY_TEMPLATE = 64;
/** Was mixed with other text that reads the same as such a key. */
export const KEY_LOOKALIKE = 128;
export const KEY_MARKS: Origin = KEY_TEMPLATE | KEY_LOOKALIKE;

export const WRITTEN: Origin = COMPOSED | TRUSTED;
/** Changes nothing when it is mixed in. */
export const NEUTRAL: Origin = WRITTEN | DECRYPTED | STAYS_TEXT | MARKUP;

/** Of what may hold a part of either: what it may be if one is, and anything else only if both are. */
export const mix = (a: Origin, b: Origin): Origin => (a & b) | ((a | b) & (SECRET | KEY_MARKS));

/** Of new text that was made out of something. */
export const derived = (origin: Origin): Origin => origin & (COMPOSED | SECRET);

export class Marked<T extends Data = Value> {
  constructor(
    readonly value: T,
    readonly origin: Origin,
  ) {}
}

/** A value with its origin. That of a list or mapping goes for all inside it, unless it knows its entries' own. */
export type Traced<T extends Data = Value> = T | Marked<T>;

export const untraced = <T extends Data>(traced: Traced<T>): T => (traced instanceof Marked ? traced.value : traced);
export const originOf = (traced: Traced<Data>): Origin => (traced instanceof Marked ? traced.origin : 0);

/** Numbers, booleans and objects cannot be code, so all that matters of them is whether they are secret. */
export function traced<T extends Data>(value: T, origin: Origin): Traced<T> {
  if (origin === 0) return value;
  if (typeof value === 'string' || (typeof value === 'object' && value !== null && !(value instanceof PyObject)))
    return new Marked(value, origin);
  return origin & SECRET && !(value instanceof Undefined) ? new Marked(value, SECRET) : value;
}

export function withOrigin<T extends Data>(value: Traced<T>, added: Origin): Traced<T> {
  return added === 0 ? value : traced(untraced(value), originOf(value) | added);
}

type Container = ReadonlyMap<Key, Data> | readonly Data[];

export interface EntryOrigins {
  readonly keys: Origin;
  /** Of each entry that has no record of its own. */
  readonly common: Origin;
  /** By key or index. A record counts only while the entry still has that value. */
  own?: Map<Key, Marked<Data>> | undefined;
}

const entryOrigins = annotations<Container, EntryOrigins>();

export const originsIn = (container: Container): EntryOrigins | undefined => entryOrigins.get(container);

function startOrigins(container: Container, common: Origin, keys: Origin): EntryOrigins {
  const origins = { keys, common, own: undefined };
  entryOrigins.set(container, origins);
  return origins;
}

/** Gives all entries one origin, in place of those they had. */
export function markEntries<T extends Container>(container: T, common: Origin, keys: Origin = common): T {
  startOrigins(container, common, keys);
  return container;
}

export function markKeys(mapping: Container, added: Origin): void {
  const { keys = 0, common = 0, own } = entryOrigins.get(mapping) ?? {};
  entryOrigins.set(mapping, { keys: keys | added, common, own });
}

/** For a container that has the same values under the same keys, or some of them. */
export function copyOrigins<T extends Container>(from: Container, to: T): T {
  const origins = entryOrigins.get(from);
  if (origins) entryOrigins.set(to, { ...origins, own: origins.own && new Map(origins.own) });
  return to;
}

/** Notes the origin of an entry that the container has, or is about to have. */
export function recordEntry(container: Container, key: Key, entry: Traced<Data>): void {
  record(entryOrigins.get(container) ?? startOrigins(container, 0, 0), key, entry);
}

function record(origins: EntryOrigins, key: Key, entry: Traced<Data>): void {
  if (originOf(entry) === origins.common) origins.own?.delete(key);
  else {
    origins.own ??= new Map();
    origins.own.set(key, entry instanceof Marked ? entry : new Marked(entry, 0));
  }
}

export function setTraced<T extends Data>(mapping: Map<Key, T>, key: Key, entry: Traced<T>): void {
  mapping.set(key, untraced(entry));
  if (entry instanceof Marked || entryOrigins.has(mapping)) recordEntry(mapping, key, entry);
}

/** `value`, which was read from `holder` under `key`, with its origin. */
export function traceEntry<T extends Data>(holder: Traced<Data>, key: Key, value: T): Traced<T> {
  const origins = entryOrigins.get(untraced(holder) as Container);
  if (!origins) return traced(value, originOf(holder));
  const own = origins.own?.get(key);
  if (!own) return traced(value, origins.common);
  return own.value === value && own.origin !== 0 ? (own as Marked<T>) : value;
}

export function getTraced<T extends Data>(mapping: ReadonlyMap<Key, T>, key: Key): Traced<T> | undefined {
  const value = mapping.get(key);
  return value === undefined ? undefined : traceEntry(mapping as Map<Key, T>, key, value);
}

export function traceItems<T extends Data>(list: Traced<T[]>): Traced<T>[] {
  return untraced(list).map((item, index) => traceEntry(list, index, item));
}

export function traceEntries<T extends Data>(mapping: Traced<Map<Key, T>>): [Key, Traced<T>][] {
  const entries: [Key, Traced<T>][] = [];
  for (const [key, value] of untraced(mapping)) entries.push([key, traceEntry(mapping, key, value)]);
  return entries;
}

export function keysOrigin(mapping: Traced<Map<Key, Data>>): Origin {
  return entryOrigins.get(untraced(mapping))?.keys ?? originOf(mapping);
}

/** Whether there is anything to remember about an entry. */
const isKnown = (entry: Traced<Data>): boolean => entry instanceof Marked || entryOrigins.has(entry as Container);

/** Fills `list`, which is empty, with these items and their origins. */
export function tracedList<T extends Data>(items: readonly Traced<T>[], list: T[] = []): T[] {
  for (const item of items) list.push(untraced(item));
  if (!items.some(isKnown)) return list;
  const common = originOf(items[0] ?? null);
  markEntries(list, common);
  for (const [index, item] of items.entries()) if (originOf(item) !== common) recordEntry(list, index, item);
  return list;
}

/** Of entries with the same key, the last counts. */
export function tracedMap<T extends Data>(entries: Iterable<readonly [Key, Traced<T>]>, keys: Origin = 0): Map<Key, T> {
  const mapping = new Map<Key, T>();
  let origins = keys === 0 ? undefined : startOrigins(mapping, 0, keys);
  for (const [key, entry] of entries) {
    mapping.set(key, untraced(entry));
    if (!origins && isKnown(entry)) origins = startOrigins(mapping, 0, 0);
    if (origins) record(origins, key, entry);
  }
  return mapping;
}

/** One mapping with the entries of all, and their origins. Later ones win. */
export function joinMaps<T extends Data>(...mappings: readonly Map<Key, T>[]): Map<Key, T> {
  const entries: [Key, Traced<T>][] = [];
  let keys = NEUTRAL;
  for (const mapping of mappings) {
    keys = mix(keys, keysOrigin(mapping));
    for (const [key, value] of mapping) entries.push([key, traceEntry(mapping, key, value)]);
  }
  return tracedMap(entries, keys & (WRITTEN | SECRET | KEY_MARKS));
}

/** Adds a mark to all that is in freshly read data, at any depth. */
export function markThroughout(data: Data, added: Origin, seen = new Set<Data>()): void {
  if (!(data instanceof Map || Array.isArray(data)) || seen.has(data)) return;
  seen.add(data);
  const { keys = 0, common = 0, own = [] } = entryOrigins.get(data) ?? {};
  markEntries(data, common | added, keys | added);
  for (const [key, { value, origin }] of own) recordEntry(data, key, new Marked(value, origin | added));
  for (const item of data.values()) markThroughout(item, added, seen);
}

const secretContents = new WeakSet<Buffer>();

/** Marks the bytes of a vault file, once decrypted. */
export function secretContent(bytes: Buffer): Buffer {
  secretContents.add(bytes);
  return bytes;
}

export const contentOrigin = (bytes: Buffer): Origin => (secretContents.has(bytes) ? SECRET : 0);
