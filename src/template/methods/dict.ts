import { UserError } from '../../errors.ts';
import { bindArguments, REQUIRED } from '../../values/callable.ts';
import { entryOf, findKey } from '../../values/compare.ts';
import { iterate, repr, toKey } from '../../values/python.ts';
import { type Dict, tuple, type Value } from '../../values/value.ts';
import type { NamedArguments } from '../contract.ts';
import { type Methods, methodsOf } from './table.ts';

const method = methodsOf<Dict>();

export function setEntry(dict: Dict, key: Value, value: Value): null {
  dict.set(findKey(dict, key) ?? toKey(key), value);
  return null;
}

/** Takes what Python's `dict()` and `update()` take: a mapping or pairs, then named arguments. */
export function updateDict(dict: Dict, positional: Value[], named: NamedArguments): Dict {
  const { other } = bindArguments({ other: [] }, positional, new Map());
  for (const pair of other instanceof Map ? other : iterate(other).map(iterate)) {
    const [key = null, value = null] = pair;
    if (pair.length !== 2) throw new UserError(`a mapping is made of pairs, but one has ${pair.length} items`);
    setEntry(dict, key, value);
  }
  for (const [key, value] of named) dict.set(key, value);
  return dict;
}

function take(dict: Dict, key: Value, otherwise?: Value): Value {
  const held = findKey(dict, toKey(key));
  if (held === undefined) {
    if (otherwise === undefined) throw new UserError(`the mapping has no key ${repr(key)}`);
    return otherwise;
  }
  const value = dict.get(held) ?? null;
  dict.delete(held);
  return value;
}

export const DICT_CHANGES: Methods<Dict> = {
  update(dict, positional, named) {
    updateDict(dict, positional, named);
    return null;
  },
  setdefault: method({ key: REQUIRED, default: null }, (dict, args) => {
    if (findKey(dict, args.key) === undefined) setEntry(dict, args.key, args.default);
    return entryOf(dict, args.key) ?? null;
  }),
  pop: method({ key: REQUIRED, default: undefined }, (dict, args) => take(dict, args.key, args.default)),
  popitem: method({}, (dict) => {
    const key = [...dict.keys()].at(-1);
    if (key === undefined) throw new UserError('popitem(): the mapping is empty');
    return tuple([key, take(dict, key)]);
  }),
  clear: method({}, (dict) => {
    dict.clear();
    return null;
  }),
  __setitem__: method({ key: REQUIRED, value: REQUIRED }, (dict, { key, value }) => setEntry(dict, key, value)),
  __delitem__: method({ key: REQUIRED }, (dict, { key }) => {
    take(dict, key);
    return null;
  }),
};

export const DICT_METHODS: Methods<Dict> = {
  ...DICT_CHANGES,
  get: method({ key: REQUIRED, default: null }, (dict, args) => {
    const value = entryOf(dict, toKey(args.key));
    return value === undefined ? args.default : value;
  }),
  keys: method({}, (dict) => [...dict.keys()]),
  values: method({}, (dict) => [...dict.values()]),
  items: method({}, (dict) => [...dict].map(tuple)),
  copy: method({}, (dict) => new Map(dict)),
  fromkeys: method(
    { keys: REQUIRED, value: null },
    (_, { keys, value }) => new Map(iterate(keys).map((key) => [toKey(key), value])),
  ),
  __contains__: method({ key: REQUIRED }, (dict, { key }) => findKey(dict, toKey(key)) !== undefined),
};
