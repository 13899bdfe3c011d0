import { UserError } from '../../errors.ts';
import { derived, mix, NEUTRAL, type Origin, type Traced, untraced } from '../../values/origin.ts';
import { MAX_OUTPUT_SIZE } from '../limits.ts';
import type { Rules, Written } from '../rules.ts';
import { wholeOrigin } from '../tracing.ts';

/** Collects what a template writes. A value that stands alone keeps its type, so it is printed only if need be. */
export class Output implements Written {
  count = 0;
  first: Traced = null;
  /** Set once a template has said which one it extends: from there on, only its blocks count. */
  muted = false;
  private printed = '';
  private printedOrigin = NEUTRAL;

  /** `values`, if given, receives every value that is written. */
  constructor(
    private readonly rules: Rules,
    private readonly values?: Traced[],
  ) {}

  get text(): string {
    return this.count === 1 ? this.rules.print(untraced(this.first)) : this.printed;
  }

  get origin(): Origin {
    return derived(this.count === 1 ? wholeOrigin(this.first) : this.printedOrigin);
  }

  writeValue(value: Traced): void {
    this.values?.push(value);
    const piece = untraced(value) === null ? this.rules.none : value;
    if (piece !== undefined) this.write(piece);
  }

  write(piece: Traced): void {
    if (this.count === 0) this.first = piece;
    else {
      const value = untraced(piece);
      this.printed = this.text + (typeof value === 'string' ? value : this.rules.print(value));
      this.printedOrigin = mix(this.origin, wholeOrigin(piece));
    }
    this.count++;
    if (this.printed.length > MAX_OUTPUT_SIZE) {
      throw new UserError(`The template produces more than ${MAX_OUTPUT_SIZE} characters`);
    }
  }
}
