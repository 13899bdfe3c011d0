import { Unfinished } from '../values/suspension.ts';
import { type Key, PyObject, Tuple, tuple, type Value } from '../values/value.ts';

/** A mapping whose entries are worked out when first read. Whatever needs all of them makes it an ordinary one. */
export class LazyDict extends Map<Key, Value> {
  private readonly computed = new Map<Key, Value | undefined>();
  private readonly unfinished = new Unfinished<Key>();
  private complete = false;

  /** `compute` returns `undefined` for a key that is not there. */
  constructor(
    private readonly listKeys: () => Iterable<Key>,
    private readonly compute: (key: Key) => Value | undefined,
    /** Answers `has` without working out the entry. */
    private readonly holds?: (key: Key) => boolean,
  ) {
    super();
  }

  override get(key: Key): Value | undefined {
    if (this.complete) return super.get(key);
    let value = this.computed.get(key);
    if (value === undefined) {
      value = this.unfinished.resume(key, this.compute);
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

  constructor(readonly compute: () => Value) {
    super();
  }

  toString(): string {
    return '<deferred>';
  }
}

/** A real array whose items are worked out when first read. */
export function lazyList<T>(sources: readonly T[], compute: (source: T) => Value): Value[] {
  const list: Value[] = [];
  const unfinished = new Unfinished<number>();
  sources.forEach((source, index) => {
    const set = (value: Value): Value => {
      Object.defineProperty(list, index, { value, writable: true });
      return value;
    };
    const get = (): Value => set(unfinished.resume(index, () => compute(source)));
    Object.defineProperty(list, index, { configurable: true, enumerable: true, get, set });
  });
  return list;
}

/** A copy that may be changed at any depth. Mappings are copied only as far as they are read. */
export function privateCopy(value: Value): Value {
  if (Array.isArray(value)) return mapItems(value, privateCopy);
  if (!(value instanceof Map)) return value;
  const copyEntry = (key: Key): Value | undefined => {
    const entry = value.get(key);
    return entry === undefined ? undefined : privateCopy(entry);
  };
  return new LazyDict(
    () => value.keys(),
    copyEntry,
    (key) => value.has(key),
  );
}

/** Like `map`, but a tuple stays one. */
export function mapItems<T>(list: readonly T[], convert: (item: T) => Value): Value[] {
  const items = list.map((item) => convert(item));
  return list instanceof Tuple ? tuple(items) : items;
}
