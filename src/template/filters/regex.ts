import { UserError } from '../../errors.ts';
import { compileRegex, escapeRegex, type PythonRegex } from '../../regex/regex.ts';
import { asChoice, asInteger, asText, REQUIRED } from '../../values/callable.ts';
import { str, truthy } from '../../values/python.ts';
import type { Value } from '../../values/value.ts';
import type { CallContext } from '../contract.ts';
import { define, type FunctionTable, variadic } from './define.ts';

export function regexOf(
  pattern: Value,
  flags: { ignorecase: Value; multiline: Value },
  { environment }: CallContext,
): PythonRegex {
  const options = { ignoreCase: truthy(flags.ignorecase), multiline: truthy(flags.multiline) };
  return compileRegex(asText(pattern, 'the pattern'), options, environment.cache.patterns);
}

function groupReference(written: Value): number | string {
  const [, name, number] = /^\\(?:g<(\S+)>|(\d+))/.exec(asText(written, 'a group')) ?? [];
  if (name === undefined && number === undefined) {
    throw new UserError(`'${written}' does not name a group`, { hint: 'Write a group as \\1 or \\g<name>.' });
  }
  return name ?? Number(number);
}

export const regexFilters: FunctionTable = {
  regex_escape: define({ re_type: 'python' }, (input, { re_type }) =>
    asChoice(re_type, ['python', 'posix_basic'], 're_type') === 'python'
      ? escapeRegex(str(input))
      : str(input).replace(/[[\].^$*\\]/g, '\\$&'),
  ),
  regex_findall: define({ regex: REQUIRED, multiline: false, ignorecase: false }, (input, args, context) =>
    regexOf(args.regex, args, context).findAll(str(input)),
  ),
  regex_replace: define(
    { pattern: '', replacement: '', ignorecase: false, multiline: false, count: 0n, mandatory_count: 0n },
    (input, args, context) => {
      const [most, wanted] = [asInteger(args.count, 'count'), asInteger(args.mandatory_count, 'mandatory_count')];
      const replacement = asText(args.replacement, 'the replacement');
      const { text, count } = regexOf(args.pattern, args, context).subn(replacement, str(input), Number(most));
      if (wanted && count !== Number(wanted)) {
        throw new UserError(`'${args.pattern}' should match ${wanted} times, but matches ${count} times`);
      }
      return text;
    },
  ),
  regex_search: variadic({ regex: undefined, ignorecase: false, multiline: false }, (values, args, context) => {
    const [input = null, pattern = args.regex ?? null, ...groups] = values;
    const references = groups.map(groupReference);
    const match = regexOf(pattern, args, context).search(str(input));
    if (!match) return null;
    return references.length === 0 ? match.text : references.map((reference) => match.group(reference));
  }),
};
