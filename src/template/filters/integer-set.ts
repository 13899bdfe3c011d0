const HASH_MODULUS = 2n ** 61n - 1n;
const FIRST_SIZE = 8;
const LINEAR_PROBES = 9;
const LARGE = 50_000;
const REMOVED = null;

/**
 * A set of integers laid out as CPython's `set` is. Ansible's set filters return items in that order, and a list of
 * ports in another order would rewrite the files it is in.
 */
export class IntegerSet {
  private slots: (bigint | typeof REMOVED | undefined)[] = new Array(FIRST_SIZE).fill(undefined);
  /** Slots that are in use or once were. */
  private filled = 0;
  private size = 0;

  constructor(items: Iterable<bigint> = []) {
    for (const item of items) this.add(item);
  }

  get items(): bigint[] {
    return this.slots.filter((slot) => typeof slot === 'bigint');
  }

  union(other: IntegerSet): IntegerSet {
    return new IntegerSet().merge(this).merge(other);
  }

  intersect(other: IntegerSet): IntegerSet {
    const [smaller, larger] = other.size > this.size ? [this, other] : [other, this];
    return new IntegerSet(smaller.items.filter((item) => larger.has(item)));
  }

  difference(other: IntegerSet): IntegerSet {
    if (this.size >> 2 <= other.size) return new IntegerSet(this.items.filter((item) => !other.has(item)));
    const result = new IntegerSet().merge(this);
    for (const item of other.items) result.remove(item);
    if (result.filled - result.size > (result.slots.length - 1) >> 2) result.grow();
    return result;
  }

  symmetricDifference(other: IntegerSet): IntegerSet {
    const result = new IntegerSet().merge(other);
    for (const item of this.items) if (!result.remove(item)) result.add(item);
    return result;
  }

  private has(item: bigint): boolean {
    return this.slots[this.slotFor(item)] === item;
  }

  private add(item: bigint): void {
    const at = this.slotFor(item);
    const before = this.slots[at];
    if (before === item) return;
    this.slots[at] = item;
    this.size++;
    if (before !== REMOVED && ++this.filled * 5 >= (this.slots.length - 1) * 3) this.grow();
  }

  private remove(item: bigint): boolean {
    if (!this.has(item)) return false;
    this.slots[this.slotFor(item)] = REMOVED;
    this.size--;
    return true;
  }

  private merge(other: IntegerSet): this {
    if (other.size === 0) return this;
    if ((this.filled + other.size) * 5 >= (this.slots.length - 1) * 3) this.resize((this.size + other.size) * 2);
    if (this.filled === 0 && this.slots.length === other.slots.length) {
      [this.slots, this.filled, this.size] = [[...other.slots], other.filled, other.size];
    } else for (const item of other.items) this.add(item);
    return this;
  }

  private grow(): void {
    this.resize(this.size * (this.size > LARGE ? 2 : 4));
  }

  private resize(atLeast: number): void {
    const { items } = this;
    let length = FIRST_SIZE;
    while (length <= atLeast) length *= 2;
    this.slots = new Array(length).fill(undefined);
    for (const item of items) this.slots[this.slotFor(item)] = item;
    this.filled = this.size;
  }

  /** Where the item is, or else where it would go. */
  private slotFor(item: bigint): number {
    const hash = item % HASH_MODULUS;
    const mask = BigInt(this.slots.length - 1);
    let perturbation = BigInt.asUintN(64, hash === -1n ? -2n : hash);
    let reusable: number | undefined;
    for (let start = perturbation & mask; ; start = (start * 5n + 1n + perturbation) & mask) {
      const first = Number(start);
      for (let at = first; at <= first + (first + LINEAR_PROBES <= mask ? LINEAR_PROBES : 0); at++) {
        if (this.slots[at] === item) return at;
        if (this.slots[at] === undefined) return reusable ?? at;
        if (this.slots[at] === REMOVED) reusable = at;
      }
      perturbation >>= 5n;
    }
  }
}
