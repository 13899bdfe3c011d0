import { UserError } from '../../errors.ts';
import { asDict, asList, asText } from '../../values/callable.ts';
import { type Traced, traceItems, untraced } from '../../values/origin.ts';
import { iterate, truthy } from '../../values/python.ts';
import { PythonRandom } from '../../values/random.ts';
import { type Dict, tuple, type Value } from '../../values/value.ts';
import { product } from '../filters/combinatorics.ts';
import { flatten } from '../filters/lists.ts';
import { type BuiltinLookup, flagOption, type LookupContext, listed, lookup } from './lookup.ts';

const flattenOnce = (terms: Value[]): Value[] => terms.flatMap(listed);

/** The items of a list, and anything else by itself. */
export const tracedTerms = (term: Traced): Traced[] =>
  Array.isArray(untraced(term)) ? traceItems(term as Traced<Value[]>) : [term];

function listsOf(terms: Value[], { environment }: LookupContext): Value[][] {
  if (terms.length === 0) throw new UserError('it needs at least one list');
  return terms.map((term) =>
    environment.classic && !Array.isArray(term) && !(term instanceof Map) ? [term] : iterate(term),
  );
}

function nested(terms: Value[], _: unknown, context: LookupContext): Value[] {
  return product(listsOf(terms, context)).map(flattenOnce);
}

function together(terms: Value[], _: unknown, context: LookupContext): Value[] {
  const lists = listsOf(terms, context);
  const length = Math.max(...lists.map((list) => list.length));
  return Array.from({ length }, (_, index) => flattenOnce(lists.map((list) => list[index] ?? null)));
}

function entriesOf(term: Value): Value[] {
  return [...asDict(term, 'each term')].map(([key, value]) =>
    new Map<string, Value>().set('key', key).set('value', value),
  );
}

/** The item without the list at `path`, paired with each element of that list. */
function pairsOf(item: Dict, [key = '', ...deeper]: string[], skipMissing: boolean): [Dict, Value][] {
  const inner = item.get(key);
  if (inner === undefined || (deeper.length > 0 && !(inner instanceof Map))) {
    if (skipMissing) return [];
    throw new UserError(inner === undefined ? `an item has no key '${key}'` : `'${key}' must be a dictionary`);
  }
  if (inner instanceof Map && deeper.length > 0) {
    return pairsOf(inner, deeper, skipMissing).map(([rest, element]) => [new Map(item).set(key, rest), element]);
  }
  const rest = new Map([...item].filter(([name]) => name !== key));
  return asList(inner, `'${key}'`).map((element) => [rest, element]);
}

function subelements(terms: Value[], skipMissing: Value): Value[] {
  const [source = null, path = null, flags = new Map()] = terms;
  if (terms.length < 2 || terms.length > 3)
    throw new UserError('it needs a list, the name of a key, and perhaps flags');
  if (source instanceof Map && truthy(source.get('skipped') ?? false)) return [];
  const items = source instanceof Map ? [...source.values()] : asList(source, 'the first term');
  const skips = flagOption(asDict(flags, 'the third term').get('skip_missing') ?? skipMissing, 'skip_missing');
  return items
    .map((item) => asDict(item, 'each item'))
    .filter((item) => !truthy(item.get('skipped') ?? false))
    .flatMap((item) => pairsOf(item, asText(path, 'the second term').split('.'), skips).map(tuple));
}

export const LIST_LOOKUPS: Readonly<Record<string, BuiltinLookup>> = {
  list: lookup({}, traceItems),
  items: lookup({}, (terms) => traceItems(terms).flatMap(tracedTerms)),
  indexed_items: lookup({}, (terms) => flattenOnce(terms).map((item, index) => tuple([BigInt(index), item]))),
  nested: lookup({}, nested),
  together: lookup({}, together),
  dict: lookup({}, (terms) => terms.flatMap(entriesOf)),
  subelements: lookup({ skip_missing: false }, (terms, options) => subelements(terms, options.skip_missing)),
  random_choice: lookup({}, (terms) => (terms.length > 0 ? [new PythonRandom().choice(terms)] : [])),
};

export const flattenedLookup: BuiltinLookup = lookup({}, (terms) => flatten(terms, Infinity, false));
