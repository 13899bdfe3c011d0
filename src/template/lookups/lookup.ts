import { step, wait } from '../../controller/suspension.ts';
import { UserError } from '../../errors.ts';
import { didYouMean } from '../../suggest.ts';
import { parseBoolean } from '../../values/boolean.ts';
import { type Arguments, asText, bindArguments, type Signature, wrongType } from '../../values/callable.ts';
import type { Data } from '../../values/data.ts';
import { parseInteger } from '../../values/numbers.ts';
import { contentOrigin, type Origin, type Traced, tracedList } from '../../values/origin.ts';
import { str } from '../../values/python.ts';
import type { Value } from '../../values/value.ts';
import type { CallContext, FileOptions, NamedArguments } from '../contract.ts';
import type { Rules } from '../rules.ts';
import type { SearchPath } from '../search-path.ts';

/** What built-in lookups may ask beyond what plugins can. */
export interface LookupContext extends CallContext {
  readonly rules: Rules;
  readonly searchPath: SearchPath;
  /** A variable, which may be lazy or undefined inside. */
  read(name: string): Traced | undefined;
  names(): Iterable<string>;
  /** Says that a value with secret parts is put to use, so that what comes of it is masked. */
  expose(value: Traced): void;
  renderLazily(data: Traced<Data>): Traced;
  /** Renders the user's keys that have become values. */
  withKeysRendered(value: Traced): Traced;
  renderItems(data: Traced<Data>): Traced;
  renderFile(path: string, options: FileOptions, asText: boolean): Traced;
}

/** `terms` knows the origins of its items, and so does the result if they are its own. */
export type BuiltinLookup = (terms: Value[], named: NamedArguments, context: LookupContext) => Value[];

/** Declares a lookup together with its options and their defaults. Ansible passes over other options; we also say so. */
export function lookup<S extends Signature>(
  signature: S,
  run: (terms: Value[], options: Arguments<S>, context: LookupContext) => Traced[],
): BuiltinLookup {
  return (terms, named, context) => {
    // As in Ansible, an option that is None has its default.
    const known = new Map([...named].filter(([name, value]) => Object.hasOwn(signature, name) && value !== null));
    for (const name of [...named.keys()].filter((each) => !Object.hasOwn(signature, each))) {
      const hint = didYouMean(name, Object.keys(signature)) ?? '';
      step(() =>
        context.environment.warn(`A lookup was given '${name}', which is not one of its options. ${hint}`.trimEnd()),
      );
    }
    return tracedList(run(terms, bindArguments(signature, [], known), context));
  };
}

/** Reads a term such as `name file=a.ini default=two words`: what it is about, and options over the lookup's own. */
export function splitTerm<Options extends object>(term: string, given: Options): { subject: string; options: Options } {
  const [first = '', ...rest] = term.trim().split(/\s+(?=\w+=)/);
  const isOption = Object.hasOwn(given, /^(\w+)=/.exec(first)?.[1] ?? '');
  const entries = (isOption ? [first, ...rest] : rest).map((word) => {
    const [, name = '', , value = ''] = /^(\w+)=(['"]?)(.*)\2$/s.exec(word) ?? [];
    if (Object.hasOwn(given, name)) return [name, value];
    throw new UserError(`'${name}' is not a valid option`, { hint: didYouMean(name, Object.keys(given)) });
  });
  return { subject: isOption ? '' : first, options: { ...given, ...Object.fromEntries(entries) } };
}

export function readLookupFile(
  name: Value,
  { environment, searchPath }: LookupContext,
): { path: string; bytes: Buffer } {
  const path = searchPath.require('files', asText(name, 'the name of a file'));
  return { path, bytes: wait(({ signal }) => environment.readFile(path, signal), 'read') };
}

export function readLookupText(
  name: Value,
  encoding: Value,
  context: LookupContext,
): { path: string; text: string; origin: Origin } {
  const { path, bytes } = readLookupFile(name, context);
  try {
    const text = new TextDecoder(
      str(encoding)
        .replace(/-sig$/i, '')
        .replace(/^latin-/i, 'latin'),
      { fatal: true },
    ).decode(bytes);
    return { path, text, origin: contentOrigin(bytes) };
  } catch (cause) {
    throw new UserError(`'${name}' cannot be read as ${encoding}`, {
      cause,
      hint: 'Name its encoding with encoding=.',
    });
  }
}

/** Options may come as text, from a term's `key=value` words. */
export function flagOption(value: Value, name: string): boolean {
  const flag = parseBoolean(value);
  if (flag === undefined) throw wrongType(name, 'true or false', value);
  return flag;
}

export function integerOption(value: Value, name: string): number {
  const integer = typeof value === 'string' ? parseInteger(value) : value;
  if (typeof integer !== 'bigint') throw wrongType(name, 'an integer', value);
  return Number(integer);
}

export function listed(value: Value): Value[] {
  return Array.isArray(value) ? value : [value];
}
