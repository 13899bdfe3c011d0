import { UserError } from '../../errors.ts';
import { asInteger, asSize, asText, REQUIRED } from '../../values/callable.ts';
import { percentFormat } from '../../values/format.ts';
import { lengthOf, repr, str, truthy } from '../../values/python.ts';
import { capitalize, center, replaceText, splitLines, splitText, strip } from '../../values/text.ts';
import { tuple, type Value } from '../../values/value.ts';
import { comment } from './comment.ts';
import { define, type FunctionTable, simple } from './define.ts';
import { prettyPrint } from './pretty-print.ts';
import { wrapLine } from './word-wrap.ts';

function indent(text: string, margin: string, first: boolean, blank: boolean): string {
  return splitLines(`${text}\n`)
    .map((line, index) => ((index === 0 ? first : blank || line !== '') ? margin + line : line))
    .join('\n');
}

function truncate(text: string, length: number, cutsWords: boolean, end: string, leeway: number): string {
  if (length < lengthOf(end)) throw new UserError(`expected length >= ${lengthOf(end)}, got ${length}`);
  if (lengthOf(text) <= length + leeway) return text;
  const kept = [...text].slice(0, length - lengthOf(end)).join('');
  return (cutsWords || !kept.includes(' ') ? kept : kept.slice(0, kept.lastIndexOf(' '))) + end;
}

/** Python's `shlex.quote`. */
function quote(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;
}

function optionalText(value: Value, what: string): string | null {
  return value === null ? null : asText(value, what);
}

export const textFilters: FunctionTable = {
  capitalize: simple((input) => capitalize(str(input))),
  center: define({ width: 80n }, (input, { width }) => center(str(input), asSize(width, 'width'))),
  comment,
  format: (input, positional, named) => {
    if (positional.length > 0 && named.size > 0) throw new UserError('takes positional or named arguments, not both');
    return percentFormat(str(input), named.size > 0 ? named : tuple(positional));
  },
  indent: define({ width: 4n, first: false, blank: false }, (input, { width, first, blank }) => {
    const margin = typeof width === 'string' ? width : ' '.repeat(Math.max(0, asSize(width, 'width')));
    return indent(asText(input), margin, truthy(first), truthy(blank));
  }),
  lower: simple((input) => str(input).toLowerCase()),
  // Since ansible-core 2.19, lists and mappings are of types that Python's pprint does not lay out.
  pprint: define({}, (input, _, { environment }) =>
    environment.classic || typeof input === 'string' ? prettyPrint(input) : repr(input),
  ),
  quote: simple((input) => quote(input === null ? '' : str(input))),
  replace: define({ old: REQUIRED, new: REQUIRED, count: null }, (input, args) =>
    replaceText(str(input), str(args.old), str(args.new), Number(asInteger(args.count ?? -1n, 'count'))),
  ),
  split: define({ sep: null, maxsplit: -1n }, (input, { sep, maxsplit }) =>
    splitText(asText(input), optionalText(sep, 'the separator'), Number(asInteger(maxsplit, 'maxsplit'))),
  ),
  string: simple(str),
  title: simple((input) => str(input).replace(/[^-\s({[<]+/g, capitalize)),
  trim: define({ chars: null }, (input, { chars }) => strip(str(input), optionalText(chars, 'chars'))),
  truncate: define({ length: 255n, killwords: false, end: '...', leeway: null }, (input, args) => {
    const [length, leeway] = [asInteger(args.length, 'length'), asInteger(args.leeway ?? 5n, 'leeway')];
    return truncate(asText(input), Number(length), truthy(args.killwords), asText(args.end, 'end'), Number(leeway));
  }),
  upper: simple((input) => str(input).toUpperCase()),
  wordcount: simple((input) => BigInt(str(input).match(/[\p{L}\p{N}_]+/gu)?.length ?? 0)),
  wordwrap: define({ width: 79n, break_long_words: true, wrapstring: null, break_on_hyphens: true }, (input, args) => {
    const width = Number(asInteger(args.width, 'width'));
    const newline = optionalText(args.wrapstring, 'wrapstring') ?? '\n';
    return splitLines(asText(input))
      .map((line) => wrapLine(line, width, truthy(args.break_long_words), truthy(args.break_on_hyphens)).join(newline))
      .join(newline);
  }),
};
