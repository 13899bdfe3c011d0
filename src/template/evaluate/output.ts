import { UserError } from '../../errors.ts';
import { derived, mix, NEUTRAL, type Origin, originOf, SECRET, type Traced, untraced } from '../../values/origin.ts';
import type { SecretKeeper } from '../contract.ts';
import { MAX_OUTPUT_SIZE } from '../limits.ts';
import type { Rules, Written } from '../rules.ts';
import { maskedPiece } from '../shown-text.ts';
import { wholeOrigin } from '../tracing.ts';

/** Collects what a template writes. A value that stands alone keeps its type, so it is printed only if need be. */
export class Output implements Written {
  count = 0;
  first: Traced = null;
  /** Set once a template has said which one it extends: from there on, only its blocks count. */
  muted = false;
  private printed = '';
  private printedOrigin = NEUTRAL;
  /** The text with its secret pieces masked, once there is one. */
  private masked: string | undefined;

  /** `values`, if given, receives every value that is written. */
  constructor(
    private readonly rules: Rules,
    private readonly secrets: SecretKeeper,
    private readonly values?: Traced[],
  ) {}

  get text(): string {
    return this.count === 1 ? this.rules.print(untraced(this.first)) : this.printed;
  }

  get origin(): Origin {
    return derived(this.count === 1 ? wholeOrigin(this.first) : this.printedOrigin);
  }

  /** What the rules make of all that was written. */
  join(inText: boolean): Traced {
    const result = this.rules.join(this, inText);
    const text = untraced(result);
    if (typeof text !== 'string' || !(originOf(result) & SECRET) || text === untraced(this.first)) return result;
    this.secrets.showAs(text, this.masked ?? this.printMasked(this.first));
    return result;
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
      const [before, added] = [this.text, typeof value === 'string' ? value : this.rules.print(value)];
      const origin = wholeOrigin(piece);
      this.printed = before + added;
      this.printedOrigin = mix(this.origin, origin);
      if (this.printedOrigin & SECRET) {
        this.masked ??= this.count === 1 ? this.printMasked(this.first) : before;
        this.masked += origin & SECRET ? this.printMasked(piece) : added;
      }
    }
    this.count++;
    if (this.printed.length > MAX_OUTPUT_SIZE) {
      throw new UserError(`The template produces more than ${MAX_OUTPUT_SIZE} characters`);
    }
  }

  private printMasked(piece: Traced): string {
    return this.rules.print(maskedPiece(piece, this.secrets));
  }
}
