import { UserError } from '../errors.ts';
import { visitParts } from '../template/secrecy.ts';
import { asList } from '../values/callable.ts';
import { authored, type Data, EncryptedText, hasTemplateSyntax } from '../values/data.ts';
import {
  originOf,
  TRUSTED,
  type Traced,
  traced,
  tracedList,
  tracedMap,
  traceEntries,
  traceItems,
  untraced,
  WRITTEN,
} from '../values/origin.ts';
import { str, toKey } from '../values/python.ts';
import type { Dict, Value } from '../values/value.ts';
import { fromPython } from './plugins-values.ts';

const TAGS = /\{\{.*?\}\}|\{%.*?%\}/gs;

/** What stays of a tag when a plugin changes its case, its spaces or its quoting. */
const essenceOf = (text: string): string => text.toLowerCase().replace(/\\+[nrt]|[\s'"\\]/g, '');

/** Decides which of the texts that a plugin hands over may be evaluated. What a host returned never is. */
export class TextTrust {
  private readonly written = new Set<string>();
  private readonly data = new Set<string>();
  private readonly dataWithTags = new Set<string>();

  /** `trustsUnmarked` is the rule of ansible-core 2.18 and before. */
  constructor(private readonly trustsUnmarked: boolean) {}

  /** Hears of each value that the plugin is given. */
  noteSent(given: Traced): void {
    this.noteWritten(given);
    if (!this.trustsUnmarked) return;
    visitParts(given, (part) => {
      if (typeof part !== 'string' || this.written.has(part)) return;
      this.data.add(part.trim());
      const essence = part.includes('{') ? essenceOf(part) : '';
      if (essence.match(TAGS)) this.dataWithTags.add(essence);
    });
  }

  /** The text of a marked or bare string from Python, if it may be evaluated. */
  code(wire: Value): string | undefined {
    if (wire instanceof Map) return wire.has('trusted') ? str(wire.get('trusted') ?? '') : undefined;
    if (typeof wire !== 'string') return undefined;
    if (this.written.has(wire)) return wire;
    if (!this.trustsUnmarked || this.data.has(wire.trim())) return undefined;
    const isInData = (piece: string): boolean => [...this.dataWithTags].some((text) => text.includes(essenceOf(piece)));
    if (!wire.match(TAGS)?.some(isInData)) return wire;
    if (isInData(wire)) return undefined;
    throw new UserError('The plugin has made a template of text that a host or a variable gave it.', {
      hint: 'Have it pass the text as a variable.',
    });
  }

  /** Marked data from Python, with templates where they are trusted. */
  toData(wire: Value, remote: (handle: Value) => Dict = () => new Map()): Traced<Data> {
    return convert(wire, remote, (marked, text) => {
      const code = this.code(marked);
      return code === undefined ? text : traced(authored(code), WRITTEN);
    });
  }

  /** Marked data from Python, in which nothing is a template. */
  toValue(wire: Value, remote: (handle: Value) => Dict): Value {
    return untraced(convert(wire, remote, (_, text) => text)) as Value;
  }

  private noteWritten(given: Traced): void {
    const value = untraced(given);
    if (Array.isArray(value)) for (const item of traceItems(given as Traced<Value[]>)) this.noteWritten(item);
    else if (value instanceof Map) for (const [, item] of traceEntries(given as Traced<Dict>)) this.noteWritten(item);
    else if (typeof value === 'string' && originOf(given) & TRUSTED && !hasTemplateSyntax(value))
      this.written.add(value);
  }
}

function convert(
  wire: Value,
  remote: (handle: Value) => Dict,
  ofText: (marked: Value, text: string) => Traced<Data>,
): Traced<Data> {
  const inner = (item: Value): Traced<Data> => convert(item, remote, ofText);
  if (typeof wire === 'string') return ofText(wire, wire);
  if (Array.isArray(wire)) return tracedList(wire.map(inner));
  if (!(wire instanceof Map)) return wire;
  const [[tag, content] = ['', null]] = wire;
  if (tag === 'trusted' || tag === 'unsafe') return ofText(wire, str(content));
  if (tag === 'remote') return remote(content);
  if (tag === 'vault') return new EncryptedText(str(content));
  if (tag !== 'dict') return fromPython(wire);
  const pairs = asList(content).map((pair) => asList(pair));
  return tracedMap(pairs.map(([key = null, item = null]) => [toKey(fromPython(key)), inner(item)]));
}
