import { UserError } from '../../errors.ts';
import { asChoice, asDict, asInteger, asSize, asText, REQUIRED } from '../../values/callable.ts';
import { braceFormat } from '../../values/format.ts';
import { iterate, str, truthy } from '../../values/python.ts';
import {
  capitalize,
  center,
  characterCount,
  replaceText,
  splitLines,
  splitText,
  strip,
  WHITESPACE,
} from '../../values/text.ts';
import { Tuple, tuple, type Value } from '../../values/value.ts';
import { type Method, type Methods, methodsOf } from './table.ts';
import { translate, translationTable } from './translation.ts';

const method = methodsOf<string>();
const optionalText = (value: Value): string | null => (value === null ? null : asText(value, 'the argument'));
const reversed = (text: string): string => [...text].reverse().join('');

const matching = (pattern: RegExp): Method<string> => method({}, (text) => pattern.test(text));
const stripping = (side: 'both' | 'left' | 'right'): Method<string> =>
  method({ chars: null }, (text, { chars }) => strip(text, optionalText(chars), side));

/** For methods that look for something between `start` and `end`. `part` is `undefined` if those bounds cross. */
function searching(search: (part: string | undefined, sought: Value, offset: number) => Value): Method<string> {
  return method({ sub: REQUIRED, start: null, end: null }, (text, { sub, start, end }) => {
    if (start === null && end === null) return search(text, sub, 0);
    const characters = [...text];
    const absolute = (bound: number): number => (bound < 0 ? Math.max(0, bound + characters.length) : bound);
    const from = absolute(Number(asInteger(start ?? 0n, 'start')));
    const to = Math.min(characters.length, absolute(end === null ? Infinity : Number(asInteger(end, 'end'))));
    return search(from > to ? undefined : characters.slice(from, to).join(''), sub, from);
  });
}

function finding(direction: 'indexOf' | 'lastIndexOf', mustExist: boolean): Method<string> {
  return searching((part, sought, offset) => {
    const wanted = asText(sought, 'the argument');
    const at = part?.[direction](wanted) ?? -1;
    if (part !== undefined && at >= 0) return BigInt(offset + characterCount(part.slice(0, at)));
    if (mustExist) throw new UserError('substring not found');
    return -1n;
  });
}

function edging(test: 'startsWith' | 'endsWith'): Method<string> {
  return searching((part, sought) =>
    (sought instanceof Tuple ? sought : [sought]).some((each) => {
      const wanted = asText(each, 'the argument');
      return part?.[test](wanted);
    }),
  );
}

function partitioning(direction: 'indexOf' | 'lastIndexOf'): Method<string> {
  return method({ sep: REQUIRED }, (text, { sep }) => {
    const separator = asText(sep, 'the separator');
    if (separator === '') throw new UserError('empty separator');
    const at = text[direction](separator);
    if (at < 0) return tuple(direction === 'indexOf' ? [text, '', ''] : ['', '', text]);
    return tuple([text.slice(0, at), separator, text.slice(at + separator.length)]);
  });
}

function padding(pad: (text: string, width: number, fill: string) => string): Method<string> {
  return method({ width: REQUIRED, fillchar: ' ' }, (text, { width, fillchar }) => {
    const fill = asText(fillchar, 'the fill character');
    if (characterCount(fill) !== 1) throw new UserError('the fill character must be exactly one character');
    return pad(text, asSize(width, 'the width'), fill);
  });
}

const filler = (text: string, width: number, fill: string): string =>
  fill.repeat(Math.max(0, width - characterCount(text)));
const title = (text: string): string => text.replace(/\p{Cased}+/gu, capitalize);

function expandTabs(text: string, size: number): string {
  return text.replace(/([^\t\n\r]*)\t/g, (_, before: string) =>
    size > 0 ? before + ' '.repeat(size - (characterCount(before) % size)) : before,
  );
}

/** Text stands for its own bytes, so the usual encodings change nothing. */
const recoding = method({ encoding: 'utf-8', errors: 'strict' }, (text, { encoding }) => {
  asChoice(str(encoding).toLowerCase(), ['utf-8', 'utf8', 'ascii'], 'the encoding');
  return text;
});

export const TEXT_METHODS: Methods<string> = {
  lower: method({}, (text) => text.toLowerCase()),
  upper: method({}, (text) => text.toUpperCase()),
  casefold: method({}, (text) => text.toUpperCase().toLowerCase()),
  capitalize: method({}, capitalize),
  title: method({}, title),
  swapcase: method({}, (text) =>
    text.replace(/\p{Cased}/gu, (one) => (one === one.toLowerCase() ? one.toUpperCase() : one.toLowerCase())),
  ),
  strip: stripping('both'),
  lstrip: stripping('left'),
  rstrip: stripping('right'),
  removeprefix: method({ prefix: REQUIRED }, (text, args) => {
    const prefix = asText(args.prefix, 'the prefix');
    return text.startsWith(prefix) ? text.slice(prefix.length) : text;
  }),
  removesuffix: method({ suffix: REQUIRED }, (text, args) => {
    const suffix = asText(args.suffix, 'the suffix');
    return text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text;
  }),
  split: method({ sep: null, maxsplit: -1n }, (text, { sep, maxsplit }) =>
    splitText(text, optionalText(sep), Number(asInteger(maxsplit, 'maxsplit'))),
  ),
  rsplit: method({ sep: null, maxsplit: -1n }, (text, { sep, maxsplit }) => {
    const separator = optionalText(sep);
    const parts = splitText(reversed(text), separator && reversed(separator), Number(asInteger(maxsplit, 'maxsplit')));
    return parts.map(reversed).reverse();
  }),
  splitlines: method({ keepends: false }, (text, { keepends }) => splitLines(text, truthy(keepends))),
  partition: partitioning('indexOf'),
  rpartition: partitioning('lastIndexOf'),
  join: method({ items: REQUIRED }, (text, { items }) =>
    iterate(items)
      .map((item) => asText(item, 'each item to join'))
      .join(text),
  ),
  replace: method({ old: REQUIRED, new: REQUIRED, count: -1n }, (text, args) =>
    replaceText(text, asText(args.old, 'old'), asText(args.new, 'new'), Number(asInteger(args.count, 'count'))),
  ),
  format: braceFormat,
  format_map: method({ mapping: REQUIRED }, (text, { mapping }) =>
    braceFormat(text, [], new Map([...asDict(mapping)].map(([key, value]) => [str(key), value]))),
  ),
  startswith: edging('startsWith'),
  endswith: edging('endsWith'),
  find: finding('indexOf', false),
  rfind: finding('lastIndexOf', false),
  index: finding('indexOf', true),
  rindex: finding('lastIndexOf', true),
  count: searching((part, sought) => {
    const wanted = asText(sought, 'the argument');
    if (part === undefined) return 0n;
    return BigInt(wanted === '' ? characterCount(part) + 1 : part.split(wanted).length - 1);
  }),
  center: padding(center),
  ljust: padding((text, width, fill) => text + filler(text, width, fill)),
  rjust: padding((text, width, fill) => filler(text, width, fill) + text),
  zfill: method({ width: REQUIRED }, (text, { width }) =>
    text.replace(/^[-+]?/, `$&${filler(text, asSize(width, 'the width'), '0')}`),
  ),
  expandtabs: method({ tabsize: 8n }, (text, { tabsize }) => expandTabs(text, asSize(tabsize, 'tabsize'))),
  maketrans: method({ x: REQUIRED, y: null, z: '' }, (_, { x, y, z }) =>
    translationTable(x, y, asText(z, 'the third argument')),
  ),
  translate: method({ table: REQUIRED }, (text, { table }) => translate(text, asDict(table, 'the table'))),
  encode: recoding,
  decode: recoding,
  isalpha: matching(/^\p{L}+$/u),
  isalnum: matching(/^[\p{L}\p{N}]+$/u),
  isdecimal: matching(/^\p{Nd}+$/u),
  isdigit: matching(/^[\p{Nd}\u00b2\u00b3\u00b9\u2070\u2074-\u2079\u2080-\u2089]+$/u),
  isnumeric: matching(/^\p{N}+$/u),
  isspace: matching(new RegExp(`^[${WHITESPACE}]+$`)),
  isascii: matching(/^\p{ASCII}*$/u),
  isidentifier: matching(/^[\p{XID_Start}_]\p{XID_Continue}*$/u),
  isprintable: matching(/^(?:[^\p{C}\p{Z}]| )*$/u),
  islower: method({}, (text) => /\p{Lowercase}/u.test(text) && !/[\p{Uppercase}\p{Lt}]/u.test(text)),
  isupper: method({}, (text) => /\p{Uppercase}/u.test(text) && !/[\p{Lowercase}\p{Lt}]/u.test(text)),
  istitle: method({}, (text) => /\p{Cased}/u.test(text) && title(text) === text),
};
