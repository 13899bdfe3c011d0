import { UserError } from '../errors.ts';
import { didYouMean } from '../suggest.ts';
import { MAX_GENERATED_SIZE } from './limits.ts';
import { defined, typeName } from './python.ts';
import { type Dict, PyObject, type Value } from './value.ts';

export const REQUIRED = Symbol('required');

/** Parameters in order, each with its default. `undefined` marks one that is optional and has no default. */
export type Signature = Readonly<Record<string, Value | typeof REQUIRED | undefined>>;
export type Arguments<S extends Signature> = {
  [Name in keyof S]: S[Name] extends undefined ? Value | undefined : Value;
};

/** Matches a call's arguments to parameters as Python does, and refuses any that are left over. */
export function bindArguments<S extends Signature>(
  signature: S,
  positional: readonly Value[],
  named: ReadonlyMap<string, Value>,
): Arguments<S> {
  const names = Object.keys(signature);
  if (positional.length > names.length) {
    const allowed = names.length === 0 ? 'no arguments' : `at most these arguments: ${names.join(', ')}`;
    throw new UserError(`takes ${allowed}; got ${positional.length}`);
  }
  for (const name of named.keys()) {
    const index = names.indexOf(name);
    if (index < 0)
      throw new UserError(`got an unexpected keyword argument '${name}'`, { hint: didYouMean(name, names) });
    if (index < positional.length) throw new UserError(`got multiple values for argument '${name}'`);
  }
  const bound: Record<string, Value | undefined> = {};
  for (const [index, name] of names.entries()) {
    const given = index < positional.length ? positional[index] : named.get(name);
    const value = given === undefined ? signature[name] : given;
    if (value === REQUIRED) throw new UserError(`missing required argument '${name}'`);
    bound[name] = value;
  }
  return bound as Arguments<S>;
}

class Method extends PyObject {
  readonly typeName = 'builtin_function_or_method';

  constructor(override readonly call: (positional: Value[], named: Map<string, Value>) => Value) {
    super();
  }

  toString(): string {
    return '<built-in method>';
  }
}

/** A function that templates can call. */
export function method<S extends Signature>(signature: S, body: (args: Arguments<S>) => Value): PyObject {
  return new Method((positional, named) => body(bindArguments(signature, positional, named)));
}

export function wrongType(what: string, wanted: string, value: Value): UserError {
  return new UserError(`${what} must be ${wanted}, not ${typeName(defined(value))}`);
}

export function asText(value: Value, what = 'the value'): string {
  if (typeof value === 'string') return value;
  throw wrongType(what, 'a string', value);
}

export function asInteger(value: Value, what = 'the value'): bigint {
  if (typeof value === 'bigint' || typeof value === 'boolean') return BigInt(value);
  throw wrongType(what, 'an integer', value);
}

/** An integer that says how much to make. */
export function asSize(value: Value, what: string): number {
  return checkSize(Number(asInteger(value, what)), what);
}

export function checkSize(size: number, what: string): number {
  if (size > MAX_GENERATED_SIZE) throw new UserError(`${what} is past the limit of ${MAX_GENERATED_SIZE}`);
  return size;
}

export function asFloat(value: Value, what = 'the value'): number {
  if (typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean') return Number(value);
  throw wrongType(what, 'a number', value);
}

export function asList(value: Value, what = 'the value'): Value[] {
  if (Array.isArray(value)) return value;
  throw wrongType(what, 'a list', value);
}

export function asDict(value: Value, what = 'the value'): Dict {
  if (value instanceof Map) return value;
  throw wrongType(what, 'a dictionary', value);
}

export function asChoice<Choice extends string>(value: Value, choices: readonly Choice[], what: string): Choice {
  const choice = choices.find((candidate) => candidate === defined(value));
  if (choice !== undefined) return choice;
  const hint = typeof value === 'string' ? didYouMean(value, choices) : undefined;
  throw new UserError(`${what} must be one of: ${choices.join(', ')}`, { hint });
}
