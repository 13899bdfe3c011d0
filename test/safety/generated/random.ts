import { createHash } from 'node:crypto';

export type Weighted<T> = readonly (readonly [weight: number, choice: T])[];

/** Choices that depend on the seed alone. */
export class Random {
  private drawn = 0;

  constructor(private readonly seed: string) {}

  fraction(): number {
    return (
      createHash('sha256')
        .update(`${this.seed}/${this.drawn++}`)
        .digest()
        .readUInt32BE() /
      2 ** 32
    );
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  between(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  pick<T>(choices: ArrayLike<T>): T {
    return choices[this.between(0, choices.length - 1)] as T;
  }

  weighted<T>(choices: Weighted<T>): T {
    return this.pick(choices.flatMap(([weight, choice]) => Array<T>(weight).fill(choice)));
  }

  several<T>(least: number, most: number, make: () => T): T[] {
    return Array.from({ length: this.between(least, most) }, make);
  }

  word(length: number): string {
    return Array.from({ length }, () => this.pick('abcdefghilmnoprstuvy')).join('');
  }
}
