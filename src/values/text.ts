import { UserError } from '../errors.ts';

/** What Python's `str.isspace` accepts, as the inside of a character class. */
export const WHITESPACE = '\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000';
const SPACE = new RegExp(`[${WHITESPACE}]`);
const WORD = new RegExp(`[^${WHITESPACE}]+`, 'g');
const LINE = /([^\n-\r\x1c-\x1e\x85\u2028\u2029]*)(?:\r\n|.|$)/gs;

/** Python's `strip`, `lstrip` and `rstrip`. Without `characters`, it removes white space. */
export function strip(text: string, characters?: string | null, side: 'both' | 'left' | 'right' = 'both'): string {
  const isSet = typeof characters === 'string';
  const units = isSet ? [...text] : text;
  const goes = (unit = ''): boolean => (isSet ? characters.includes(unit) : SPACE.test(unit));
  let [start, end] = [0, units.length];
  while (side !== 'right' && start < end && goes(units[start])) start++;
  while (side !== 'left' && end > start && goes(units[end - 1])) end--;
  const kept = units.slice(start, end);
  return typeof kept === 'string' ? kept : kept.join('');
}

/** Python's `split`. Without a separator, it splits at runs of white space. A negative `most` is no limit. */
export function splitText(text: string, separator?: string | null, most = -1): string[] {
  if (separator === '') throw new UserError('empty separator');
  if (typeof separator === 'string') {
    const parts = text.split(separator);
    return most < 0 || parts.length <= most ? parts : [...parts.slice(0, most), parts.slice(most).join(separator)];
  }
  const words: string[] = [];
  for (const word of text.matchAll(WORD)) {
    if (words.length === most) return [...words, text.slice(word.index)];
    words.push(word[0]);
  }
  return words;
}

/** Python's `splitlines`. */
export function splitLines(text: string, keepEnds = false): string[] {
  return [...text.matchAll(LINE)].slice(0, -1).map(([whole, line = '']) => (keepEnds ? whole : line));
}

/** Python's `replace`. A negative `most` is no limit. */
export function replaceText(text: string, old: string, replacement: string, most = -1): string {
  const parts = old === '' ? ['', ...text, ''] : text.split(old);
  if (most < 0 || most >= parts.length - 1) return parts.join(replacement);
  return parts.slice(0, most + 1).join(replacement) + old + parts.slice(most + 1).join(old);
}

export function capitalize(text: string): string {
  const [first = ''] = text;
  return first.toUpperCase() + text.slice(first.length).toLowerCase();
}

/** The length that Python gives: characters, not UTF-16 units. */
export function characterCount(text: string): number {
  return /[\ud800-\udbff]/.test(text) ? [...text].length : text.length;
}

export function center(text: string, width: number, fill = ' '): string {
  const margin = Math.max(0, width - characterCount(text));
  const left = (margin >> 1) + (margin & width & 1);
  return fill.repeat(left) + text + fill.repeat(margin - left);
}
