import { escapeCharacter } from '../values/python.ts';
import { characterCount } from '../values/text.ts';

/** The quote or block indicator of a scalar; none for a plain one. */
export type ScalarStyle = '' | "'" | '"' | '|' | '>';

const BREAKS = '\\n\\r\\x85\\u2028\\u2029';
const PIECES = new RegExp(`( +)|([${BREAKS}]+)|[^ ${BREAKS}]+`, 'g');
const LINE_BREAK = new RegExp(`[${BREAKS}]`);
const NEVER_PLAIN = new RegExp(`^(?:---|\\.\\.\\.|[ #,[\\]{}&*!|>'"%@\`]|[-?](?: |$))|:(?: |$)| #| $|[${BREAKS}]`);
const SPACE_BEFORE_BREAK = new RegExp(` [${BREAKS}]`);
const SPACE_AFTER_BREAK = new RegExp(`[${BREAKS}] `);
const NOT_ASCII = /[^\n -~]/;
/** libyaml, which Ansible writes with, takes everything past U+FFFD for unprintable. */
const NOT_PRINTABLE = /[^\n -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;
const ESCAPES = new Map(
  [...'\0\x07\b\t\n\v\f\r\x1b"\\\x85\xa0\u2028\u2029'].map((from, at) => [from, '0abtnvfre"\\N_LP'[at]]),
);

export function isMultiline(text: string): boolean {
  return LINE_BREAK.test(text);
}

/** Lays out indicators and scalars, and folds long lines, where libyaml does. */
export class YamlWriter {
  text = '';
  /** The indentation of the node being written; negative outside of any. */
  indent = -1;
  /** Whether the line so far holds only indentation and the indicators that count as such. */
  atIndentation = true;
  /** Whether the last block scalar kept its final blank lines, so that the document needs an end mark. */
  isOpenEnded = false;
  private column = 0;
  private afterSpace = true;

  constructor(
    readonly step: number,
    private readonly width: number,
    private readonly allowUnicode: boolean,
  ) {}

  get isPastWidth(): boolean {
    return this.column > this.width;
  }

  /** An indicator that is set off from what comes before it. */
  indicator(text: string, { opens = false, indents = false } = {}): void {
    const wasAtIndentation = this.atIndentation;
    this.write(this.afterSpace ? text : ` ${text}`);
    this.afterSpace = opens;
    this.atIndentation = wasAtIndentation && indents;
  }

  write(text: string): void {
    this.text += text;
    this.column += characterCount(text);
    this.afterSpace = this.atIndentation = false;
  }

  /** Moves to the indentation, on a new line unless this one is still empty. */
  newLine(): void {
    const indent = Math.max(0, this.indent);
    if (!this.atIndentation || this.column > indent || (this.column === indent && !this.afterSpace)) this.breaks('\n');
    this.write(' '.repeat(indent - this.column));
    this.afterSpace = this.atIndentation = true;
  }

  /** The wanted style if it can hold the text in that place, or else the next that can. */
  styleFor(text: string, wanted: ScalarStyle, inFlow: boolean, isKey: boolean): ScalarStyle {
    if (wanted === '"' || this.needsEscape(text) || SPACE_BEFORE_BREAK.test(text)) return '"';
    if (wanted === '|' || wanted === '>') return text === '' || text.endsWith(' ') || inFlow || isKey ? '"' : wanted;
    if (wanted === '' && !NEVER_PLAIN.test(text) && !(inFlow && /[,?[\]{}:]/.test(text))) return '';
    return SPACE_AFTER_BREAK.test(text) ? '"' : "'";
  }

  scalar(text: string, style: ScalarStyle, mayFold: boolean): void {
    if (style === '|' || style === '>') this.block(text, style);
    else {
      this.indicator(style);
      if (style === '"') this.doubleQuoted(text, mayFold);
      else this.flowing(style ? text.replaceAll("'", "''") : text, mayFold);
      this.write(style);
    }
  }

  private needsEscape(text: string): boolean {
    return (this.allowUnicode ? NOT_PRINTABLE : NOT_ASCII).test(text);
  }

  private breaks(breaks: string): void {
    this.text += breaks;
    this.column = 0;
    this.afterSpace = this.atIndentation = true;
  }

  private flowing(text: string, mayFold: boolean): void {
    for (const { 0: piece, 2: breaks, index } of text.matchAll(PIECES)) {
      if (breaks) {
        this.breaks(breaks.startsWith('\n') ? `\n${breaks}` : breaks);
        this.newLine();
      } else if (mayFold && piece === ' ' && this.isPastWidth && index > 0 && index < text.length - 1) this.newLine();
      else this.write(piece);
    }
  }

  private doubleQuoted(text: string, mayFold: boolean): void {
    for (const { 0: piece, 1: spaces, index } of text.matchAll(PIECES)) {
      if (!spaces) this.write(piece.replace(/[^ !#-[\]-~]/gu, (character) => this.escaped(character)));
      else if (mayFold && this.isPastWidth && index > 0 && index < text.length - 1) {
        this.newLine();
        if (spaces.length > 1) this.write(`\\${spaces.slice(1)}`);
      } else this.write(spaces);
    }
  }

  private escaped(character: string): string {
    if (!this.needsEscape(character) && !isMultiline(character) && !'"\\'.includes(character)) return character;
    const short = ESCAPES.get(character);
    return short ? `\\${short}` : escapeCharacter(character).replace(/(?<=..).+/, (hex) => hex.toUpperCase());
  }

  private block(text: string, style: '|' | '>'): void {
    const endsInBreak = isMultiline(text.slice(-1));
    const keeps = endsInBreak && (text.length === 1 || isMultiline(text.slice(-2, -1)));
    const indentHint = text.startsWith(' ') || isMultiline(text.charAt(0)) ? this.step : '';
    this.indicator(`${style}${indentHint}${keeps ? '+' : ''}${endsInBreak ? '' : '-'}`);
    this.breaks('\n');
    let isIndentedLine = true;
    for (const { 0: piece, 1: spaces, 2: breaks, index } of text.matchAll(PIECES)) {
      if (breaks) {
        const joinsLines = style === '>' && !isIndentedLine && /[^ ]/.test(text.charAt(index + breaks.length));
        this.breaks(joinsLines && breaks.startsWith('\n') ? `\n${breaks}` : breaks);
        continue;
      }
      const startsLine = this.column === 0;
      if (startsLine) {
        this.newLine();
        isIndentedLine = spaces !== undefined;
      }
      if (style === '>' && spaces && (spaces.length > 1 || !startsLine)) {
        this.write(spaces.slice(1));
        if (this.isPastWidth) this.newLine();
        else this.write(' ');
      } else this.write(piece);
    }
    this.isOpenEnded = keeps;
  }
}
