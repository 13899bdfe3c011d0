import { ParseError } from '../errors.ts';

const CLOSERS: Readonly<Record<string, string>> = { '{{': '}}', '{%': '%}', '{#': '#}' };
const ESCAPES: Readonly<Record<string, string>> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
const ESCAPE = /\\(?:U[0-9a-fA-F]{8}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[\\'"abfnrtv])/g;
const PAIR = /^((?:\{\{.*?\}\}|[^\s='"\\])+)=(.*)$/s;

interface Word {
  readonly text: string;
  /** The white space that came before it. */
  readonly gap: string;
}

/** Where the word that starts at `start` ends. Quotes and template tags keep their spaces. */
function endOfWord(text: string, start: number): number {
  let quote: string | undefined;
  const open: string[] = [];
  let at = start;
  for (; at < text.length; at++) {
    const character = text.charAt(at);
    const two = text.slice(at, at + 2);
    const closer = CLOSERS[two];
    if (closer && text.includes(closer, at + 2)) {
      open.push(closer);
      at++;
    } else if (two === open.at(-1)) {
      open.pop();
      at++;
    } else if (open.length > 0) continue;
    else if ((character === '"' || character === "'") && text[at - 1] !== '\\') {
      if (!quote) quote = character;
      else if (quote === character) quote = undefined;
    } else if (!quote && (character === ' ' || character === '\n')) break;
  }
  if (quote) {
    throw new ParseError(`The arguments have a ${quote} that is never closed.`, {
      hint: "Close the quote, or give the arguments as a mapping, such as 'cmd: ...'.",
    });
  }
  return at;
}

function splitIntoWords(text: string): Word[] {
  const words: Word[] = [];
  const gap = /[ \n]*/y;
  for (let at = 0; at < text.length; ) {
    gap.lastIndex = at;
    gap.test(text);
    const end = endOfWord(text, gap.lastIndex);
    words.push({ gap: text.slice(at, gap.lastIndex), text: text.slice(gap.lastIndex, end) });
    at = end;
  }
  return words;
}

/** A backslash that is a word of its own is dropped, and so is the end of its line. */
function withContinuedLines(words: readonly Word[]): Word[] {
  let isContinued = false;
  return words.flatMap((word) => {
    const endsLine = isContinued && word.gap.includes('\n');
    const gap = endsLine ? word.gap.replace(/^ *\n/, '') || ' ' : word.gap;
    isContinued = word.text === '\\' || (isContinued && !endsLine);
    if (word.text !== '\\') return [{ text: word.text, gap }];
    return gap.includes('\n') ? [{ text: '', gap }] : [];
  });
}

export function decodeEscapes(text: string): string {
  return text.replace(ESCAPE, (sequence) =>
    sequence.length > 2
      ? String.fromCodePoint(Math.min(Number.parseInt(sequence.slice(2), 16), 0x10ffff))
      : (ESCAPES[sequence.charAt(1)] ?? sequence.charAt(1)),
  );
}

function unquote(text: string): string {
  return /^(["']).*(?<!\\)\1$/s.test(text) ? text.slice(1, -1) : text;
}

export interface KeyValues {
  readonly pairs: ReadonlyMap<string, string>;
  /** The words that are not pairs, with their spacing. */
  readonly rest: string;
}

/** Reads `a=1 b="two words" other text`. With `isKey`, a pair whose key it rejects is other text. */
export function parseKeyValues(text: string, isKey: (key: string) => boolean = () => true): KeyValues {
  const pairs = new Map<string, string>();
  let rest = '';
  for (const word of withContinuedLines(splitIntoWords(text))) {
    const [, key, value] = PAIR.exec(word.text) ?? [];
    if (key !== undefined && value !== undefined && isKey(key) && !isInsideTag(key)) {
      pairs.set(key, unquote(decodeEscapes(value).trim()));
      if (rest && word.gap.includes('\n')) rest += word.gap.replace(/ $/, '');
    } else rest += (rest || pairs.size === 0 ? word.gap : '') + word.text;
  }
  return { pairs, rest: rest.trim() ? rest : '' };
}

/** `{{ a == b }}` has an equals sign, but is no pair. */
function isInsideTag(key: string): boolean {
  return /\{[{%#]/.test(key.replace(/\{\{.*?\}\}/gs, ''));
}
