import { UserError } from '../errors.ts';
import { type Traced, traceEntry, untraced } from '../values/origin.ts';
import { repr } from '../values/python.ts';
import { type Dict, PyObject, Undefined, UndefinedError, type Value } from '../values/value.ts';
import type { NamedArguments } from './contract.ts';
import { MAX_RANGE_SIZE } from './limits.ts';

/** An object that means something only inside the template that made it, and so can never be a result. */
export abstract class TemplateObject extends PyObject {
  /** An attribute that was `found`, with its origin. Without this, it has the object's. */
  traceAttribute?(name: Value, found: Value): Traced;
  /** In place of `call`, for an object that hands its arguments on with their origins. */
  callTraced?(positional: Traced[], named: Map<string, Traced>): Traced;

  toString(): string {
    return `<${this.typeName}>`;
  }
}

export type Call = (positional: Value[], named: NamedArguments) => Value;

/** A global function, or a method together with the value that it was read from. */
export class Builtin extends TemplateObject {
  readonly typeName = 'builtin_function_or_method';

  constructor(
    readonly name: string,
    override readonly call: Call,
  ) {
    super();
  }

  override toString(): string {
    return new Undefined(`'${this.name}' is a method, not a value`, undefined, () => ({
      hint: `Call it as ${this.name}(), or write ['${this.name}'] for the entry of that name.`,
    })).raise();
  }
}

/** A function whose result knows its own origin: a lookup, or a block of a template. */
export class TracedBuiltin extends Builtin {
  constructor(
    name: string,
    override readonly callTraced: (positional: Traced[], named: Map<string, Traced>) => Traced,
  ) {
    super(name, (positional, named) => untraced(callTraced(positional, named)));
  }
}

export class Range extends TemplateObject {
  readonly typeName = 'range';

  constructor(
    private readonly start: bigint,
    private readonly stop: bigint,
    private readonly step: bigint,
  ) {
    super();
    if (step === 0n) throw new UserError('range() step must not be zero');
  }

  override items(): Value[] {
    const { start, stop, step } = this;
    const length = Math.max(0, Number((stop - start + step - (step > 0n ? 1n : -1n)) / step));
    if (length > MAX_RANGE_SIZE) throw new UserError(`${this} has more than ${MAX_RANGE_SIZE} items`);
    return Array.from({ length }, (_, index) => start + BigInt(index) * step);
  }

  override attribute(name: string): Value | undefined {
    return name === 'start' || name === 'stop' || name === 'step' ? this[name] : undefined;
  }

  override toString(): string {
    return `range(${this.start}, ${this.stop}${this.step === 1n ? '' : `, ${this.step}`})`;
  }
}

/** Named values: what `namespace()` makes, and what an imported template offers. */
export class Namespace extends TemplateObject {
  constructor(
    readonly entries: Dict,
    readonly typeName: 'Namespace' | 'TemplateModule' | 'TemplateReference',
  ) {
    super();
  }

  override attribute(name: string): Value | undefined {
    return this.entries.get(name);
  }

  override traceAttribute(name: Value, found: Value): Traced {
    return traceEntry(this.entries, String(name), found);
  }

  override toString(): string {
    return `<${this.typeName} ${repr(this.entries)}>`;
  }
}

/** What `a if b` gives when `b` is false: undefined as a whole value, to `defined` and the classic `default`; else empty text. */
export class Blank extends Undefined {
  override toString(): string {
    return '';
  }

  override at(): Undefined {
    return this;
  }
}

export const BLANK: Blank = new Blank("The condition of an inline 'if' was false, and it has no 'else'");

export function unblank(value: Value): Value {
  return value === BLANK ? '' : value;
}

/** Runs `compute`, turning the use of an undefined value into an undefined result. */
export function orUndefined<T>(compute: () => T): T | Undefined {
  try {
    return compute();
  } catch (error) {
    if (!(error instanceof UndefinedError)) throw error;
    return new Undefined(error.message, error.position, () => ({ hint: error.hint }));
  }
}
