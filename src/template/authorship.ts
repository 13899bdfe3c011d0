import { isAuthored } from '../values/data.ts';
import type { Value } from '../values/value.ts';

/** Follows which texts were put together only from what the user wrote, and so may be evaluated. */
export class Authorship {
  private readonly composed = new Set<string>();

  /** Numbers and booleans cannot carry code, wherever they come from. */
  covers(value: Value): boolean {
    if (typeof value === 'string') return value === '' || isAuthored(value) || this.composed.has(value);
    if (Array.isArray(value)) return value.every((item) => this.covers(item));
    return value instanceof Map ? this.covers([...value]) : value === null || typeof value !== 'object';
  }

  note(result: Value, ingredients: Value[]): void {
    if (typeof result === 'string' && this.covers(ingredients)) this.composed.add(result);
  }
}
