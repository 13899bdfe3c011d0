import { createHash, randomBytes } from 'node:crypto';
import { noteAccess, step } from '../controller/suspension.ts';
import { UserError } from '../errors.ts';
import { wrongType } from './callable.ts';
import type { Value } from './value.ts';

const SIZE = 624;
const SHIFT = 397;

/** Python's `random.Random`: MT19937, seeded and drawn from in the same way, so that a seed gives the same results. */
export class PythonRandom {
  private readonly state = new Uint32Array(SIZE);
  private index = SIZE;

  /** Without a seed, it starts from the system's randomness. */
  constructor(seed: Value = null) {
    const key: number[] = [];
    let rest = seedNumber(seed);
    do {
      key.push(Number(rest & 0xffffffffn));
      rest >>= 32n;
    } while (rest > 0n);
    this.initialize(key);
  }

  /** An integer from 0 up to, and not including, a positive `limit`. */
  below(limit: bigint): bigint {
    const bits = limit.toString(2).length;
    for (;;) {
      let drawn = 0n;
      for (let low = 0; low < bits; low += 32)
        drawn |= BigInt(this.next() >>> Math.max(0, low + 32 - bits)) << BigInt(low);
      if (drawn < limit) return drawn;
    }
  }

  choice<T>(items: readonly T[]): T {
    if (items.length === 0) throw new UserError('Cannot choose from an empty sequence');
    return items[Number(this.below(BigInt(items.length)))] as T;
  }

  shuffled<T>(items: readonly T[]): T[] {
    const result = [...items];
    for (let last = result.length - 1; last > 0; last--) {
      const other = Number(this.below(BigInt(last + 1)));
      [result[last], result[other]] = [result[other] as T, result[last] as T];
    }
    return result;
  }

  private word(index: number): number {
    return this.state[index % SIZE] ?? 0;
  }

  private initialize(key: readonly number[]): void {
    const { state } = this;
    const spread = (index: number, factor: number): number =>
      Math.imul(this.word(index - 1) ^ (this.word(index - 1) >>> 30), factor);
    state[0] = 19650218;
    for (let index = 1; index < SIZE; index++) state[index] = spread(index, 1812433253) + index;
    let at = 1;
    const mix = (factor: number, addend: number): void => {
      state[at] = (this.word(at) ^ spread(at, factor)) + addend;
      if (++at === SIZE) [state[0], at] = [this.word(SIZE - 1), 1];
    };
    for (let step = 0; step < Math.max(SIZE, key.length); step++) {
      mix(1664525, (key[step % key.length] ?? 0) + (step % key.length));
    }
    for (let step = 1; step < SIZE; step++) mix(1566083941, -at);
    state[0] = 0x80000000;
  }

  private next(): number {
    if (this.index === SIZE) {
      for (let at = 0; at < SIZE; at++) {
        const joined = (this.word(at) & 0x80000000) | (this.word(at + 1) & 0x7fffffff);
        this.state[at] = this.word(at + SHIFT) ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
      }
      this.index = 0;
    }
    let word = this.word(this.index++);
    word ^= word >>> 11;
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    return (word ^ (word >>> 18)) >>> 0;
  }
}

function seedNumber(seed: Value): bigint {
  if (seed === null) {
    noteAccess('chance');
    return step(() => BigInt(`0x${randomBytes(32).toString('hex')}`));
  }
  if (typeof seed === 'string') {
    return BigInt(`0x${Buffer.from(seed).toString('hex')}${createHash('sha512').update(seed).digest('hex')}`);
  }
  if (typeof seed === 'object' || (typeof seed === 'number' && !Number.isSafeInteger(seed))) {
    throw wrongType('the seed', 'a string or a whole number', seed);
  }
  const whole = BigInt(seed);
  return whole < 0n ? -whole : whole;
}
