import { UserError } from '../../../errors.ts';
import { parseJson } from '../../../formats/json.ts';
import { type Dict, isDict, type Value } from '../../../values/value.ts';

export type SetType = 'raw' | 'string' | 'json' | 'file';

/** One `path=value` of helm's `--set` syntax. A number in the path is an index. */
export interface Assignment {
  readonly path: readonly (string | number)[];
  readonly value: Value;
}

/** helm's own limit. */
const MAX_INDEX = 65_536;

const KEY = /((?:[^\\=,.[]|\\.)+)((?:\[\d+\])*)([.=])/sy;
const SCALAR = /((?:[^\\,]|\\.)*)(?:,|$)/sy;
const LIST = /\{((?:[^\\}]|\\.)*)\}(?:,|$)/sy;
const JSON_TOKEN = /"(?:[^"\\]|\\.)*"|[^"]/sy;

function unescaped(text: string): string {
  return text.replace(/\\(.)/gs, '$1');
}

function typed(text: string): Value {
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  if (/^null$/i.test(text)) return null;
  const whole = /^(0|[1-9]\d*|[-+]\d+)$/.test(text) ? BigInt(text) : undefined;
  return whole !== undefined && BigInt.asIntN(64, whole) === whole ? whole : text;
}

/** Reads the syntax here, so that the values can reach helm on its standard input and not on its command line. */
export function parseAssignments(text: string, type: SetType): Assignment[] {
  const reader = new Reader(text, type);
  const assignments: Assignment[] = [];
  while (!reader.done) assignments.push({ path: reader.path(), value: reader.value() });
  return assignments;
}

class Reader {
  private offset = 0;

  constructor(
    private readonly text: string,
    private readonly type: SetType,
  ) {}

  get done(): boolean {
    return this.offset >= this.text.length;
  }

  path(): (string | number)[] {
    const [, key = '', indexes = '', end] = this.take(KEY);
    const numbers = (indexes.match(/\d+/g) ?? []).map(Number);
    if (numbers.some((index) => index > MAX_INDEX)) throw new UserError(`An index in set_values is over ${MAX_INDEX}.`);
    return [unescaped(key), ...numbers, ...(end === '.' ? this.path() : [])];
  }

  value(): Value {
    if (this.type === 'json') return this.json();
    if (this.text[this.offset] !== '{') return this.scalar();
    const items = new Reader(this.take(LIST)[1] ?? '', this.type);
    const list = [items.scalar()];
    while (!items.done) list.push(items.scalar());
    return list;
  }

  private scalar(): Value {
    const text = unescaped(this.take(SCALAR)[1] ?? '');
    return this.type === 'raw' ? typed(text) : text;
  }

  private json(): Value {
    let source = '';
    for (let depth = 0; !this.done; ) {
      const [token] = this.take(JSON_TOKEN);
      if (token === ',' && depth === 0) break;
      depth += Number(token === '[' || token === '{') - Number(token === ']' || token === '}');
      source += token;
    }
    return source.trim() === '' ? null : parseJson(source);
  }

  private take(pattern: RegExp): RegExpExecArray {
    pattern.lastIndex = this.offset;
    const match = pattern.exec(this.text);
    if (!match) {
      throw new UserError(`An entry of set_values cannot be read from character ${this.offset + 1} on.`, {
        hint: 'Write key=value, and put a backslash before a comma in the value.',
      });
    }
    this.offset = pattern.lastIndex;
    return match;
  }
}

export function assign(values: Dict, { path, value }: Assignment): Dict {
  const place = (current: Value | undefined, [step, ...rest]: Assignment['path']): Value => {
    if (step === undefined) return value;
    if (typeof step === 'string') {
      const dict: Dict = new Map(isDict(current) ? current : []);
      return dict.set(step, place(dict.get(step), rest));
    }
    const list = Array.isArray(current) ? current : [];
    const length = Math.max(list.length, step + 1);
    return Array.from({ length }, (_, index) => (index === step ? place(list[index], rest) : (list[index] ?? null)));
  };
  return place(values, path) as Dict;
}
