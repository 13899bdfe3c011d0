import { type ErrorDetails, ParseError, type Position, UserError } from '../errors.ts';

/**
 * A Python-like value: `bigint` is int, `number` is float, `null` is None. A string is only ever text:
 * what may be evaluated is a `TemplateText` (see data.ts).
 */
export type Value = null | boolean | bigint | number | string | Value[] | Dict | PyObject;

/** Keeps insertion order and non-string keys. Subclasses may compute their entries on demand. */
export type Dict = Map<Key, Value>;
export type Key = null | boolean | bigint | number | string;

/** Any other value: dates, ranges, macros, namespaces, and the two markers below. */
export abstract class PyObject {
  /** Python's name for the type, as `type_debug` prints it. */
  abstract readonly typeName: string;
  /** Python's `str()`. */
  abstract toString(): string;
  /** Python's `repr()`, where it differs from `str()`. */
  repr?(): string;
  attribute?(name: string): Value | undefined;
  call?(positional: Value[], named: Map<string, Value>): Value;
  /** The items, for objects that can be looped over. */
  items?(): Value[];
  /** Python's `bool()`. Without it, an object is true unless it has `items` and they are none. */
  truthy?(): boolean;
  /** Python's `==`. Without it, an object equals only itself. */
  equals?(other: Value): boolean;
  /** Negative, zero or positive; `undefined` if the two have no order. */
  compareTo?(other: Value): number | undefined;
  /** `this <operator> other`, or `other <operator> this` if `reflected`; `undefined` if that is not supported. */
  operate?(operator: string, other: Value, reflected: boolean): Value | undefined;
  /** What stands for it in JSON. */
  toJson?(): Value;
  /** Python's `format()`. */
  format?(specification: string): string;
}

/** Differs from a list only in how it prints and compares. Array methods on it return lists. */
export class Tuple extends Array<Value> {
  /** Names that the items also go by, as in Python's named tuples. */
  declare fields?: readonly string[];

  static override get [Symbol.species](): ArrayConstructor {
    return Array;
  }
}

export function tuple(items: Iterable<Value>): Tuple {
  const result = new Tuple();
  for (const item of items) result.push(item);
  return result;
}

/** An undefined value was used for more than testing or replacing it. */
export class UndefinedError extends UserError {}

/** Stands where a variable or attribute is missing, until it is replaced, tested or used. */
export class Undefined extends PyObject {
  readonly typeName = 'UndefinedMarker';

  /** `details` is a function because working out a suggestion is only worth it when the error is shown. */
  constructor(
    readonly message: string,
    readonly position?: Position,
    private readonly details?: () => ErrorDetails,
  ) {
    super();
  }

  /** The same, with this position unless it knows a nearer one. */
  at(position: Position | undefined): Undefined {
    return this.position ? this : new Undefined(this.message, position, this.details);
  }

  raise(): never {
    const error = new UndefinedError(this.message, { position: this.position });
    // Most of these are caught, to become an undefined value again, and their hint is never read.
    throw Object.defineProperty(error, 'hint', { get: () => this.details?.().hint });
  }

  toString(): string {
    return this.raise();
  }
}

/** A vaulted value that no password of the run opens was used. */
export class UndecryptableError extends ParseError {}

/** A vaulted value that no password of the run opens. It fails where it is used, and nothing stands in for it. */
export class Undecryptable extends Undefined {
  constructor(
    readonly ciphertext: string,
    private readonly error: UserError,
  ) {
    super(error.message, error.position);
  }

  override at(): Undefined {
    return this;
  }

  override raise(): never {
    throw new UndecryptableError(this.message, this.error);
  }
}

/** For code that does without a value that is undefined. It must not do without a secret, so that fails. */
export function isMissing(value: unknown): boolean {
  return value instanceof Undecryptable ? value.raise() : value instanceof Undefined;
}

class Omit extends PyObject {
  readonly typeName = '_OmitType';

  toString(): string {
    return '<<Omit>>';
  }
}

/** The value of `omit`: the entry that holds it is left out. */
export const OMIT: PyObject = new Omit();

export function isDict(value: unknown): value is Dict {
  return value instanceof Map;
}
