import { UserError } from '../../errors.ts';
import { asChoice, asDict, asList, REQUIRED, wrongType } from '../../values/callable.ts';
import { entryOf } from '../../values/compare.ts';
import { LIST_MERGES, type MergeOptions, mergeDicts } from '../../values/merge.ts';
import { iterate, repr, str, toKey, truthy } from '../../values/python.ts';
import { type Dict, tuple, type Value } from '../../values/value.ts';
import { getAttribute, getItem } from '../access.ts';
import { define, definedEntries, type FunctionTable, simple, variadic } from './define.ts';
import { flatten } from './lists.ts';

export const MERGE_SIGNATURE = { recursive: false, list_merge: 'replace' };

export function mergeOptions(args: { recursive: Value; list_merge: Value }): MergeOptions {
  return { recursive: truthy(args.recursive), listMerge: asChoice(args.list_merge, LIST_MERGES, 'list_merge') };
}

/** The entries of a mapping, or the items of a list of pairs. */
export function pairsOf(input: Value): [Value, Value][] {
  if (input instanceof Map) return [...input];
  return iterate(input).map((item) => {
    const [key, value, extra] = iterate(item);
    if (key === undefined || value === undefined || extra !== undefined)
      throw new UserError('each item must be a pair');
    return [key, value];
  });
}

export function requiredEntry(item: Value, key: Value): Value {
  const value = entryOf(asDict(item, 'each item'), key);
  if (value === undefined) throw new UserError(`an item has no key ${repr(key)}`);
  return value;
}

/** Items by the value of one of their keys. */
export function keyedBy(items: Value[], member: Value, overwrites: boolean): Dict {
  const keyed: Dict = new Map();
  for (const item of items) {
    const key = toKey(requiredEntry(item, member));
    if (!overwrites && keyed.has(key))
      throw new UserError(`more than one item has ${repr(key)} as its ${repr(member)}`);
    keyed.set(key, item);
  }
  return keyed;
}

function membersOf(input: Value): Value[] {
  if (input instanceof Map) return [...input.values()];
  if (Array.isArray(input)) return input;
  throw wrongType('the value', 'a list or a dictionary', input);
}

function subelements(element: Value, path: Value[], skipsMissing: boolean): Value[] {
  let found = element;
  for (const key of path) {
    if (skipsMissing && entryOf(asDict(found, 'each item'), key) === undefined) return [];
    found = requiredEntry(found, key);
  }
  return asList(found, `the value of ${path.map(str).join('.')}`).map((subelement) => tuple([element, subelement]));
}

export const dictFilters: FunctionTable = {
  attr: define({ name: REQUIRED }, (input, args) => {
    const name = str(args.name);
    const isEntry = input instanceof Map && input.has(name);
    return getAttribute(isEntry ? new Map() : input, name);
  }),
  combine: variadic(MERGE_SIGNATURE, (values, args) => {
    const [terms, options] = [flatten(values, 1), mergeOptions(args)];
    if (terms.length < 2) return terms[0] ?? new Map();
    return terms
      .map((term) => new Map(definedEntries(term, 'each value')))
      .reduceRight((over, base) => mergeDicts(base, over, options));
  }),
  dict2items: define({ key_name: 'key', value_name: 'value' }, (input, { key_name, value_name }) =>
    definedEntries(input).map(([key, value]) => new Map().set(toKey(key_name), key).set(toKey(value_name), value)),
  ),
  extract: define({ container: REQUIRED, morekeys: null }, (input, { container, morekeys }) => {
    const keys = [input, ...(Array.isArray(morekeys) ? morekeys : morekeys === null ? [] : [morekeys])];
    return keys.reduce<Value>((owner, key) => getItem(owner, key), container);
  }),
  items: simple((input) => definedEntries(input).map((entry) => tuple(entry))),
  items2dict: define({ key_name: 'key', value_name: 'value' }, (input, { key_name, value_name }) => {
    const entries = asList(input).map(
      (item) => [toKey(requiredEntry(item, key_name)), requiredEntry(item, value_name)] as const,
    );
    return new Map(entries);
  }),
  rekey_on_member: define({ key: REQUIRED, duplicates: 'error' }, (input, { key, duplicates }) =>
    keyedBy(membersOf(input), key, asChoice(duplicates, ['error', 'overwrite'], 'duplicates') === 'overwrite'),
  ),
  subelements: define({ subelements: REQUIRED, skip_missing: false }, (input, args) => {
    const path =
      typeof args.subelements === 'string' ? args.subelements.split('.') : asList(args.subelements, 'the path');
    return membersOf(input).flatMap((element) => subelements(element, path, truthy(args.skip_missing)));
  }),
};
