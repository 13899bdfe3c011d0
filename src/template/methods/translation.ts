import { UserError } from '../../errors.ts';
import { asDict, asText } from '../../values/callable.ts';
import { characterCount } from '../../values/text.ts';
import type { Dict, Key, Value } from '../../values/value.ts';

const HIGHEST_CODE = 0x10ffffn;

function codeOf(character: Key): bigint {
  if (typeof character === 'bigint') return character;
  const text = asText(character, 'each key');
  if (characterCount(text) !== 1) throw new UserError(`'${text}' is not one character`);
  return BigInt(text.codePointAt(0) ?? 0);
}

/** Python's `str.maketrans`. */
export function translationTable(from: Value, to: Value, dropped: string): Dict {
  if (to === null) return new Map([...asDict(from, 'the only argument')].map(([key, item]) => [codeOf(key), item]));
  const [keys = [], items = []] = [from, to].map((text) => [...asText(text, 'each argument')].map(codeOf));
  if (keys.length !== items.length) throw new UserError('the first two arguments must be of equal length');
  const table: Dict = new Map(keys.map((key, index) => [key, items[index] ?? null]));
  for (const character of dropped) table.set(codeOf(character), null);
  return table;
}

export function translate(text: string, table: Dict): string {
  return text.replace(/./gsu, (character) => {
    const entry = table.get(codeOf(character));
    if (entry === undefined) return character;
    const isCode = typeof entry === 'bigint' && entry >= 0n && entry <= HIGHEST_CODE;
    return isCode ? String.fromCodePoint(Number(entry)) : asText(entry ?? '', 'each replacement');
  });
}
