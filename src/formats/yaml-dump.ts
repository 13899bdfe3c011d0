import { UserError } from '../errors.ts';
import { compare, isNumeric } from '../values/compare.ts';
import { DateTime } from '../values/datetime.ts';
import { MAX_NESTING } from '../values/limits.ts';
import { defined, repr, typeName } from '../values/python.ts';
import { type Dict, type Key, PyObject, type Value } from '../values/value.ts';
import { plainScalarType } from './yaml-scalars.ts';
import { isMultiline, type ScalarStyle, YamlWriter } from './yaml-writer.ts';

export interface YamlOptions {
  /** Default: 2. */
  readonly indent?: number;
  /** Where lines are folded; negative for nowhere. Default: 80. */
  readonly width?: number;
  /** `null` is flow style for the lists and mappings that hold only scalars. Default: false. */
  readonly flowStyle?: boolean | null;
  readonly scalarStyle?: ScalarStyle;
  /** Default: true. */
  readonly sortKeys?: boolean;
  /** Default: true. */
  readonly allowUnicode?: boolean;
  readonly explicitStart?: boolean;
  readonly explicitEnd?: boolean;
  /** The objects that get an anchor and aliases if they occur twice. Default: none. */
  readonly aliases?: ReadonlySet<Value>;
  /** By key: a mapping of that key to a text is written as the text, under this tag. */
  readonly tags?: ReadonlyMap<Value, string>;
}

/** In bytes. A longer key is written after a `?`. */
const MAX_SIMPLE_KEY = 128;

/** PyYAML's `dump`, byte for byte as it writes through libyaml. */
export function dumpYaml(value: Value, options: YamlOptions = {}): string {
  return new YamlDumper(options).document(value);
}

class YamlDumper {
  private readonly out: YamlWriter;
  /** Each list and mapping is read once, because a lazy one may give new objects each time. */
  private readonly children = new Map<Value, Value[]>();
  private readonly anchors = new Map<Value, string>();
  private readonly written = new Set<Value>();
  private flowDepth = 0;

  constructor(private readonly options: YamlOptions) {
    const { indent = 2, width = 80, allowUnicode = true } = options;
    const step = indent >= 2 && indent <= 9 ? indent : 2;
    this.out = new YamlWriter(step, width < 0 ? Infinity : width > step * 2 ? width : 80, allowUnicode);
  }

  document(root: Value): string {
    const { out, options } = this;
    this.survey(root, 0);
    if (options.explicitStart) out.indicator('---');
    this.node(root);
    out.newLine();
    return out.text + (options.explicitEnd || out.isOpenEnded ? '...\n' : '');
  }

  /** Finds the objects that occur twice, and lists each one's items, or its keys and values in turn. */
  private survey(value: Value, depth: number): void {
    if (value === null || typeof value !== 'object') return;
    if (depth > MAX_NESTING) throw new UserError(`a value nests deeper than ${MAX_NESTING} levels`);
    if (this.children.has(value) && this.options.aliases?.has(value)) {
      if (!this.anchors.has(value)) this.anchors.set(value, `id${String(this.anchors.size + 1).padStart(3, '0')}`);
      return;
    }
    const children = this.children.get(value) ?? this.childrenOf(value);
    this.children.set(value, children);
    for (const child of children) this.survey(child, depth + 1);
  }

  private childrenOf(value: Value[] | Dict | PyObject): Value[] {
    if (Array.isArray(value)) return value;
    if (value instanceof DateTime) return [];
    if (value instanceof PyObject) {
      if (value.items) return value.items();
      throw new UserError(`a value of type '${typeName(defined(value))}' cannot be written as YAML`);
    }
    const entries = [...value];
    const areAll = (test: (key: Key) => boolean): boolean => entries.every(([key]) => test(key));
    const canSort = areAll((key) => typeof key === 'string') || areAll(isNumeric);
    if (canSort && this.options.sortKeys !== false) entries.sort(([a], [b]) => compare(a, b));
    return entries.flat();
  }

  private node(value: Value, place?: 'key' | 'value'): void {
    const { out } = this;
    const anchor = this.anchors.get(value);
    if (anchor) {
      const isRepeat = this.written.has(value);
      this.written.add(value);
      out.indicator(`${isRepeat ? '*' : '&'}${anchor}`);
      if (isRepeat) return;
    }
    const outer = out.indent;
    const children = this.children.get(value) ?? [];
    const [key = null, text] = value instanceof Map && value.size === 1 ? children : [];
    const tag = this.options.tags?.get(key);
    if (tag && typeof text === 'string') {
      out.indent = Math.max(0, outer) + out.step;
      out.indicator(tag);
      out.scalar(text, out.styleFor(text, isMultiline(text) ? '|' : "'", this.flowDepth > 0, false), true);
    } else if (isScalar(value) || this.usesFlow(children)) {
      out.indent = Math.max(0, outer) + out.step;
      if (isScalar(value)) this.scalar(value, place === 'key');
      else this.flow(children, value instanceof Map);
    } else {
      const isIndentless = !(value instanceof Map) && place === 'value' && !out.atIndentation;
      out.indent = outer < 0 ? 0 : outer + (isIndentless ? 0 : out.step);
      this.block(children, value instanceof Map);
    }
    out.indent = outer;
  }

  private usesFlow(children: Value[]): boolean {
    const { flowStyle = false, scalarStyle } = this.options;
    return this.flowDepth > 0 || children.length === 0 || (flowStyle ?? (!scalarStyle && children.every(isScalar)));
  }

  private scalar(value: Key | DateTime, isKey: boolean): void {
    const text = scalarText(value);
    const looksTyped = typeof value === 'string' && plainScalarType(text) !== 'str';
    const wanted = this.options.scalarStyle || (looksTyped ? "'" : '');
    const style = this.out.styleFor(text, wanted, this.flowDepth > 0, isKey);
    if (style !== '' && typeof value !== 'string') this.out.indicator('!');
    this.out.scalar(text, style, !isKey);
  }

  private flow(children: Value[], isMapping: boolean): void {
    const { out } = this;
    out.indicator(isMapping ? '{' : '[', { opens: true });
    this.flowDepth++;
    for (let at = 0; at < children.length; at += isMapping ? 2 : 1) {
      if (at > 0) out.write(',');
      if (out.isPastWidth) out.newLine();
      if (isMapping) this.entry(children[at] as Key, children[at + 1] ?? null);
      else this.node(children[at] ?? null);
    }
    this.flowDepth--;
    out.write(isMapping ? '}' : ']');
  }

  private block(children: Value[], isMapping: boolean): void {
    for (let at = 0; at < children.length; at += isMapping ? 2 : 1) {
      this.out.newLine();
      if (isMapping) this.entry(children[at] as Key, children[at + 1] ?? null);
      else {
        this.out.indicator('-', { indents: true });
        this.node(children[at] ?? null);
      }
    }
  }

  private entry(key: Key, value: Value): void {
    const { out } = this;
    const text = scalarText(key);
    if (!isMultiline(text) && Buffer.byteLength(text) <= MAX_SIMPLE_KEY) {
      this.node(key, 'key');
      out.write(':');
    } else {
      const indents = this.flowDepth === 0;
      out.indicator('?', { indents });
      this.node(key);
      if (indents || out.isPastWidth) out.newLine();
      out.indicator(':', { indents });
    }
    this.node(value, 'value');
  }
}

function isScalar(value: Value): value is Key | DateTime {
  return value === null || typeof value !== 'object' || value instanceof DateTime;
}

function scalarText(value: Key | DateTime): string {
  if (typeof value !== 'number') return String(value);
  return repr(value)
    .replace(/inf|nan/, '.$&')
    .replace(/^(-?\d+)e/, '$1.0e');
}
