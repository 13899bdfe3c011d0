import { type Alias, isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap, type YAMLSeq } from 'yaml';
import { messageOf, type Position } from '../errors.ts';
import { findKey } from '../values/compare.ts';
import {
  authored,
  type Data,
  type DataMap,
  EncryptedText,
  hasTemplateSyntax,
  positionOf,
  rememberPositions,
  TemplateText,
  writtenText,
} from '../values/data.ts';
import { noteKeyTemplate, noteUnsafeKeys } from '../values/key-templates.ts';
import { MAX_ALIASED_VALUES } from '../values/limits.ts';
import { joinMaps, markEntries, recordEntry, setTraced, traced, WRITTEN } from '../values/origin.ts';
import { type Dict, type Key, PyObject } from '../values/value.ts';
import { yamlError } from './yaml-errors.ts';
import { constructScalar, plainScalarType } from './yaml-scalars.ts';

export interface YamlSource {
  readonly text: string;
  /** Whether this is the user's own file: only then are there templates, positions, `!vault` and `!unsafe`. */
  readonly trusted: boolean;
  positionAt(offset: number): Position;
  warn?(message: string, position: Position): void;
}

const STANDARD_TAG = 'tag:yaml.org,2002:';

/** Turns the syntax tree of one document into data. */
export class YamlBuilder {
  /** `size` counts the values that an alias to it stands for. */
  private readonly anchors = new Map<string, { data: Data; size: number; isUnsafe: boolean }>();
  private readonly unsafeKeys = new Set<string>();
  private size = 0;
  private aliasedSize = 0;

  constructor(private readonly source: YamlSource) {}

  build(node: ParsedNode | null, templates = this.source.trusted): Data {
    if (node === null) return null;
    if (isAlias(node)) return this.alias(node, templates);
    const sizeBefore = this.size++;
    const isUnsafe = node.tag === '!unsafe' && this.source.trusted;
    const tag = isUnsafe || node.tag === '!' ? undefined : node.tag?.replace(STANDARD_TAG, '!!');
    let data: Data;
    if (isScalar(node)) data = this.scalar(node, tag, templates && !isUnsafe);
    else if (isMap(node)) data = this.tagged(this.mapping(node, templates && !isUnsafe), tag, node);
    else data = this.tagged(this.list(node, templates && !isUnsafe), tag, node);
    if (node.anchor)
      this.anchors.set(node.anchor, { data, size: this.size - sizeBefore, isUnsafe: isUnsafe || !templates });
    return data;
  }

  private alias(node: Alias.Parsed, templates: boolean): Data {
    const anchor = this.anchors.get(node.source);
    if (!anchor) this.fail(`the alias *${node.source} has no complete &${node.source} before it`, node);
    this.size += anchor.size;
    this.aliasedSize += anchor.size;
    if (this.aliasedSize > MAX_ALIASED_VALUES)
      this.fail(`its aliases stand for over ${MAX_ALIASED_VALUES} values`, node);
    return templates || !this.source.trusted ? anchor.data : withoutTemplates(anchor.data);
  }

  private scalar(node: Scalar.Parsed, tag: string | undefined, templates: boolean): Data {
    const isBlock = node.type === 'BLOCK_LITERAL' || node.type === 'BLOCK_FOLDED';
    const text = isBlock ? this.blockText(node) : node.source;
    if (this.source.trusted && (tag === '!vault' || tag === '!vault-encrypted')) {
      return new EncryptedText(text, this.positionOf(node));
    }
    const type = tag?.replace(/^!!/, '') ?? (node.type === 'PLAIN' || node.tag === '!' ? plainScalarType(text) : 'str');
    if (type === 'str') {
      if (!templates) return text;
      return authored(text, isBlock ? this.blockStart(node) : this.positionOf(node));
    }
    try {
      const value = constructScalar(type, text);
      if (value !== undefined) return value;
    } catch (error) {
      this.fail(`${messageOf(error)}; put quotes around it if it is text`, node);
    }
    return this.fail(`${JSON.stringify(text)} cannot be read as ${tag ?? `a ${type}: put quotes around it`}`, node);
  }

  /** The library ends a block scalar with a newline even where the file ends without one. */
  private blockText(node: Scalar.Parsed): string {
    const { text } = this.source;
    if (node.range[1] < text.length) return node.source;
    const lastLine = text.slice(text.lastIndexOf('\n') + 1);
    const isContent = lastLine.trim() !== '' || (lastLine !== '' && node.source.endsWith(' \n'));
    return isContent ? node.source.replace(/\n$/, '') : node.source;
  }

  /** The text of a block scalar starts on the line after its `|` or `>`. */
  private blockStart(node: Scalar.Parsed): Position {
    const { text, positionAt } = this.source;
    let offset = text.indexOf('\n', node.range[0]) + 1;
    while (text[offset] === ' ') offset++;
    return positionAt(offset);
  }

  private list(node: YAMLSeq.Parsed, templates: boolean): Data[] {
    const items = node.items as ParsedNode[];
    const list = items.map((item) => this.build(item, templates));
    if (this.source.trusted) {
      const positions = new Map<Key, Position>(items.map((item, index) => [index, this.positionOf(item)]));
      rememberPositions(list, this.positionOf(node), positions);
      markEntries(list, templates ? WRITTEN : 0);
      for (const [index, item] of items.entries())
        if (this.isUnsafe(item)) recordEntry(list, index, list[index] ?? null);
    }
    return list;
  }

  private mapping(node: YAMLMap.Parsed, templates: boolean): DataMap {
    const { trusted, warn } = this.source;
    let mapping: DataMap = new Map();
    if (trusted) markEntries(mapping, templates ? WRITTEN : 0);
    const positions = new Map<Key, Position>();
    const merged: DataMap[] = [];
    for (const { key: keyNode, value } of node.items) {
      if (isScalar(keyNode) && keyNode.source === '<<' && keyNode.type === 'PLAIN') {
        merged.push(...this.mergeSources(this.build(value, templates), keyNode));
        continue;
      }
      const key = this.key(keyNode, mapping, templates);
      if (mapping.has(key)) warn?.(`The key '${key}' is set twice; the last value is used.`, this.positionOf(keyNode));
      const data = this.build(value, templates);
      if (mapping.has(key) || this.isUnsafe(value))
        setTraced(mapping, key, traced(data, templates && !this.isUnsafe(value) ? WRITTEN : 0));
      else mapping.set(key, data);
      if (trusted) positions.set(key, this.positionOf(keyNode));
    }
    if (merged.length > 0) mapping = joinMaps(...merged, mapping);
    noteUnsafeKeys(mapping, this.unsafeKeys);
    for (const source of merged.reverse()) {
      for (const key of source.keys()) {
        const position = positionOf(source, key);
        if (position && !positions.has(key)) positions.set(key, position);
      }
    }
    if (trusted) rememberPositions(mapping, this.positionOf(node), positions);
    return mapping;
  }

  private isUnsafe(node: ParsedNode | null): boolean {
    return isAlias(node) ? Boolean(this.anchors.get(node.source)?.isUnsafe) : node?.tag === '!unsafe';
  }

  /** The mappings that a `<<` names, weakest first. */
  private mergeSources(data: Data, node: ParsedNode): DataMap[] {
    const sources = Array.isArray(data) ? data.toReversed() : [data];
    if (sources.every((source) => source instanceof Map)) return sources;
    return this.fail('<< takes a mapping or a list of mappings', node);
  }

  private key(node: ParsedNode, mapping: DataMap, templates: boolean): Key {
    if (isScalar(node) && node.source === '=') return '=';
    if (isScalar(node) && node.source === '' && node.type === 'PLAIN') this.fail('a colon has no key before it', node);
    const key = this.build(node, templates);
    if (key instanceof TemplateText) noteKeyTemplate(mapping, key);
    if (this.source.trusted && typeof key === 'string' && hasTemplateSyntax(key)) this.unsafeKeys.add(key);
    // For Python, 1, 1.0 and true are one key.
    if (key === null || typeof key !== 'object') return findKey(mapping as Dict, key) ?? key;
    if (key instanceof PyObject) return key.toString();
    return writtenText(key) ?? this.fail('a list or mapping stands where a key should be', node);
  }

  private tagged(data: DataMap | Data[], tag: string | undefined, node: ParsedNode): Data {
    if (tag === undefined || tag === (Array.isArray(data) ? '!!seq' : '!!map')) return data;
    if (tag === '!!set' && data instanceof Map) return [...data.keys()];
    if ((tag === '!!omap' || tag === '!!pairs') && Array.isArray(data) && data.every((item) => item instanceof Map)) {
      return data.flatMap((item) => [...item]);
    }
    return this.fail(`the tag ${tag} is not known here`, node);
  }

  private positionOf(node: ParsedNode): Position {
    return this.source.positionAt(node.range[0]);
  }

  private fail(problem: string, node: ParsedNode): never {
    throw yamlError(problem, this.source.text, this.positionOf(node));
  }
}

function withoutTemplates(data: Data): Data {
  if (Array.isArray(data)) return data.map(withoutTemplates);
  if (data instanceof Map) return new Map([...data].map(([key, item]) => [key, withoutTemplates(item)]));
  return writtenText(data) ?? data;
}
