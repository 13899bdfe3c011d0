import { WHITESPACE } from '../values/text.ts';

/** `ascii` is Python's flag. `ascii-text` means the same as `unicode` on ASCII text, and compiles much faster. */
export type Alphabet = 'unicode' | 'ascii' | 'ascii-text';

/** Code points from first to last, or the letter of a class such as `\d`. */
export type SetMember = readonly [first: number, last: number] | string;

/** No character above this one has another case. */
const LAST_CASED = 0x1e943;

export function literal(code: number): string {
  const character = String.fromCodePoint(code);
  return /\w/.test(character) ? character : `\\u{${code.toString(16)}}`;
}

export function classContents(letter: string, alphabet: Alphabet): string {
  if (letter === 's') return alphabet === 'ascii' ? '\\t-\\r ' : WHITESPACE;
  if (alphabet !== 'unicode') return `\\${letter}`;
  return letter === 'd' ? '\\p{Nd}' : '\\p{L}\\p{N}_';
}

/** JavaScript for one character of a set. `foldCase` adds the other case, where the `i` flag cannot be used. */
export function characterSet(
  members: readonly SetMember[],
  negated: boolean,
  alphabet: Alphabet,
  foldCase: boolean,
): string {
  let contents = '';
  const complements: string[] = [];
  for (const member of members) {
    if (typeof member !== 'string') {
      contents += member[0] === member[1] ? literal(member[0]) : member.map(literal).join('-');
      if (foldCase) contents += otherCases(member[0], Math.min(member[1], alphabet === 'ascii' ? 0x7f : LAST_CASED));
    } else if (member === member.toLowerCase()) contents += classContents(member, alphabet);
    else complements.push(classContents(member.toLowerCase(), alphabet));
  }
  if (complements.length === 0) return `[${negated ? '^' : ''}${contents}]`;
  if (contents === '' && complements.length === 1) return `[${negated ? '' : '^'}${complements[0]}]`;
  const outside = `(?![${contents}])${complements.map((complement) => `(?=[${complement}])`).join('')}`;
  return negated ? `(?:${outside}[^])` : `(?:(?!${outside})[^])`;
}

function otherCases(first: number, last: number): string {
  let others = '';
  for (let code = first; code <= last; code++) {
    const character = String.fromCodePoint(code);
    for (const other of [character.toLowerCase(), character.toUpperCase()]) {
      if (other !== character && other.length === character.length) others += other;
    }
  }
  return others;
}
