import { ParseError, type Position } from '../errors.ts';
import {
  authored,
  type Data,
  type DataMap,
  EncryptedText,
  hasTemplateSyntax,
  rememberPositions,
  TemplateText,
  writtenText,
} from '../values/data.ts';
import { noteKeyTemplate } from '../values/key-templates.ts';
import { MAX_JSON_VALUES, MAX_NESTING } from '../values/limits.ts';
import { markEntries, recordEntry, WRITTEN } from '../values/origin.ts';
import type { Key } from '../values/value.ts';
import { positionFinder } from './lines.ts';

const SPACE = /[ \t\n\r]*/y;
const SIMPLE_TEXT = /"[^"\\\x00-\x1f]*"/y;
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?/y;
const WORD = /true|false|null|NaN|-?Infinity/y;
const WORDS: Readonly<Record<string, Data>> = { true: true, false: false, null: null };

export class TooLarge extends ParseError {
  constructor(position: Position) {
    super(`This JSON is too large: it has over ${MAX_JSON_VALUES} values.`, {
      position,
      hint: 'Split it into smaller files.',
    });
  }
}

/** Reads JSON as Python does. With `positionAt`, the text is the user's own file and may hold templates. */
export class JsonReader {
  private at = 0;
  private values = 0;
  /** Where the last `__ansible_unsafe` value ended. */
  private unsafeEnd = -1;

  constructor(
    private readonly text: string,
    private readonly positionAt?: (offset: number) => Position,
  ) {}

  document(): Data {
    const data = this.value(0);
    this.skipSpace();
    if (this.at < this.text.length) this.fail('Extra data');
    return data;
  }

  private value(depth: number): Data {
    if (depth > MAX_NESTING) this.fail(`More than ${MAX_NESTING} levels of nesting`);
    const start = this.skipSpace();
    if (this.positionAt && ++this.values > MAX_JSON_VALUES) throw new TooLarge(this.positionAt(start));
    const first = this.text[start];
    if (first === '{') return this.mapping(depth);
    if (first === '[') return this.list(depth);
    if (first === '"') return this.positionAt ? authored(this.string(), this.positionAt(start)) : this.string();
    const number = this.take(NUMBER);
    if (number) return /[.eE]/.test(number) ? Number(number) : BigInt(number);
    const word = this.take(WORD) ?? this.fail('Expecting value');
    return word in WORDS ? (WORDS[word] ?? null) : Number(word);
  }

  private list(depth: number): Data {
    const list: Data[] = [];
    this.entries(list, ']', () => list.push(this.value(depth + 1)) - 1);
    return list;
  }

  private mapping(depth: number): Data {
    const start = this.at;
    const mapping: DataMap = new Map();
    this.entries(mapping, '}', () => {
      if (this.text[this.at] !== '"') this.fail('Expecting property name enclosed in double quotes');
      const keyStart = this.at;
      const key = this.string();
      if (this.positionAt && hasTemplateSyntax(key))
        noteKeyTemplate(mapping, new TemplateText(key, this.positionAt(keyStart)));
      if (!this.skip(':')) this.fail("Expecting ':' delimiter");
      mapping.set(key, this.value(depth + 1));
      return key;
    });
    if (!this.positionAt || mapping.size !== 1) return mapping;
    const ciphertext = writtenText(mapping.get('__ansible_vault'));
    if (ciphertext !== undefined) return new EncryptedText(ciphertext, this.positionAt(start));
    const unsafe = writtenText(mapping.get('__ansible_unsafe'));
    if (unsafe !== undefined) this.unsafeEnd = this.at;
    return unsafe ?? mapping;
  }

  private entries(container: DataMap | Data[], closer: string, readEntry: () => Key): void {
    const start = this.at++;
    if (this.positionAt) markEntries(container, WRITTEN);
    if (this.skip(closer)) return;
    const positions = this.positionAt && new Map<Key, Position>();
    do {
      const entryStart = this.skipSpace();
      const key = readEntry();
      if (this.unsafeEnd === this.at)
        recordEntry(container, key, (container instanceof Map ? container.get(key) : container.at(-1)) ?? null);
      if (this.positionAt) positions?.set(key, this.positionAt(entryStart));
    } while (this.skip(','));
    if (!this.skip(closer)) this.fail("Expecting ',' delimiter");
    if (this.positionAt && positions) rememberPositions(container, this.positionAt(start), positions);
  }

  private string(): string {
    const simple = this.take(SIMPLE_TEXT);
    if (simple) return simple.slice(1, -1);
    let end = this.at + 1;
    while (end < this.text.length && this.text[end] !== '"') end += this.text[end] === '\\' ? 2 : 1;
    if (end >= this.text.length) this.fail('Unterminated string starting at');
    try {
      const text: string = JSON.parse(this.text.slice(this.at, end + 1));
      this.at = end + 1;
      return text;
    } catch {
      return this.fail('Invalid escape or control character in the string starting at');
    }
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.text)) return undefined;
    const start = this.at;
    this.at = pattern.lastIndex;
    return this.text.slice(start, this.at);
  }

  private skipSpace(): number {
    if (this.text.charCodeAt(this.at) <= 0x20) this.take(SPACE);
    return this.at;
  }

  private skip(character: string): boolean {
    const found = this.text[this.skipSpace()] === character;
    if (found) this.at++;
    return found;
  }

  private fail(problem: string): never {
    const { line, column } = positionFinder(this.text, '')(this.at);
    throw new ParseError(`${problem}: line ${line} column ${column} (char ${this.at})`);
  }
}
