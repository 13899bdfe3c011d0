import { asChoice, asText, checkSize, wrongType } from '../../values/callable.ts';
import { str } from '../../values/python.ts';
import { strip } from '../../values/text.ts';
import type { Value } from '../../values/value.ts';
import { define } from './define.ts';
import { toInteger } from './numbers.ts';

/** What opens the comment, starts each line, and closes it. */
const STYLES = {
  plain: ['', '# ', ''],
  erlang: ['', '% ', ''],
  c: ['', '// ', ''],
  cblock: ['/*', ' * ', ' */'],
  xml: ['<!--', ' - ', '-->'],
} as const;

const SIGNATURE = {
  style: 'plain',
  beginning: undefined,
  decoration: undefined,
  end: undefined,
  newline: '\n',
  prefix: undefined,
  prefix_count: 1n,
  postfix: undefined,
  postfix_count: 1n,
};

function repeated(line: string, times: Value): string[] {
  const count = toInteger(times);
  if (count === undefined) throw wrongType('a count', 'an integer', times);
  return Array.from({ length: checkSize(Number(count), 'the count') }, () => line);
}

export const comment = define(SIGNATURE, (input, args) => {
  const style = STYLES[asChoice(args.style, Object.keys(STYLES) as (keyof typeof STYLES)[], 'style')];
  const [beginning, decoration, end] = [args.beginning ?? style[0], args.decoration ?? style[1], args.end ?? style[2]];
  const [newline, lineStart] = [str(args.newline), str(decoration)];
  const bare = strip(lineStart, null, 'right');
  const prefix = str(args.prefix ?? bare);
  const lines = asText(input).split(newline);
  return [
    ...(beginning ? [str(beginning)] : []),
    ...(prefix ? repeated(prefix === newline ? '' : prefix, args.prefix_count) : []),
    (lineStart + lines.join(newline + lineStart)).replaceAll(lineStart + newline, () => bare + newline),
    ...repeated(str(args.postfix ?? bare), args.postfix_count),
    ...(end ? [str(end)] : []),
  ].join(newline);
});
