import { UserError } from '../../errors.ts';
import { asSize, checkSize, REQUIRED } from '../../values/callable.ts';
import { truthy } from '../../values/python.ts';
import { tuple, type Value } from '../../values/value.ts';
import { define, definedItems, type FunctionTable, variadic } from './define.ts';

function zip(lists: Value[][], length: number, filler: Value): Value[] {
  return Array.from({ length }, (_, at) =>
    tuple(lists.map((list) => (at < list.length ? (list[at] ?? null) : filler))),
  );
}

/** Every way to take one item from each list; the last list varies fastest. */
export function product(lists: readonly Value[][]): Value[][] {
  checkSize(
    lists.reduce((count, list) => count * list.length, lists.length),
    'the size of the product',
  );
  return lists.reduce<Value[][]>((rows, list) => rows.flatMap((row) => list.map((item) => [...row, item])), [[]]);
}

function selections(items: Value[], size: number, isOrdered: boolean): Value[] {
  if (size < 0) throw new UserError('the size must not be negative');
  if (size > items.length) return [];
  let count = 1;
  for (let taken = 0; taken < size; taken++) count *= (items.length - taken) / (isOrdered ? 1 : taken + 1);
  checkSize(count * size, 'the size of the result');
  const rows: Value[] = [];
  const extend = (row: Value[], left: Value[]): void => {
    if (row.length === size) rows.push(tuple(row));
    else if (row.length + left.length >= size) {
      for (const [at, item] of left.entries())
        extend([...row, item], isOrdered ? left.toSpliced(at, 1) : left.slice(at + 1));
    }
  };
  extend([], items);
  return rows;
}

export const combinatoricFilters: FunctionTable = {
  combinations: define({ r: REQUIRED }, (input, { r }) =>
    selections(definedItems(input), asSize(r, 'the size'), false),
  ),
  permutations: define({ r: null }, (input, { r }) => {
    const items = definedItems(input);
    return selections(items, r === null ? items.length : asSize(r, 'the size'), true);
  }),
  product: variadic({ repeat: 1n }, (values, { repeat }) => {
    const lists = Array.from({ length: asSize(repeat, 'repeat') }, () => values.map(definedItems)).flat();
    return product(lists).map((row) => tuple(row));
  }),
  zip: variadic({ strict: false }, (values, { strict }) => {
    const lists = values.map(definedItems);
    const shortest = Math.min(...lists.map((list) => list.length));
    if (truthy(strict) && lists.some((list) => list.length > shortest))
      throw new UserError('the lists differ in length');
    return zip(lists, shortest, null);
  }),
  zip_longest: variadic({ fillvalue: null }, (values, { fillvalue }) => {
    const lists = values.map(definedItems);
    return zip(lists, Math.max(...lists.map((list) => list.length)), fillvalue);
  }),
};
