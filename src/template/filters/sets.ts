import { UserError } from '../../errors.ts';
import { REQUIRED } from '../../values/callable.ts';
import { equal, isNumeric } from '../../values/compare.ts';
import { defined, iterate } from '../../values/python.ts';
import { Tuple, type Value } from '../../values/value.ts';
import type { TemplateFunction } from '../contract.ts';
import { type Getter, keyGetter } from './attributes.ts';
import { define, type FunctionTable } from './define.ts';
import { IntegerSet } from './integer-set.ts';

/** A set of any values, by Python's equality. */
class ValueSet {
  private readonly scalars = new Set<Value>();
  private readonly others: Value[] = [];

  constructor(items: readonly Value[] = []) {
    for (const item of items) this.add(item);
  }

  has(item: Value): boolean {
    if (typeof item !== 'object') return this.scalars.has(canonical(item));
    return this.others.some((other) => equal(other, item));
  }

  add(item: Value): void {
    if (typeof item === 'object') this.others.push(defined(item));
    else this.scalars.add(canonical(item));
  }
}

function canonical(scalar: Value): Value {
  return isNumeric(scalar) && Number.isInteger(Number(scalar)) ? BigInt(scalar) : scalar;
}

function unique(items: readonly Value[], keyOf: Getter = (item) => item): Value[] {
  const seen = new ValueSet();
  return items.filter((item) => {
    const key = keyOf(item);
    if (seen.has(key)) return false;
    seen.add(key);
    return true;
  });
}

function filterBy(items: Value[], others: Value[], isAmong: boolean): Value[] {
  const set = new ValueSet(others);
  return unique(items).filter((item) => set.has(item) === isAmong);
}

/** Each keeps items in the order they first appear in. */
export const SET_OPERATIONS = {
  union: (a: Value[], b: Value[]): Value[] => unique([...a, ...b]),
  intersect: (a: Value[], b: Value[]): Value[] => filterBy(a, b, true),
  difference: (a: Value[], b: Value[]): Value[] => filterBy(a, b, false),
  symmetricDifference: (a: Value[], b: Value[]): Value[] => [...filterBy(a, b, false), ...filterBy(b, a, false)],
};

function setFilter(operation: keyof typeof SET_OPERATIONS): TemplateFunction {
  return define({ b: REQUIRED }, (input, args) => {
    const [a, b] = [iterate(input), iterate(args.b)];
    const isInteger = (item: Value): item is bigint => typeof item === 'bigint';
    if (a.every(isInteger) && b.every(isInteger)) return new IntegerSet(a)[operation](new IntegerSet(b)).items;
    return SET_OPERATIONS[operation](a, b);
  });
}

function isHashable(value: Value): boolean {
  return value instanceof Tuple ? value.every(isHashable) : !Array.isArray(value) && !(value instanceof Map);
}

export const setFilters: FunctionTable = {
  difference: setFilter('difference'),
  intersect: setFilter('intersect'),
  symmetric_difference: setFilter('symmetricDifference'),
  union: setFilter('union'),
  unique: define({ case_sensitive: null, attribute: null }, (input, { case_sensitive, attribute }) => {
    const items = iterate(input);
    // Ansible compares exactly as soon as one item is a list or a mapping.
    const isExact = attribute === null && !items.every(isHashable);
    if (isExact && case_sensitive === false)
      throw new UserError(
        'case_sensitive=false is not for lists or mappings, and cannot fall back to comparing them exactly',
        { hint: "Name an 'attribute'." },
      );
    return unique(items, keyGetter(attribute, case_sensitive ?? isExact));
  }),
};
