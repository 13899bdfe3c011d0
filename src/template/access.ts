import { type Position, UserError } from '../errors.ts';
import { didYouMean } from '../suggest.ts';
import { entryOf, findKey } from '../values/compare.ts';
import { derived, Marked, originOf, type Traced, traced, traceEntry, untraced } from '../values/origin.ts';
import { defined, isKey, repr, typeName } from '../values/python.ts';
import { PyObject, Tuple, tuple, Undefined, type Value } from '../values/value.ts';
import { findMethod } from './methods/index.ts';
import { Builtin, Namespace, TemplateObject } from './objects.ts';

// Only entries, items and the methods in our own tables can be reached. No name is ever looked up on a JavaScript object.

function attributeOf(target: Value, name: string): Value | undefined {
  if (target instanceof Tuple && target.fields?.includes(name)) return target[target.fields.indexOf(name)];
  return target instanceof PyObject ? target.attribute?.(name) : findMethod(target, name);
}

/** Text is indexed by character, which JavaScript does only where there are no surrogate pairs. */
export function charactersOf(text: string): string | string[] {
  return /[\ud800-\udbff]/.test(text) ? [...text] : text;
}

function sequenceOf(target: Value): string | readonly Value[] | undefined {
  if (typeof target === 'string') return charactersOf(target);
  if (target instanceof PyObject) return target.items?.();
  return Array.isArray(target) ? target : undefined;
}

function itemOf(target: Value, key: Value): Value | undefined {
  if (target instanceof Map) return isKey(key) ? entryOf(target, key) : undefined;
  return typeof key === 'bigint' || typeof key === 'boolean' ? sequenceOf(target)?.at(Number(key)) : undefined;
}

function missing(target: Value, key: Value, position: Position | undefined): Undefined {
  const what = typeof key === 'string' ? 'attribute' : 'element';
  return new Undefined(`object of type '${typeName(target)}' has no ${what} ${repr(key)}`, position, () => {
    const keys = target instanceof Map ? [...target.keys()].filter((each) => typeof each === 'string') : [];
    return { hint: typeof key === 'string' ? didYouMean(key, keys) : undefined };
  });
}

/** `target.name`: a method if there is one, else an entry. */
export function getAttribute(target: Value, name: string, position?: Position): Value {
  if (target instanceof Undefined) return target;
  const attribute = attributeOf(target, name);
  const found = attribute === undefined && target instanceof Map ? target.get(name) : attribute;
  return found === undefined ? missing(target, name, position) : found;
}

/** `target[key]`: an entry or item if there is one, else a method. */
export function getItem(target: Value, key: Value, position?: Position): Value {
  if (target instanceof Undefined) return target;
  // Python raises when it hashes an undefined key, but only finds no item under an undefined index.
  if (key instanceof Undefined) return target instanceof Map ? key.raise() : key;
  const item = itemOf(target, key);
  const found = item === undefined && typeof key === 'string' ? attributeOf(target, key) : item;
  return found === undefined ? missing(target, key, position) : found;
}

/** A method, which remembers what it was read from for the origin of its result. */
export class BoundMethod extends Marked {
  constructor(
    method: Builtin,
    readonly owner: Traced,
  ) {
    super(method, 0);
  }
}

/** What was read from `holder` under `key`. */
function traceMember(holder: Traced, key: Value, found: Value): Traced {
  const target = untraced(holder);
  if (found instanceof Undefined) return found;
  if (found instanceof Builtin && !(target instanceof Namespace)) return new BoundMethod(found, holder);
  if (target instanceof Map)
    return traceEntry(holder, typeof key === 'string' ? key : (findKey(target, key) ?? null), found);
  if (target instanceof TemplateObject && target.traceAttribute) return target.traceAttribute(key, found);
  if (!Array.isArray(target)) return traced(found, derived(originOf(holder)));
  const index = typeof key === 'string' ? ((target as Tuple).fields?.indexOf(key) ?? 0) : Number(key);
  return traceEntry(holder, index < 0 ? index + target.length : index, found);
}

export function traceAttribute(holder: Traced, name: string, position?: Position): Traced {
  return traceMember(holder, name, getAttribute(untraced(holder), name, position));
}

export function traceItem(holder: Traced, key: Value, position?: Position): Traced {
  return traceMember(holder, key, getItem(untraced(holder), key, position));
}

function sliceBound(bound: Value): number | undefined {
  if (typeof bound === 'bigint' || typeof bound === 'boolean') return Number(bound);
  if (bound === null) return undefined;
  throw new UserError(`slice indices must be integers or None, not '${typeName(defined(bound))}'`);
}

/** `target[start:stop:step]`, where a bound that is left out is `null`. */
export function getSlice(target: Value, start: Value, stop: Value, step: Value = null): Value {
  if (target instanceof Undefined) return target;
  const sequence = sequenceOf(target);
  if (sequence === undefined) throw new UserError(`'${typeName(target)}' object cannot be sliced`);
  const stride = sliceBound(step) ?? 1;
  if (stride === 0) throw new UserError('slice step cannot be zero');
  const [lowest, highest] = stride > 0 ? [0, sequence.length] : [-1, sequence.length - 1];
  const clamp = (bound: number | undefined, otherwise: number): number =>
    bound === undefined ? otherwise : Math.min(highest, Math.max(lowest, bound < 0 ? bound + sequence.length : bound));
  const from = clamp(sliceBound(start), stride > 0 ? lowest : highest);
  const to = clamp(sliceBound(stop), stride > 0 ? highest : lowest);
  if (typeof sequence === 'string' && stride === 1) return sequence.slice(from, to);
  const items: Value[] = [];
  for (let at = from; stride > 0 ? at < to : at > to; at += stride) items.push(sequence[at] ?? null);
  if (typeof target === 'string') return items.join('');
  return target instanceof Tuple ? tuple(items) : items;
}
