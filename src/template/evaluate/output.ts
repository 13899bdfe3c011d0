import { UserError } from '../../errors.ts';
import type { Value } from '../../values/value.ts';
import { MAX_OUTPUT_SIZE } from '../limits.ts';
import type { Rules, Written } from '../rules.ts';

/** Collects what a template writes. A value that stands alone keeps its type, so it is printed only if need be. */
export class Output implements Written {
  count = 0;
  first: Value = null;
  /** Set once a template has said which one it extends: from there on, only its blocks count. */
  muted = false;
  private printed = '';

  /** `values`, if given, receives every value that is written. */
  constructor(
    private readonly rules: Rules,
    private readonly values?: Value[],
  ) {}

  get text(): string {
    return this.count === 1 ? this.rules.print(this.first) : this.printed;
  }

  writeValue(value: Value): void {
    this.values?.push(value);
    const piece = value ?? this.rules.none;
    if (piece !== undefined) this.write(piece);
  }

  write(piece: Value): void {
    if (this.count === 0) this.first = piece;
    else this.printed = this.text + (typeof piece === 'string' ? piece : this.rules.print(piece));
    this.count++;
    if (this.printed.length > MAX_OUTPUT_SIZE) {
      throw new UserError(`The template produces more than ${MAX_OUTPUT_SIZE} characters`);
    }
  }
}
