import { UserError } from '../../errors.ts';
import { asInteger, asSize, REQUIRED } from '../../values/callable.ts';
import { defined, isIterable, iterate, lengthOf, str, truthy } from '../../values/python.ts';
import { PythonRandom } from '../../values/random.ts';
import { PyObject, Undefined, type Value } from '../../values/value.ts';
import { add } from '../operators.ts';
import { attributeGetter } from './attributes.ts';
import { define, definedItems, type FunctionTable, simple } from './define.ts';

function endItem(input: Value, index: 0 | -1): Value {
  const item = iterate(input).at(index);
  return item === undefined ? new Undefined(`No ${index ? 'last' : 'first'} item, sequence was empty.`) : item;
}

function positive(value: Value, what: string): number {
  const count = asSize(value, what);
  if (count < 1) throw new UserError(`${what} must be at least 1`);
  return count;
}

function batch(items: Value[], size: number, filler: Value): Value[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) => {
    const row = items.slice(index * size, (index + 1) * size);
    while (filler !== null && row.length < size) row.push(filler);
    return row;
  });
}

function slice(items: Value[], count: number, filler: Value): Value[][] {
  const [size, longer] = [Math.floor(items.length / count), items.length % count];
  const startOf = (index: number): number => index * size + Math.min(index, longer);
  return Array.from({ length: count }, (_, index) => {
    const column = items.slice(startOf(index), startOf(index + 1));
    return filler !== null && index >= longer ? [...column, filler] : column;
  });
}

/** `levels` is how deep to go; with `skipsNulls`, `none` and the words for it are left out. */
export function flatten(items: readonly Value[], levels = Infinity, skipsNulls = true): Value[] {
  return items.flatMap((item) => {
    if (skipsNulls && (item === null || item === 'None' || item === 'null')) return [];
    const isSequence = Array.isArray(item) || (item instanceof PyObject && item.typeName === 'range');
    return isSequence && levels >= 1 ? flatten(iterate(item), levels - 1, skipsNulls) : [defined(item)];
  });
}

/** Python keeps the rounding errors of a sum of floats, and adds them at the end. */
function sum(items: Value[], start: Value): Value {
  if (typeof start === 'string') throw new UserError('cannot sum strings', { hint: 'Use the join filter.' });
  let [total, lost]: [Value, number] = [start, 0];
  for (const item of items) {
    const next = add(total, item);
    if (typeof total === 'number' && typeof item === 'number') {
      lost += Math.abs(total) >= Math.abs(item) ? total - Number(next) + item : item - Number(next) + total;
    }
    total = next;
  }
  return typeof total === 'number' && Number.isFinite(lost) ? total + lost : total;
}

const random = define({ start: null, step: null, seed: null }, (input, args) => {
  const generator = new PythonRandom(args.seed);
  if (typeof input !== 'bigint') {
    if (truthy(args.start) || truthy(args.step)) throw new UserError('start and step can only be used with an integer');
    return generator.choice(iterate(input));
  }
  const [start, step] = [asInteger(args.start || 0n, 'start'), asInteger(args.step || 1n, 'step')];
  const count = (input - start + step + (step > 0n ? -1n : 1n)) / step;
  if (count <= 0n) throw new UserError(`there is no number from ${start} up to ${input} to choose`);
  return start + step * generator.below(count);
});

const length = simple((input) => BigInt(lengthOf(input)));

export const listFilters: FunctionTable = {
  batch: define({ linecount: REQUIRED, fill_with: null }, (input, { linecount, fill_with }) =>
    batch(definedItems(input), positive(linecount, 'linecount'), fill_with),
  ),
  count: length,
  first: simple((input) => endItem(input, 0)),
  flatten: define({ levels: null, skip_nulls: true }, (input, { levels, skip_nulls }) =>
    flatten(iterate(input), levels === null ? Infinity : Number(asInteger(levels, 'levels')), truthy(skip_nulls)),
  ),
  join: define({ d: '', attribute: null }, (input, { d, attribute }) =>
    iterate(input).map(attributeGetter(attribute)).map(str).join(str(d)),
  ),
  last: simple((input) => endItem(input, -1)),
  length,
  list: define({}, (input, _, { environment }) => (environment.classic ? [...iterate(input)] : definedItems(input))),
  random,
  reverse: simple((input) =>
    typeof input === 'string' ? [...input].reverse().join('') : definedItems(input).reverse(),
  ),
  shuffle: define({ seed: null }, (input, { seed }) =>
    isIterable(input) ? new PythonRandom(truthy(seed) ? seed : null).shuffled(definedItems(input)) : input,
  ),
  slice: define({ slices: REQUIRED, fill_with: null }, (input, { slices, fill_with }) =>
    slice(definedItems(input), positive(slices, 'slices'), fill_with),
  ),
  sum: define({ attribute: null, start: 0n }, (input, { attribute, start }) =>
    sum(iterate(input).map(attributeGetter(attribute)), start),
  ),
};
