import { UserError } from '../../../errors.ts';
import { compileRegex } from '../../../regex/regex.ts';
import { asChoice, asDict, asList, asText, REQUIRED } from '../../../values/callable.ts';
import { mergeDicts } from '../../../values/merge.ts';
import { iterate, str, toKey, truthy } from '../../../values/python.ts';
import type { Dict, Key, Value } from '../../../values/value.ts';
import { compareVersions } from '../../../values/versions.ts';
import type { TemplateFunction } from '../../contract.ts';
import { add } from '../../operators.ts';
import { define, type FunctionTable, simple, variadic } from '../define.ts';
import { keyedBy, MERGE_SIGNATURE, mergeOptions, pairsOf, requiredEntry } from '../dicts.ts';
import { flatten } from '../lists.ts';
import { sortBy } from '../ordering.ts';
import { SET_OPERATIONS } from '../sets.ts';

function listOperation(operation: (a: Value[], b: Value[]) => Value[]): TemplateFunction {
  return variadic({ flatten: false }, (values, args) => {
    const [first = [], ...others] = (truthy(args.flatten) ? values.flatMap((value) => asList(value)) : values).map(
      (list) => asList(list, 'each value'),
    );
    return others.reduce((a, b) => operation(a, b), first);
  });
}

const mergeBy = variadic(MERGE_SIGNATURE, (values, args) => {
  const [index, options] = [asText(values.at(-1) ?? null, 'the last argument'), mergeOptions(args)];
  const merged = new Map<Key, Dict>();
  for (const item of flatten(values.slice(0, -1)).map((each) => asDict(each, 'each item'))) {
    if (!item.has(index)) continue;
    const key = toKey(requiredEntry(item, index));
    merged.set(key, mergeDicts(merged.get(key) ?? new Map(), item, options));
  }
  return sortBy([...merged.values()], (item) => requiredEntry(item, index));
});

const KEY_MATCHERS = {
  equal: (key: string, target: string) => key === target,
  starts_with: (key: string, target: string) => key.startsWith(target),
  ends_with: (key: string, target: string) => key.endsWith(target),
  regex: (key: string, target: string) => compileRegex(target).match(key) !== undefined,
};

/** `rename` gives a key's new name, or `undefined` to drop it. */
function keyFilter(
  rename: (key: Key, targets: Value[], matches: (target: Value) => boolean) => Key | undefined,
): TemplateFunction {
  return define({ target: REQUIRED, matching_parameter: 'equal' }, (input, { target, matching_parameter }) => {
    const names = Object.keys(KEY_MATCHERS) as (keyof typeof KEY_MATCHERS)[];
    const matcher = KEY_MATCHERS[asChoice(matching_parameter, names, 'matching_parameter')];
    const targets = typeof target === 'string' ? [target] : asList(target, 'target');
    if (targets.length === 0) throw new UserError('the target cannot be empty');
    return asList(input).map((item) => {
      const renamed: Dict = new Map();
      for (const [key, value] of asDict(item, 'each item')) {
        const name = rename(key, targets, (each) => matcher(str(key), asText(each, 'each target')));
        if (name !== undefined) renamed.set(name, value);
      }
      return renamed;
    });
  });
}

export const collectionFilters: FunctionTable = {
  accumulate: simple((input) => {
    const totals: Value[] = [];
    for (const item of iterate(input)) totals.push(totals.length === 0 ? item : add(totals.at(-1) ?? null, item));
    return totals;
  }),
  counter: simple((input) => {
    const counts = new Map<Key, bigint>();
    for (const key of iterate(input).map(toKey)) counts.set(key, (counts.get(key) ?? 0n) + 1n);
    return counts;
  }),
  dict: simple((input) => new Map(pairsOf(input).map(([key, value]) => [toKey(key), value]))),
  dict_kv: define({ key: REQUIRED }, (input, { key }) => new Map([[toKey(key), input]])),
  groupby_as_dict: define({ attribute: REQUIRED }, (input, { attribute }) => keyedBy(asList(input), attribute, false)),
  keep_keys: keyFilter((key, targets, matches) => (targets.some(matches) ? key : undefined)),
  lists_difference: listOperation(SET_OPERATIONS.difference),
  lists_intersect: listOperation(SET_OPERATIONS.intersect),
  lists_mergeby: mergeBy,
  lists_symmetric_difference: listOperation(SET_OPERATIONS.symmetricDifference),
  lists_union: listOperation(SET_OPERATIONS.union),
  remove_keys: keyFilter((key, targets, matches) => (targets.some(matches) ? undefined : key)),
  replace_keys: keyFilter((key, targets, matches) => {
    const rule = targets.find((target) => matches(requiredEntry(target, 'before')));
    return rule === undefined ? key : toKey(requiredEntry(rule, 'after'));
  }),
  version_sort: define({ reverse: false }, (input, { reverse }) =>
    iterate(input).toSorted(
      (a, b) => (truthy(reverse) ? -1 : 1) * compareVersions(asText(a, 'each version'), asText(b, 'each version')),
    ),
  ),
};
