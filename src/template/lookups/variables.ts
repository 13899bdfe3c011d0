import { compileRegex } from '../../regex/regex.ts';
import { asText } from '../../values/callable.ts';
import { type Traced, traced, untraced, WRITTEN } from '../../values/origin.ts';
import { defined } from '../../values/python.ts';
import { isMissing, Undefined } from '../../values/value.ts';
import { type BuiltinLookup, lookup } from './lookup.ts';

export const VARIABLE_LOOKUPS: Readonly<Record<string, BuiltinLookup>> = {
  vars: lookup({ default: undefined }, (terms, options, context) =>
    terms.map((term): Traced => {
      const value = context.read(asText(term, 'the name of a variable'));
      if (value !== undefined && !isMissing(value)) return value;
      if (options.default !== undefined) return options.default;
      return defined(untraced(value ?? new Undefined(`No variable named '${term}' was found`)));
    }),
  ),
  varnames: lookup({}, (terms, _, context) =>
    terms.flatMap((term) => {
      const pattern = compileRegex(asText(term, 'each pattern'));
      // A name alone can only lead to its variable, which this lookup is there to find.
      const names = [...context.names()].filter((name) => pattern.search(name));
      return names.map((name) => traced(name, /^\w+$/.test(name) ? WRITTEN : 0));
    }),
  ),
  env: lookup({ default: '' }, (terms, options, context) =>
    terms.map((term) => {
      const [name = ''] = asText(term, 'the name of a variable').trim().split(/\s/);
      context.environment.noteEnvironment?.(name);
      return Object.hasOwn(process.env, name) ? (process.env[name] ?? '') : defined(options.default);
    }),
  ),
};
