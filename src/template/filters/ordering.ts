import { asChoice, REQUIRED } from '../../values/callable.ts';
import { compare, equal } from '../../values/compare.ts';
import { defined, iterate, truthy } from '../../values/python.ts';
import { tuple, Undefined, type Value } from '../../values/value.ts';
import type { TemplateFunction } from '../contract.ts';
import { attributeGetter, type Getter, keyGetter } from './attributes.ts';
import { define, definedEntries, type FunctionTable } from './define.ts';

/** Stable in both directions, as Python's `sorted` is. */
export function sortBy<Item extends Value>(
  items: readonly Item[],
  keyOf: (item: Item) => Value,
  reverse = false,
): Item[] {
  return items
    .map((item) => ({ item, key: keyOf(item) }))
    .sort((a, b) => (reverse ? compare(b.key, a.key) : compare(a.key, b.key)))
    .map(({ item }) => item);
}

function extreme(sign: 1 | -1): TemplateFunction {
  return define({ case_sensitive: false, attribute: null }, (input, { case_sensitive, attribute }) => {
    const [items, keyOf] = [iterate(input), keyGetter(attribute, case_sensitive)];
    if (items.length === 0) return new Undefined('No aggregated item, sequence was empty.');
    return items.reduce((best, item) => (sign * compare(keyOf(item), keyOf(best)) > 0 ? item : best));
  });
}

/** A pair whose halves also go by the names `grouper` and `list`. */
function groupsOf(items: Value[], keyOf: Getter, labelOf: Getter): Value[] {
  const groups: { key: Value; members: Value[] }[] = [];
  for (const item of sortBy(items, keyOf)) {
    const [key, last] = [defined(keyOf(item)), groups.at(-1)];
    if (last && equal(last.key, key)) last.members.push(item);
    else groups.push({ key, members: [item] });
  }
  return groups.map(({ members }) =>
    Object.assign(tuple([labelOf(members[0] ?? null), members]), { fields: ['grouper', 'list'] }),
  );
}

export const orderingFilters: FunctionTable = {
  dictsort: define({ case_sensitive: false, by: 'key', reverse: false }, (input, { case_sensitive, by, reverse }) => {
    const half = asChoice(by, ['key', 'value'], 'by') === 'key' ? 0n : 1n;
    return sortBy(
      definedEntries(input).map((entry) => tuple(entry)),
      keyGetter(half, case_sensitive),
      truthy(reverse),
    );
  }),
  groupby: define({ attribute: REQUIRED, default: null, case_sensitive: false }, (input, args) =>
    groupsOf(
      iterate(input),
      keyGetter(args.attribute, args.case_sensitive, args.default),
      attributeGetter(args.attribute, args.default),
    ),
  ),
  max: extreme(1),
  min: extreme(-1),
  sort: define(
    { reverse: false, case_sensitive: false, attribute: null },
    (input, { reverse, case_sensitive, attribute }) => {
      const getters = (typeof attribute === 'string' ? attribute.split(',') : [attribute]).map((path) =>
        keyGetter(path, case_sensitive),
      );
      return sortBy(iterate(input), (item) => getters.map((get) => get(item)), truthy(reverse));
    },
  ),
};
