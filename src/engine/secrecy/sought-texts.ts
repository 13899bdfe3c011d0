import { MIN_LENGTH } from './text-search.ts';
import { isOrdinaryName, isOrdinaryWord, wordsOf } from './words.ts';

// Which texts are looked for in output that has no origin. One that could stand there by chance would hide what is no secret.

/** A word or a small number. */
const isPlainWord = (text: string): boolean => /^(?:\p{Lu}?\p{Ll}{1,11}|\p{Lu}{1,11}|\d{1,7})$/u.test(text);

const PLAIN_NAME = /^(?:(?:\/[a-z._-]+)+\/?|[a-z./_-]+\.[a-z]{2,4}|[a-z-]+\d{1,3})$/;
const MAX_ENCODED_LENGTH = 16_384;

const looksRandom = (word: string): boolean =>
  word.length >= 16 || (word.length >= 5 && /\d/.test(word) && /\p{L}/u.test(word) && !PLAIN_NAME.test(word));

/** Much that is merely computed from a secret, or was near one under `no_log`, is a name or a line of any such file. */
function isDistinctive(line: string, isSource: boolean, standsAlone: boolean): boolean {
  const words = wordsOf(line);
  if (standsAlone ? isOrdinaryWord(line) : words.every(isOrdinaryWord)) return false;
  if (isSource || words.some(looksRandom)) return true;
  return standsAlone && line.length >= 8 && !PLAIN_NAME.test(line) && !isOrdinaryName(line);
}

/** Its base64 by itself, and what stays the same of that at each of the three places where it can start in other text. */
function base64Forms(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const inner = [0, 1, 2].map((skipped) => bytes.subarray(skipped, bytes.length - ((bytes.length - skipped) % 3)));
  return [bytes, ...inner.filter(({ length }) => length >= 6)].map((each) => each.toString('base64'));
}

/** How a secret is likely to come back from a host: quoted for JSON, a shell, Python or a URL, or encoded. */
function formsOf(secret: string): string[] {
  const json = JSON.stringify(secret).slice(1, -1);
  const ascii = json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const quoted = [`'"'"'`, "\\'", "''"].map((quote) => secret.replaceAll("'", quote));
  const url = encodeURIComponent(Buffer.from(secret).toString());
  return [json, ascii, ...quoted, url, Buffer.from(secret).toString('hex'), ...base64Forms(secret)];
}

const PIECE_LENGTH = 8;

/** Every stretch of a word that looks random, forwards and backwards. */
export function piecesOf(word: string): string[] {
  if (!looksRandom(word) || word.length > MAX_ENCODED_LENGTH) return [];
  return [word, [...word].reverse().join('')].flatMap((text) =>
    Array.from({ length: text.length - PIECE_LENGTH + 1 }, (_, at) => text.slice(at, at + PIECE_LENGTH)),
  );
}

/** Each with whether it counts only as a whole word. */
export function textsToSeek(secret: string, isSource: boolean): [text: string, asWord: boolean][] {
  const whole = secret.trim();
  const lines = whole.split('\n').map((line) => line.trim());
  const sought = lines.filter((line) => line.length >= MIN_LENGTH && isDistinctive(line, isSource, lines.length === 1));
  const forms = sought.length > 0 && whole.length <= MAX_ENCODED_LENGTH ? formsOf(whole) : [];
  return [
    ...sought.map((line): [string, boolean] => [line, isPlainWord(line)]),
    ...forms.filter((form) => form !== whole).map((form): [string, boolean] => [form, whole.length < 6]),
  ];
}
