import { MAX_NESTING } from './limits.ts';
import { isKey } from './python.ts';
import { type Dict, tuple, type Value } from './value.ts';

const SPACE = /(?:\s|#[^\n]*)*/y;
const TEXT = /([uU]|[rR][bB]?|[bB][rR]?)?('''|"""|'|")/y;
const DIGITS = String.raw`\d(?:_?\d)*`;
const EXPONENT = `[eE][-+]?${DIGITS}`;
const FLOAT = new RegExp(`(?:${DIGITS}\\.(?:${DIGITS})?|\\.${DIGITS})(?:${EXPONENT})?|${DIGITS}${EXPONENT}`, 'y');
const INTEGER = /0[xX](?:_?[\da-fA-F])+|0[oO](?:_?[0-7])+|0[bB](?:_?[01])+|[1-9](?:_?\d)*|0(?:_?0)*/y;
const WORD = /True|False|None/y;
const WORD_OR_JSON_WORD = /True|False|None|true|false|null/y;
const ESCAPE = /\\(?:([0-7]{1,3})|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|(.))/gs;
const SIMPLE_ESCAPES: Readonly<Record<string, string>> = {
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
const LAST_CODE_POINT = 0x10ffff;

/** Python's `ast.literal_eval`; `undefined` for text that is no literal. Bytes are read as text. Sets are not read. */
export function parseLiteral(text: string, { jsonWords = false } = {}): Value | undefined {
  return new LiteralReader(text, jsonWords ? WORD_OR_JSON_WORD : WORD).document();
}

/** Every method returns `undefined` where the text does not fit: that is the usual case, and too common to throw for. */
class LiteralReader {
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly words: RegExp,
  ) {}

  document(): Value | undefined {
    const value = this.sequence('', 0);
    return Array.isArray(value) && value.length === 0 && this.text.replace(/#.*/g, '').trim() === ''
      ? undefined
      : value;
  }

  /** Values up to `closer`, or to the end of the text. Outside square brackets, one value with no comma is itself. */
  private sequence(closer: string, depth: number): Value | undefined {
    const items: Value[] = [];
    let comma = true;
    while (!this.skip(closer)) {
      const item = comma ? this.value(depth) : undefined;
      if (item === undefined) return undefined;
      items.push(item);
      comma = this.skip(',');
    }
    if (closer === ']') return items;
    return comma || items.length > 1 ? tuple(items) : items[0];
  }

  private value(depth: number): Value | undefined {
    if (depth > MAX_NESTING) return undefined;
    if (this.skip('[')) return this.sequence(']', depth + 1);
    if (this.skip('(')) return this.sequence(')', depth + 1);
    if (this.skip('{')) return this.mapping(depth + 1);
    const word = this.take(this.words)?.[0].toLowerCase();
    if (word) return word.startsWith('n') ? null : word === 'true';
    return /['"a-z]/i.test(this.text.charAt(this.at)) ? this.strings() : this.number();
  }

  private mapping(depth: number): Value | undefined {
    const mapping: Dict = new Map();
    let comma = true;
    while (!this.skip('}')) {
      const key = comma ? this.value(depth) : undefined;
      if (key === undefined || !isKey(key) || !this.skip(':')) return undefined;
      const value = this.value(depth);
      if (value === undefined) return undefined;
      mapping.set(key, value);
      comma = this.skip(',');
    }
    return mapping;
  }

  private number(): Value | undefined {
    const negative = this.skip('-');
    if (!negative) this.skip('+');
    const float = this.take(FLOAT)?.[0].replaceAll('_', '');
    if (float) return negative ? -Number(float) : Number(float);
    const integer = this.take(INTEGER)?.[0].replaceAll('_', '');
    return integer && (negative ? -BigInt(integer) : BigInt(integer));
  }

  /** Neighbouring strings are one string. */
  private strings(): string | undefined {
    let joined: string | undefined;
    for (let start = this.take(TEXT); start; start = this.take(TEXT)) {
      const [, prefix = '', quote = ''] = start;
      let end = this.at;
      while (!this.text.startsWith(quote, end)) {
        if (end >= this.text.length || (quote.length === 1 && this.text[end] === '\n')) return undefined;
        end += this.text[end] === '\\' ? 2 : 1;
      }
      const body = this.text.slice(this.at, end);
      const text = /r/i.test(prefix) ? body : withoutEscapes(body);
      if (text === undefined) return undefined;
      joined = (joined ?? '') + text;
      this.at = end + quote.length;
    }
    return joined;
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    this.skipSpace();
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text);
    if (match) this.at = pattern.lastIndex;
    return match;
  }

  /** The empty text stands for the end. */
  private skip(character: string): boolean {
    this.skipSpace();
    const found = this.text.charAt(this.at) === character;
    if (found) this.at += character.length;
    return found;
  }

  private skipSpace(): void {
    SPACE.lastIndex = this.at;
    if (SPACE.test(this.text)) this.at = SPACE.lastIndex;
  }
}

/** Reads the inside of a Python string; `undefined` if an escape is malformed. */
export function withoutEscapes(body: string): string | undefined {
  let valid = true;
  const text = body.replace(ESCAPE, (written, octal, byte, short, long, other) => {
    if (other !== undefined) {
      valid &&= !'xuUN'.includes(other);
      return SIMPLE_ESCAPES[other] ?? written;
    }
    const code = octal ? Number.parseInt(octal, 8) : Number.parseInt(byte ?? short ?? long, 16);
    valid &&= code <= LAST_CODE_POINT;
    return valid ? String.fromCodePoint(code) : '';
  });
  return valid ? text : undefined;
}
