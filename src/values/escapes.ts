import { UserError } from '../errors.ts';

const SINGLE_LETTER: Readonly<Record<string, string>> = {
  '\n': '',
  '\\': '\\',
  "'": "'",
  '"': '"',
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};
const ESCAPE = /\\(?:([0-7]{1,3})|(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|(.))/gs;

/** Reads the inside of a Python string literal. As in Python, an unknown escape such as `\d` keeps its backslash. */
export function decodeEscapes(written: string): string {
  return written.replace(ESCAPE, (whole, octal?: string, hex?: string, letter = '') => {
    if (octal) return String.fromCodePoint(Number.parseInt(octal, 8));
    if (hex) return String.fromCodePoint(Number.parseInt(hex.slice(1), 16));
    if (!'xuUN'.includes(letter)) return SINGLE_LETTER[letter] ?? whole;
    throw new UserError(`The string '${written}' has a '${whole}' escape that cannot be read`, {
      hint: 'Write two backslashes to mean one.',
    });
  });
}
