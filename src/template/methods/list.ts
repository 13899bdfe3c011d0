import { UserError } from '../../errors.ts';
import { asInteger, checkSize, REQUIRED } from '../../values/callable.ts';
import { compare, equal } from '../../values/compare.ts';
import { iterate, repr, truthy } from '../../values/python.ts';
import type { Value } from '../../values/value.ts';
import { type Methods, methodsOf } from './table.ts';

const method = methodsOf<Value[]>();

function indexOf(list: Value[], value: Value, start = 0, stop = list.length): number {
  const found = list.slice(start, stop).findIndex((item) => equal(item, value));
  if (found < 0) throw new UserError(`${repr(value)} is not in the list`);
  return found + (start < 0 ? Math.max(0, list.length + start) : start);
}

function heldIndex(list: Value[], index: Value): number {
  const at = Number(asInteger(index, 'the index'));
  if (at < -list.length || at >= list.length) throw new UserError(`the list has no index ${at}`);
  return at;
}

function splice(list: Value[], at: number, removed: number, ...added: Value[]): null {
  list.splice(at, removed, ...added);
  return null;
}

export const TUPLE_METHODS: Methods<Value[]> = {
  count: method({ value: REQUIRED }, (list, { value }) => BigInt(list.filter((item) => equal(item, value)).length)),
  index: method({ value: REQUIRED, start: 0n, stop: undefined }, (list, { value, start, stop }) =>
    BigInt(indexOf(list, value, Number(asInteger(start)), Number(asInteger(stop ?? BigInt(list.length))))),
  ),
};

export const LIST_CHANGES: Methods<Value[]> = {
  append: method({ value: REQUIRED }, (list, { value }) => splice(list, list.length, 0, value)),
  extend: method({ items: REQUIRED }, (list, { items }) => {
    const added = [...iterate(items)];
    checkSize(list.length + added.length, 'the length of the list');
    for (const item of added) list.push(item);
    return null;
  }),
  insert: method({ index: REQUIRED, value: REQUIRED }, (list, { index, value }) =>
    splice(list, Number(asInteger(index, 'the index')), 0, value),
  ),
  remove: method({ value: REQUIRED }, (list, { value }) => splice(list, indexOf(list, value), 1)),
  pop: method({ index: -1n }, (list, { index }) => list.splice(heldIndex(list, index), 1)[0] ?? null),
  clear: method({}, (list) => splice(list, 0, list.length)),
  reverse: method({}, (list) => {
    list.reverse();
    return null;
  }),
  sort: method({ reverse: false }, (list, { reverse }) => {
    list.sort(truthy(reverse) ? (a, b) => compare(b, a) : (a, b) => compare(a, b));
    return null;
  }),
  __setitem__: method({ index: REQUIRED, value: REQUIRED }, (list, { index, value }) =>
    splice(list, heldIndex(list, index), 1, value),
  ),
  __delitem__: method({ index: REQUIRED }, (list, { index }) => splice(list, heldIndex(list, index), 1)),
};

export const LIST_METHODS: Methods<Value[]> = {
  ...TUPLE_METHODS,
  ...LIST_CHANGES,
  copy: method({}, (list) => [...list]),
};
