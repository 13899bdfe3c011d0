import type { Key, Value } from '../values/value.ts';

/** A mapping whose entries are worked out when first read. Whatever needs all of them makes it an ordinary one. */
export class LazyDict extends Map<Key, Value> {
  private readonly computed = new Map<Key, Value | undefined>();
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
      value = this.compute(key);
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
