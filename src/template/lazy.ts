import { Unfinished } from '../controller/suspension.ts';
import type { Data } from '../values/data.ts';
import {
  keysOrigin,
  Marked,
  markEntries,
  type Origin,
  recordEntry,
  type Traced,
  tracedList,
  traceEntry,
  traceItems,
  untraced,
} from '../values/origin.ts';
import { type Dict, type Key, PyObject, Tuple, type Value } from '../values/value.ts';

/** A mapping whose entries are worked out when first read. Whatever needs all of them makes it an ordinary one. */
export class LazyDict extends Map<Key, Value> {
  private readonly computed = new Map<Key, Value | undefined>();
  private readonly unfinished = new Unfinished<Key>();
  private complete = false;

  /** `compute` returns `undefined` for a key that is not there. */
  constructor(
    private readonly listKeys: () => Iterable<Key>,
    private readonly compute: (key: Key) => Traced | undefined,
    /** Answers `has` without working out the entry. */
    private readonly holds?: (key: Key) => boolean,
    keys: Origin = 0,
  ) {
    super();
    markEntries(this, 0, keys);
  }

  override get(key: Key): Value | undefined {
    if (this.complete) return super.get(key);
    let value = this.computed.get(key);
    if (value === undefined) {
      const entry = this.unfinished.resume(key, this.compute);
      if (entry instanceof Marked) recordEntry(this, key, entry);
      value = entry instanceof Marked ? entry.value : entry;
      this.computed.set(key, value);
    }
    return value;
  }

  override has(key: Key): boolean {
    if (this.complete) return super.has(key);
    return this.holds ? this.holds(key) : this.get(key) !== undefined;
  }

  override get size(): number {
    return this.complete ? super.size : this.knownKeys().size;
  }

  override keys(): MapIterator<Key> {
    return this.complete ? super.keys() : this.knownKeys().keys();
  }

  override values(): MapIterator<Value> {
    this.computeAll();
    return super.values();
  }

  override entries(): MapIterator<[Key, Value]> {
    this.computeAll();
    return super.entries();
  }

  override [Symbol.iterator](): MapIterator<[Key, Value]> {
    return this.entries();
  }

  override forEach(visit: (value: Value, key: Key, map: Map<Key, Value>) => void): void {
    this.computeAll();
    super.forEach(visit);
  }

  override set(key: Key, value: Value): this {
    this.computeAll();
    return super.set(key, value);
  }

  override delete(key: Key): boolean {
    this.computeAll();
    return super.delete(key);
  }

  override clear(): void {
    this.complete = true;
    super.clear();
  }

  /** Those that have been worked out. */
  knownEntries(): Iterable<[Key, Value]> {
    return this.complete
      ? super.entries()
      : [...this.computed].filter((entry): entry is [Key, Value] => entry[1] !== undefined);
  }

  private knownKeys(): Set<Key> {
    return new Set(this.listKeys());
  }

  private computeAll(): void {
    if (this.complete) return;
    const entries = [...this.listKeys()].map((key) => [key, this.get(key)] as const);
    for (const [key, value] of entries) if (value !== undefined) super.set(key, value);
    this.complete = true;
  }
}

/** All the variables of a host, as `vars` and `hostvars[name]` are. */
export class VariablesView extends LazyDict {}

/** Stands among variables for one that is worked out only when a template reads it, and that may wait. */
export class Deferred extends PyObject {
  readonly typeName = 'Deferred';

  constructor(readonly compute: () => Traced) {
    super();
  }

  toString(): string {
    return '<deferred>';
  }
}

/** The items of each lazy list that have been worked out. */
const knownItems = new WeakMap<Value[], Map<Key, Value>>();

export const isLazyList = (list: Value[]): boolean => knownItems.has(list);

const INDEX = /^(?:0|[1-9]\d*)$/;
const indexOf = (key: string | symbol): number | undefined =>
  typeof key === 'string' && INDEX.test(key) ? Number(key) : undefined;

/** An array whose items are worked out when first read. It is a proxy, so that reading one of many costs only that one. */
export function lazyList<T>(sources: readonly T[], compute: (source: T, index: number) => Traced): Value[] {
  const slots: unknown[] = sources.slice();
  const known = new Map<Key, Value>();
  const unfinished = new Unfinished<number>();
  const settle = (index: number, item: Traced): void => {
    recordEntry(list, index, item);
    known.set(index, untraced(item));
    slots[index] = untraced(item);
  };
  const list = new Proxy(slots as Value[], {
    get(target, key) {
      const index = indexOf(key);
      if (index !== undefined && index < slots.length && !known.has(index))
        settle(
          index,
          unfinished.resume(index, () => compute(slots[index] as T, index)),
        );
      return Reflect.get(target, key);
    },
    set(target, key, item) {
      const index = indexOf(key);
      if (index === undefined) return Reflect.set(target, key, item);
      settle(index, item);
      return true;
    },
  });
  knownItems.set(markEntries(list, 0), known);
  return list;
}

/** The entries of a list or mapping, without those that are lazy and have not been read. */
export function knownEntries(container: Value[] | Dict): Iterable<[Key, Value]> {
  if (container instanceof LazyDict) return container.knownEntries();
  return container instanceof Map ? container : (knownItems.get(container) ?? container.entries());
}

/** A copy that may be changed at any depth. Mappings are copied only as far as they are read. */
export function privateCopy(original: Traced): Traced {
  const value = untraced(original);
  if (Array.isArray(value)) return mapItems(original as Traced<Value[]>, privateCopy);
  if (!(value instanceof Map)) return original;
  const copyEntry = (key: Key): Traced | undefined => {
    const entry = value.get(key);
    return entry === undefined ? undefined : privateCopy(traceEntry(original, key, entry));
  };
  return new LazyDict(
    () => value.keys(),
    copyEntry,
    (key) => value.has(key),
    keysOrigin(original as Traced<Dict>),
  );
}

/** Like `map`, but a tuple stays one, and the items keep their origins. */
export function mapItems<T extends Data>(list: Traced<T[]>, convert: (item: Traced<T>) => Traced): Value[] {
  return tracedList(
    traceItems(list).map((item) => convert(item)),
    untraced(list) instanceof Tuple ? new Tuple() : [],
  );
}
