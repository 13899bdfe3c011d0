import { UserError } from '../../errors.ts';
import type { Dialect } from './dialect.ts';
import type { Place } from './tree.ts';

const PUNCTUATION = {
  '(': 'left-paren',
  ')': 'right-paren',
  '[': 'left-bracket',
  ']': 'right-bracket',
  '{': 'left-curly',
  '}': 'right-curly',
  ',': 'comma',
  ':': 'colon',
  '~': 'tilde',
  '|': 'pipe',
} as const;

type Tag = 'block' | 'variable';

/** Nunjucks' token types. A string's value is the text between its quotes, escapes and all. */
export interface Token extends Place {
  readonly type:
    | (typeof PUNCTUATION)[keyof typeof PUNCTUATION]
    | `${Tag}-${'start' | 'end'}`
    | ('data' | 'string' | 'int' | 'float' | 'symbol' | 'operator');
  readonly value: string;
}

export class TemplateSyntaxError extends UserError {
  constructor(
    problem: string,
    readonly place: Place,
    hint?: string,
  ) {
    super(`Syntax error in template: ${problem}`, { hint });
  }
}

const DIGITS = String.raw`\d+(?:_\d+)*`;
const CODE_TOKENS: readonly (readonly [Token['type'], RegExp])[] = [
  ['symbol', /[\p{ID_Start}_]\p{ID_Continue}*/uy],
  ['float', new RegExp(String.raw`(?<!\.)${DIGITS}(?:(?:\.${DIGITS})?e[+-]?${DIGITS}|\.${DIGITS})`, 'iy')],
  ['int', /0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9](?:_?\d)*|0(?:_?0)*/iy],
  ['string', /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"/sy],
  ['operator', /\/\/|\*\*|[=!<>]=|[-+*/%<>=.()[\]{},:~|]/y],
];
const SPACE = /\s*/y;
const RAW_WORD = /\s*raw\s*/y;
const END_RAW_WORD = /([-+]?)\s*endraw\s*/y;
const CLOSERS = new Map([
  ['(', ')'],
  ['[', ']'],
  ['{', '}'],
]);

/** Applies all whitespace control itself, so the parser sees only the text that is to be written. */
class Lexer {
  readonly tokens: Token[] = [];
  private offset = 0;
  private lineStart = 0;
  private readonly nextStart = new Map<string, number>();
  private nextBreak: number;

  constructor(
    private readonly source: string,
    private readonly dialect: Dialect,
    private line: number,
  ) {
    this.nextBreak = source.indexOf('\n');
  }

  readTemplate(): void {
    const { source, dialect } = this;
    const starts = [dialect.variableStart, dialect.blockStart, dialect.commentStart].sort(
      (a, b) => b.length - a.length,
    );
    while (this.offset < source.length) {
      const start = starts.reduce((best, each) => (this.find(each) < this.find(best) ? each : best));
      const at = this.find(start);
      const sign = /^[-+]$/.exec(source.charAt(at + start.length))?.[0] ?? '';
      this.readText(at, sign, at < source.length && start !== dialect.variableStart);
      if (at === source.length) return;
      const opened = this.place();
      this.offset += start.length + sign.length;
      if (start === dialect.commentStart) this.skipComment(opened);
      else if (start === dialect.variableStart) this.readTag('variable', opened);
      else if (!this.readRaw(opened)) this.readTag('block', opened);
    }
  }

  /** A bare expression reads as if it stood between `{{` and `}}`. */
  readExpression(): void {
    this.push('variable-start', '');
    const open: string[] = [];
    while (this.take(SPACE) !== undefined && this.offset < this.source.length) this.readCodeToken(open);
    this.push('variable-end', '');
  }

  /** Where the next such delimiter is, or the end. Remembered, to keep a long template linear. */
  private find(start: string): number {
    let at = this.nextStart.get(start) ?? -1;
    if (at < this.offset) {
      at = this.source.indexOf(start, this.offset);
      if (at < 0) at = this.source.length;
      this.nextStart.set(start, at);
    }
    return at;
  }

  private place(): Place {
    while (this.nextBreak >= 0 && this.nextBreak < this.offset) {
      this.line++;
      this.lineStart = this.nextBreak + 1;
      this.nextBreak = this.source.indexOf('\n', this.lineStart);
    }
    return { lineno: this.line, colno: this.offset - this.lineStart };
  }

  private push(type: Token['type'], value: string, place = this.place()): void {
    this.tokens.push({ type, value, lineno: place.lineno, colno: place.colno });
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.offset;
    const text = pattern.exec(this.source)?.[0];
    this.offset += text?.length ?? 0;
    return text;
  }

  /** Reads the text up to a tag that begins at `end` with the whitespace control `sign`. */
  private readText(end: number, sign: string, beforeBlock: boolean): void {
    let text = this.source.slice(this.offset, end);
    if (sign === '-') text = text.trimEnd();
    else if (sign === '' && beforeBlock && this.dialect.lstripBlocks) {
      const lastLine = text.lastIndexOf('\n') + 1;
      const startsLine = lastLine > 0 || this.offset === 0 || this.source[this.offset - 1] === '\n';
      if (startsLine && text.slice(lastLine).trim() === '') text = text.slice(0, lastLine);
    }
    if (text) this.push('data', text.replaceAll('\n', this.dialect.newlineSequence));
    this.offset = end;
  }

  /** Steps over a closing delimiter and the whitespace it strips, if one is next. */
  private close(delimiter: string, isBlock: boolean): boolean {
    const signs = isBlock ? ['+', '-', ''] : ['-', ''];
    const sign = signs.find((each) => this.source.startsWith(each + delimiter, this.offset));
    if (sign === undefined) return false;
    this.offset += sign.length + delimiter.length;
    if (sign === '-') this.take(SPACE);
    else if (sign === '' && isBlock && this.dialect.trimBlocks && this.source[this.offset] === '\n') this.offset++;
    return true;
  }

  private skipComment(opened: Place): void {
    const { commentEnd } = this.dialect;
    const end = this.source.indexOf(commentEnd, this.offset);
    if (end < 0) throw new TemplateSyntaxError(`a comment is never closed with '${commentEnd}'`, opened);
    this.offset = end > this.offset && /[-+]/.test(this.source.charAt(end - 1)) ? end - 1 : end;
    this.close(commentEnd, true);
  }

  private readRaw(opened: Place): boolean {
    const { blockStart, blockEnd } = this.dialect;
    const before = this.offset;
    if (this.take(RAW_WORD) === undefined || !this.close(blockEnd, false)) {
      this.offset = before;
      return false;
    }
    for (let at = this.offset; ; at++) {
      at = this.source.indexOf(blockStart, at);
      if (at < 0) throw new TemplateSyntaxError("'raw' is never closed with 'endraw'", opened);
      END_RAW_WORD.lastIndex = at + blockStart.length;
      const word = END_RAW_WORD.exec(this.source);
      const after = END_RAW_WORD.lastIndex;
      if (word && ['', '-', '+'].some((sign) => this.source.startsWith(sign + blockEnd, after))) {
        this.readText(at, word[1] ?? '', true);
        this.offset = after;
        return this.close(blockEnd, true);
      }
    }
  }

  private readTag(tag: Tag, opened: Place): void {
    const end = tag === 'block' ? this.dialect.blockEnd : this.dialect.variableEnd;
    const open: string[] = [];
    this.push(`${tag}-start`, '', opened);
    for (;;) {
      this.take(SPACE);
      const place = this.place();
      if (open.length === 0 && this.close(end, tag === 'block')) {
        this.push(`${tag}-end`, '', place);
        return;
      }
      if (this.offset >= this.source.length)
        throw new TemplateSyntaxError(`'${open.at(-1) ?? end}' is missing`, opened);
      this.readCodeToken(open);
    }
  }

  /** `open` holds the closing brackets that are still due. */
  private readCodeToken(open: string[]): void {
    const place = this.place();
    for (const [type, pattern] of CODE_TOKENS) {
      const text = this.take(pattern);
      if (text === undefined) continue;
      if (type === 'operator') this.readOperator(text, place, open);
      else this.push(type, type === 'string' ? text.slice(1, -1) : text, place);
      return;
    }
    const character = String.fromCodePoint(this.source.codePointAt(this.offset) ?? 0);
    const problem = /['"]/.test(character) ? 'a string is never closed' : `unexpected character '${character}'`;
    throw new TemplateSyntaxError(problem, place);
  }

  private readOperator(text: string, place: Place, open: string[]): void {
    const closer = CLOSERS.get(text);
    if (closer) open.push(closer);
    else if (')]}'.includes(text)) {
      const due = open.pop();
      if (due !== text) throw new TemplateSyntaxError(`unexpected '${text}'${due ? `, expected '${due}'` : ''}`, place);
    }
    this.push(text in PUNCTUATION ? PUNCTUATION[text as keyof typeof PUNCTUATION] : 'operator', text, place);
  }
}

const withPlainBreaks = (source: string): string => source.replace(/\r\n?/g, '\n');

export function lexTemplate(source: string, dialect: Dialect, firstLine = 0): Token[] {
  const text = withPlainBreaks(source);
  const dropLast = text.endsWith('\n') && !dialect.keepTrailingNewline;
  const lexer = new Lexer(dropLast ? text.slice(0, -1) : text, dialect, firstLine);
  lexer.readTemplate();
  return lexer.tokens;
}

export function lexExpression(source: string, dialect: Dialect): Token[] {
  const lexer = new Lexer(withPlainBreaks(source), dialect, 0);
  lexer.readExpression();
  return lexer.tokens;
}
