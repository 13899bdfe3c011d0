import { type Position, UserError } from '../errors.ts';
import { type Data, type DataMap, positionOf } from '../values/data.ts';

/** A variable, and the keys and indexes that lead into it. */
export interface VariablePath {
  readonly name: string;
  readonly keys: readonly (string | bigint)[];
}

const PART = /\.([\w-]+)|\[(\d+)\]|\['([^']*)'\]|\["([^"]*)"\]/gy;

/** Reads `a.b[0]['c.d']`. */
export function parseVariablePath(text: string): VariablePath {
  const name = /^[A-Za-z_]\w*/.exec(text)?.[0] ?? '';
  const parts = [...text.slice(name.length).matchAll(PART)];
  if (!name || name + parts.map(([part]) => part).join('') !== text) {
    throw new UserError(`'${text}' is not the name of a variable.`, {
      hint: "Give a name, or a path such as disks[0].size or labels['a.b'].",
    });
  }
  const keys = parts.map(([, word, index, single, double]) => {
    const bare = word ?? index;
    return bare !== undefined && /^\d+$/.test(bare) ? BigInt(bare) : (bare ?? single ?? double ?? '');
  });
  return { name, keys };
}

export function expressionOf({ name, keys }: VariablePath): string {
  return name + keys.map((key) => `[${typeof key === 'string' ? JSON.stringify(key) : key}]`).join('');
}

export interface Found {
  /** Absent if the definition has no such key. A template stands for all that is below it. */
  readonly data: Data | undefined;
  readonly position: Position | undefined;
}

/** Follows a path through one set of definitions, as far as it is written out. */
export function follow(values: DataMap, { name, keys }: VariablePath): Found {
  let data = values.get(name);
  let position = positionOf(values, name);
  for (const key of keys) {
    if (!(data instanceof Map || Array.isArray(data))) break;
    const inner: Data | undefined = data instanceof Map ? data.get(key) : data[Number(key)];
    if (inner !== undefined) position = positionOf(data, data instanceof Map ? key : Number(key)) ?? position;
    data = inner;
  }
  return { data, position };
}
