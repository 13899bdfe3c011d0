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
const LATIN1 = singleByte('latin-1', /[^\0-\xff]/u);
const ASCII = singleByte('ascii', /[^\0-\x7f]/u);

const CODECS = new Map<string, Codec>([
  ['utf8', UTF8],
  ['utf8sig', withMark(UTF8)],
  ['utf16', withMark(UTF16)],
  ['utf16le', UTF16],
  ['latin1', LATIN1],
  ['iso88591', LATIN1],
  ['ascii', ASCII],
  ['usascii', ASCII],
]);

/** Reads as Python reads text: any line ending becomes a line feed, which is what an edited file then has. */
export function withLineFeeds(codec: Codec): Codec {
  return { ...codec, decode: (bytes) => codec.decode(bytes).replace(/\r\n?/g, '\n') };
}

export function codecNamed(name: string): Codec {
  const codec = CODECS.get(name.toLowerCase().replace(/[-_ ]/g, ''));
  if (codec) return codec;
  throw new UserError(`The encoding '${name}' is not supported.`, {
    hint: 'Use utf-8, utf-8-sig, utf-16, utf-16-le, latin-1 or ascii.',
  });
}
