import { annotations } from '../values/annotations.ts';
import { isKeyTemplate } from '../values/key-templates.ts';
import {
  COMPOSED,
  derived,
  KEY_LOOKALIKE,
  KEY_MARKS,
  KEY_TEMPLATE,
  keysOrigin,
  MARKUP,
  markEntries,
  mix,
  NEUTRAL,
  type Origin,
  originOf,
  originsIn,
  SECRET,
  STAYS_TEXT,
  type Traced,
  traced,
  traceEntry,
  traceItems,
  untraced,
  withOrigin,
} from '../values/origin.ts';
import { iterate } from '../values/python.ts';
import { type Dict, PyObject, Undefined, type Value } from '../values/value.ts';
import { traceItem } from './access.ts';
import { isKnownPlain } from './finalize.ts';
import { knownEntries } from './lazy.ts';
import { Namespace, Range, unblank } from './objects.ts';
import { isContainer, traceArranged } from './secrecy.ts';

// Filters and methods work on bare values. The origin of a result follows from those of what they were given.

/** Of stored data, which never changes. */
const wholeOrigins = annotations<Value[] | Dict, Origin>();

/** The origins of all that a value holds, mixed. What is lazy and was never read has not gone into anything. */
export function wholeOrigin(whole: Traced, seen?: Set<Value>): Origin {
  const value = untraced(whole);
  if (typeof value === 'string') return originOf(whole);
  if (!(value instanceof Map || Array.isArray(value))) {
    if (value instanceof Namespace) return originOf(whole) | (wholeOrigin(value.entries, seen) & SECRET);
    const holdsText = value instanceof PyObject && !(value instanceof Undefined || value instanceof Range);
    return originOf(whole) | (holdsText ? 0 : NEUTRAL);
  }
  const isStored = isKnownPlain(value);
  if (isStored && !originsIn(value)) return originOf(whole);
  let origin = isStored ? wholeOrigins.get(value) : seen?.has(value) ? NEUTRAL : undefined;
  if (origin !== undefined) return origin;
  // A value may hold itself. Stored data does not, and its origin must not depend on what was seen before.
  const visited = isStored ? undefined : (seen ?? new Set()).add(value);
  origin = value instanceof Map ? keysOrigin(whole as Traced<Dict>) : NEUTRAL;
  for (const [key, entry] of knownEntries(value))
    origin = mix(origin, wholeOrigin(traceEntry(whole, key, entry), visited));
  if (isStored) wholeOrigins.set(value, origin);
  return origin;
}

/** Whether a value has a text or a key that reads like one of the user's key templates, but came from elsewhere. */
function holdsLookalike(given: Traced, seen = new Set<Value>()): boolean {
  const value = untraced(given);
  const isLookalike = (text: Value, origin: Origin): boolean => isKeyTemplate(text) && !(origin & KEY_TEMPLATE);
  if (!(value instanceof Map || Array.isArray(value))) return isLookalike(value, originOf(given));
  if (seen.has(value)) return false;
  seen.add(value);
  const keys = value instanceof Map ? keysOrigin(given as Traced<Dict>) : 0;
  return [...knownEntries(value)].some(
    ([key, entry]) => isLookalike(key, keys) || holdsLookalike(traceEntry(given, key, entry), seen),
  );
}

export function mixedOrigin(values: readonly Traced[]): Origin {
  let origin = NEUTRAL;
  for (const value of values) origin = mix(origin, wholeOrigin(value));
  return origin & KEY_TEMPLATE && values.some((value) => holdsLookalike(value)) ? origin | KEY_LOOKALIKE : origin;
}

/** A result that was made out of these ingredients. A yes or no is not counted as secret. */
export function madeOf(result: Value, ingredients: readonly Traced[], added: Origin = 0): Traced {
  if (typeof result === 'boolean' || result === null || result instanceof Undefined) return result;
  return traced(result, derived(mixedOrigin(ingredients)) | added);
}

/** A result that holds parts of these values as they are. An option that the user spelt out takes no mark away. */
export function takenFrom(result: Value, input: Traced, options: readonly Traced[] = []): Traced {
  if (typeof untraced(input) === 'string') return madeOf(result, [input, ...options]);
  if (typeof result === 'boolean' || result === null || result instanceof Undefined) return result;
  const isOption = (each: Traced): boolean => typeof untraced(each) === 'string' && originOf(each) === COMPOSED;
  const origin = mixedOrigin([input, ...options.filter((each) => !isOption(each))]);
  return origin & SECRET && isContainer(result)
    ? traceArranged(result, [input, ...options], origin)
    : traced(result, origin);
}

/** A result that holds parts of the input alone. The options, which choose them, count only if they are secret. */
export function chosenFrom(result: Value, input: Traced, options: readonly Traced[]): Traced {
  return takenFrom(
    result,
    input,
    options.filter((each) => wholeOrigin(each) & SECRET),
  );
}

/** What a `for` loop visits. */
export function traceIteration(iterable: Traced): Traced[] {
  const value = unblank(untraced(iterable));
  if (Array.isArray(value)) return traceItems(iterable as Traced<Value[]>);
  const origin = value instanceof Map ? keysOrigin(iterable as Traced<Dict>) : derived(originOf(iterable));
  return origin === 0 ? iterate(value) : iterate(value).map((item) => traced(item, origin));
}

/** The origin of what a method is about to put into a list or mapping. */
export function addedOrigin(target: Traced<Value[] | Dict>, given: readonly Traced[]): Origin {
  const added = mixedOrigin(given);
  const { keys = 0, common = originOf(target), own } = originsIn(untraced(target)) ?? {};
  const held = [...(own?.values() ?? [])].reduce((origin, entry) => origin | entry.origin, keys | common);
  return (added | held) & KEY_TEMPLATE ? added | (mixedOrigin([target, ...given]) & KEY_LOOKALIKE) : added;
}

/** When a method has changed a list or mapping: its entries may move, so all get the origin that they have in common. */
export function blurOrigins(target: Traced<Value[] | Dict>, added: Origin): void {
  const container = untraced(target);
  const { keys = originOf(target), common = originOf(target), own } = originsIn(container) ?? {};
  let origin = mix(common, added);
  for (const entry of own?.values() ?? []) origin = mix(origin, entry.origin);
  markEntries(container, origin, mix(keys, added));
}

type Rule = (result: Value, input: Traced, args: readonly Traced[]) => Traced;

const computed: Rule = (result, input, args) => madeOf(result, [input, ...args]);
const adding =
  (mark: Origin): Rule =>
  (result, input, args) =>
    madeOf(result, [input, ...args], mark);

/** The result is one of the values given. Should several be equal, it has what they have in common. */
const chosen: Rule = (result, input, args) => {
  const candidates = [input, ...args].filter((each) => untraced(each) === result);
  return candidates.length === 0 ? madeOf(result, []) : traced(result, candidates.map(originOf).reduce(mix));
};

const itemAt =
  (end: 'first' | 'last'): Rule =>
  (result, input) => {
    const list = untraced(input);
    return Array.isArray(list)
      ? traceEntry(input, end === 'first' ? 0 : list.length - 1, result)
      : takenFrom(result, input);
  };

const extracted: Rule = (result, input, [container = null, more = null, ...rest]) => {
  const keys = [untraced(input), ...[untraced(more) ?? []].flat()];
  const found =
    untraced(container) instanceof Map && keys.reduce<Traced>((owner, key) => traceItem(owner, key), container);
  if (found === false || untraced(found) !== result) return computed(result, input, [container, more, ...rest]);
  return withOrigin(found, mixedOrigin([input, more]) & SECRET);
};

const mapped: Rule = (result, input, args) => {
  const filter = untraced(args[0] ?? null);
  if (typeof filter !== 'string') return takenFrom(result, input, args);
  const keys =
    RULES.get(filter) === takenFrom || ['first', 'last', 'string'].includes(filter)
      ? mixedOrigin([input, ...args]) & KEY_MARKS
      : 0;
  const made = madeOf(result, [input, ...args], filter.endsWith('unvault') ? SECRET : keys);
  const picks = originOf(made) & SECRET && filter.endsWith('extract') && !(wholeOrigin(input) & SECRET);
  return picks && isContainer(result) ? traceArranged(result, [input, ...args], originOf(made)) : made;
};

const named = (names: string, rule: Rule): [string, Rule][] => names.split(' ').map((name) => [name, rule]);

const RULES = new Map<string, Rule>([
  ...named('d default mandatory ternary', chosen),
  ...named('select reject selectattr rejectattr sort unique shuffle random min max difference intersect', chosenFrom),
  ...named('list reverse flatten batch slice zip zip_longest product union symmetric_difference', takenFrom),
  ...named('items dictsort dict2items items2dict combine groupby subelements rekey_on_member', takenFrom),
  ...named('length count type_debug', (result) => madeOf(result, [])),
  ...named('e escape forceescape safe tojson', adding(MARKUP)),
  ['first', itemAt('first')],
  ['last', itemAt('last')],
  ['extract', extracted],
  ['map', mapped],
  ['string', (result, input) => (untraced(input) === result ? input : madeOf(result, [input]))],
  ['unvault', adding(SECRET)],
]);

/** Under classic rules, what these give stays text. Their fully qualified names have no such effect. */
const TEXT_FILTERS = new Set(['string', 'to_json', 'to_nice_json', 'to_yaml', 'to_nice_yaml']);

/** The result of a built-in filter, with its origin. For `map`, `args` starts with the filter's name, if it has one. */
export function traceFiltered(name: string, result: Value, input: Traced, args: readonly Traced[]): Traced {
  const rule =
    RULES.get(name.startsWith('ansible.') ? name.replace(/^ansible\.(?:builtin|legacy)\./, '') : name) ?? computed;
  return withOrigin(rule(result, input, args), TEXT_FILTERS.has(name) ? STAYS_TEXT : 0);
}
