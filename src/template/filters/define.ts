import { type Arguments, asDict, bindArguments, type Signature } from '../../values/callable.ts';
import { defined, iterate } from '../../values/python.ts';
import type { Key, Value } from '../../values/value.ts';
import type { CallContext, TemplateFunction } from '../contract.ts';

export type FunctionTable = Readonly<Record<string, TemplateFunction>>;

/** A filter or test whose arguments may be given by position or by name. */
export function define<S extends Signature>(
  signature: S,
  body: (input: Value, args: Arguments<S>, context: CallContext) => Value,
): TemplateFunction {
  return (input, positional, named, context) => body(input, bindArguments(signature, positional, named), context);
}

/** A filter that takes any number of values, the input first, and the arguments of `signature` only by name. */
export function variadic<S extends Signature>(
  signature: S,
  body: (values: Value[], args: Arguments<S>, context: CallContext) => Value,
): TemplateFunction {
  return (input, positional, named, context) =>
    body([input, ...positional], bindArguments(signature, [], named), context);
}

/** A filter or test without arguments. */
export function simple(body: (input: Value) => Value): TemplateFunction {
  return define({}, (input) => body(input));
}

export function acceptingUndefined(body: TemplateFunction): TemplateFunction {
  return Object.assign(body, { acceptsUndefined: true });
}

/** A filter that reads its way through a sequence gives an undefined result if one item is undefined. */
export function definedItems(input: Value): Value[] {
  return iterate(input).map(defined);
}

export function definedEntries(input: Value, what?: string): [Key, Value][] {
  return Array.from(asDict(input, what), ([key, value]) => [key, defined(value)]);
}

/** Functions by every name they go by. Each table comes with the prefixes that its names may have. */
export class Catalogue {
  private byName: Map<string, TemplateFunction> | undefined;

  constructor(private readonly tables: readonly (readonly [prefixes: readonly string[], ...FunctionTable[]])[]) {}

  get all(): ReadonlyMap<string, TemplateFunction> {
    if (this.byName) return this.byName;
    this.byName = new Map();
    for (const [prefixes, ...tables] of this.tables) {
      for (const [name, body] of tables.flatMap((table) => Object.entries(table))) {
        for (const prefix of prefixes) this.byName.set(prefix + name, body);
      }
    }
    return this.byName;
  }
}

export const BUILTIN_PREFIXES = ['', 'ansible.builtin.', 'ansible.legacy.'];

/** One function under several names. */
export function aliases(names: readonly string[], body: TemplateFunction): FunctionTable {
  return Object.fromEntries(names.map((name) => [name, body]));
}
