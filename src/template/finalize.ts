import { UserError } from '../errors.ts';
import { annotations } from '../values/annotations.ts';
import { type Data, type DataMap, EncryptedText, TemplateText } from '../values/data.ts';
import { MAX_NESTING } from '../values/limits.ts';
import {
  keysOrigin,
  type Origin,
  originOf,
  type Traced,
  traced,
  tracedList,
  tracedMap,
  traceEntries,
  traceItems,
  untraced,
} from '../values/origin.ts';
import { type Dict, isMissing, type Key, OMIT, Tuple, Undefined, type Value } from '../values/value.ts';
import { Deferred, LazyDict, VariablesView } from './lazy.ts';
import { Builtin, Range, TemplateObject } from './objects.ts';

/** Under classic rules `omit` is a piece of text. Its random end keeps a host from returning it. */
export const OMIT_TEXT: string = `__omit_place_holder__${Math.random().toString(16).slice(2)}`;

const plainness = annotations<Data[] | DataMap, boolean>();

/** Whether stored data is a finished value as it stands. Remembered, so facts and `groups` are walked once a run. */
export function isPlain(data: Data): data is Value {
  if (data === null || typeof data !== 'object') return data !== OMIT_TEXT;
  if (data instanceof LazyDict) return false;
  if (!(data instanceof Map || Array.isArray(data))) {
    return !(
      data instanceof TemplateText ||
      data instanceof EncryptedText ||
      data instanceof Deferred ||
      data instanceof Undefined ||
      data === OMIT
    );
  }
  let plain = plainness.get(data);
  if (plain === undefined) {
    plain = (data instanceof Map ? [...data.values()] : data).every(isPlain);
    plainness.set(data, plain);
  }
  return plain;
}

export const isKnownPlain = (container: Value[] | Dict): boolean => plainness.get(container) === true;

export interface Finalizing {
  /** The marks that the entries lose. */
  readonly drops?: Origin;
  readonly keepTuples?: boolean;
  readonly keepOmit?: boolean;
  /** Hears that `omit` was left out of a list. */
  readonly onOmittedItem?: () => void;
  /** A range becomes a list; without this it is refused. */
  readonly unrollRanges?: boolean;
  /** For a host's variables as a whole: leave them lazy, or leave out those that are undefined. */
  readonly views?: 'lazy' | 'defined';
}

export function isOmitted(value: Value): boolean {
  return value === OMIT || value === OMIT_TEXT;
}

function finalizeEntry(entry: Traced, how: Finalizing, depth: number): Traced {
  return traced(finalize(entry, how, depth + 1), originOf(entry) & ~(how.drops ?? 0));
}

function finalizeDict(dict: Traced<Dict>, how: Finalizing, depth: number): Dict {
  const isView = untraced(dict) instanceof VariablesView;
  if (isView && how.views === 'lazy') return untraced(dict);
  const entries: [Key, Traced][] = [];
  for (const [key, entry] of traceEntries(dict)) {
    if (isView && how.views === 'defined' && isMissing(untraced(entry))) continue;
    if (how.keepOmit || !isOmitted(untraced(entry))) entries.push([key, finalizeEntry(entry, how, depth)]);
  }
  return tracedMap(entries, keysOrigin(dict));
}

function refuse(object: TemplateObject): never {
  if (object instanceof Builtin) object.toString();
  throw new UserError(`A value of type '${object.typeName}' cannot be the result of a template`, {
    hint: object instanceof Range ? 'Pass it through the list filter.' : undefined,
  });
}

/** Works out everything that is lazy, throws for anything undefined, and leaves out what is `omit`. */
export function finalize(given: Traced, how: Finalizing, depth = 0): Value {
  const value = untraced(given);
  if (value === null || typeof value !== 'object') return value;
  if (depth > MAX_NESTING) throw new UserError(`A value contains itself, or nests more than ${MAX_NESTING} deep`);
  if (value instanceof Map) return plainness.get(value) ? value : finalizeDict(given as Traced<Dict>, how, depth);
  if (Array.isArray(value)) {
    if (plainness.get(value) && !(value instanceof Tuple)) return value;
    const items = traceItems(given as Traced<Value[]>)
      .filter((item) => how.keepOmit || !isOmitted(untraced(item)))
      .map((item) => finalizeEntry(item, how, depth));
    if (items.length < value.length) how.onOmittedItem?.();
    return tracedList(items, how.keepTuples && value instanceof Tuple ? new Tuple() : []);
  }
  if (value instanceof Undefined) return value.raise();
  if (value instanceof Range && how.unrollRanges) return value.items();
  return value instanceof TemplateObject ? refuse(value) : value;
}
