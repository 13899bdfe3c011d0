import { UserError } from '../../errors.ts';
import { didYouMean } from '../../suggest.ts';
import { parseBoolean } from '../../values/boolean.ts';
import { type Arguments, bindArguments, type Signature, wrongType } from '../../values/callable.ts';
import type { Data } from '../../values/data.ts';
import { parseInteger } from '../../values/numbers.ts';
import type { Value } from '../../values/value.ts';
import type { CallContext, FileOptions, NamedArguments } from '../contract.ts';
import type { Rules } from '../rules.ts';
import type { SearchPath } from '../search-path.ts';

/** What built-in lookups may ask beyond what plugins can. */
export interface LookupContext extends CallContext {
  readonly rules: Rules;
  readonly searchPath: SearchPath;
  /** A variable, which may be lazy or undefined inside. */
  read(name: string): Value | undefined;
  names(): Iterable<string>;
  renderLazily(data: Data): Value;
  renderFile(path: string, options: FileOptions, asText: boolean): Value;
}

export type BuiltinLookup = (terms: Value[], named: NamedArguments, context: LookupContext) => Value[];

/** Declares a lookup together with its options and their defaults. */
export function lookup<S extends Signature>(
  signature: S,
  run: (terms: Value[], options: Arguments<S>, context: LookupContext) => Value[],
): BuiltinLookup {
  return (terms, named, context) => run(terms, bindArguments(signature, [], named), context);
}

/** The options of one term: the lookup's own, overridden by the term's `key=value` words. */
export function withInlineOptions<Options extends object>(options: Options, words: readonly string[]): Options {
  const entries = words.map((word) => {
    const [, key = '', value = ''] = /^([^=]*)=(.*)$/s.exec(word) ?? [];
    if (Object.hasOwn(options, key)) return [key, value];
    throw new UserError(`'${word}' is not one of its options`, { hint: didYouMean(key, Object.keys(options)) });
  });
  return { ...options, ...Object.fromEntries(entries) };
}

/** Options may come as text, from a term's `key=value` words. */
export function flagOption(value: Value, name: string): boolean {
  const flag = parseBoolean(value);
  if (flag === undefined) throw wrongType(name, 'true or false', value);
  return flag;
}

export function integerOption(value: Value, name: string): number {
  const integer = typeof value === 'string' ? parseInteger(value, /^\s*[-+]?0[xob]/i.test(value) ? 0 : 10) : value;
  if (typeof integer !== 'bigint') throw wrongType(name, 'an integer', value);
  return Number(integer);
}

export function listed(value: Value): Value[] {
  return Array.isArray(value) ? value : [value];
}
