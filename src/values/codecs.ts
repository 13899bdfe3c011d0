import { UserError } from '../errors.ts';
import { decodeText, encodeText } from './bytes.ts';

export interface Codec {
  decode(bytes: Buffer): string;
  encode(text: string): Buffer;
}

export const UTF8: Codec = { decode: decodeText, encode: encodeText };

function singleByte(name: string, outside: RegExp): Codec {
  return {
    decode: (bytes) => bytes.toString('latin1'),
    encode(text) {
      const character = outside.exec(text)?.[0];
      if (character) throw new UserError(`The character '${character}' cannot be written in ${name}.`);
      return Buffer.from(text, 'latin1');
    },
  };
}

function withMark(codec: Codec): Codec {
  return {
    decode: (bytes) => codec.decode(bytes).replace(/^\ufeff/, ''),
    encode: (text) => codec.encode(`\ufeff${text}`),
  };
}

const UTF16: Codec = { decode: (bytes) => bytes.toString('utf16le'), encode: (text) => Buffer.from(text, 'utf16le') };
const UTF16_BE: Codec = {
  decode: (bytes) => UTF16.decode(Buffer.from(bytes.subarray(0, bytes.length & ~1)).swap16()),
  encode: (text) => UTF16.encode(text).swap16(),
};
const LATIN1 = singleByte('latin-1', /[^\0-\xff]/u);
const ASCII = singleByte('ascii', /[^\0-\x7f]/u);

const CODECS = new Map<string, Codec>([
  ['utf8', UTF8],
  ['utf8sig', withMark(UTF8)],
  ['utf16', withMark(UTF16)],
  ['utf16le', UTF16],
  ['utf16be', UTF16_BE],
  ['latin1', LATIN1],
  ['latin', LATIN1],
  ['iso88591', LATIN1],
  ['ascii', ASCII],
  ['usascii', ASCII],
]);

/** From Python's names, without their separators, to those of `TextDecoder`. */
const TABLE_NAMES: readonly (readonly [RegExp, string])[] = [
  [/^(?:cp|windows)(125\d|874)$/, 'windows-$1'],
  [/^iso8859([2-8]|1[03-5])$/, 'iso-8859-$1'],
  [/^latin2$/, 'iso-8859-2'],
  [/^latin9$/, 'iso-8859-15'],
  [/^koi8([ru])$/, 'koi8-$1'],
  [/^(?:cp|ibm)866$/, 'ibm866'],
  [/^macroman$/, 'macintosh'],
  [/^(?:shiftjis|sjis|cp932)$/, 'shift_jis'],
  [/^euc(jp|kr)$/, 'euc-$1'],
  [/^(?:gbk|gb2312|cp936)$/, 'gbk'],
  [/^(?:big5|cp950)$/, 'big5'],
];

/** An encoding of one or two bytes to a character. Node only reads these, so the way back is found by reading every code. */
function fromTable(label: string): Codec {
  const decoder = new TextDecoder(label);
  // Unless it streams, Node takes windows-1252 for Latin-1.
  const read = (bytes: Uint8Array): string => decoder.decode(bytes, { stream: true }) + decoder.decode();
  const codes = new Map<string, number[]>();
  const learn = (...code: number[]): boolean => {
    const character = read(Uint8Array.from(code));
    const isOne = character.length === 1 && character !== '\ufffd';
    if (isOne && !codes.has(character)) codes.set(character, code);
    return isOne;
  };
  const bytes = [...Array(256).keys()];
  for (const first of bytes.filter((byte) => !learn(byte))) for (const second of bytes) learn(first, second);
  return {
    decode(given) {
      const text = read(given);
      if (text.includes('\ufffd')) throw new UserError(`The text is not in ${label}.`);
      return text;
    },
    encode(text) {
      const unknown = [...text].find((character) => !codes.has(character));
      if (unknown) throw new UserError(`The character '${unknown}' cannot be written in ${label}.`);
      return Buffer.from([...text].flatMap((character) => codes.get(character) ?? []));
    },
  };
}

/** Reads as Python reads text: any line ending becomes a line feed, which is what an edited file then has. */
export function withLineFeeds(codec: Codec): Codec {
  return { ...codec, decode: (bytes) => codec.decode(bytes).replace(/\r\n?/g, '\n') };
}

export function codecNamed(name: string): Codec {
  const key = name.toLowerCase().replace(/[-_ ]/g, '');
  const table = CODECS.has(key) ? undefined : TABLE_NAMES.find(([pattern]) => pattern.test(key));
  if (table) CODECS.set(key, fromTable(key.replace(...table)));
  const codec = CODECS.get(key);
  if (codec) return codec;
  throw new UserError(`The encoding '${name}' is not supported.`, {
    hint: 'Use utf-8, utf-16, ascii, or a code page such as latin-1, cp1252, koi8-r or shift_jis.',
  });
}
