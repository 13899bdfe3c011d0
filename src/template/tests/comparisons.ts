import { UserError } from '../../errors.ts';
import { asFloat, REQUIRED } from '../../values/callable.ts';
import { compare, contains, equal } from '../../values/compare.ts';
import { iterate } from '../../values/python.ts';
import type { Value } from '../../values/value.ts';
import type { TemplateFunction } from '../contract.ts';
import { aliases, define, type FunctionTable, simple } from '../filters/define.ts';
import { SET_OPERATIONS } from '../filters/sets.ts';

function binary(holds: (a: Value, b: Value) => boolean): TemplateFunction {
  return define({ b: REQUIRED }, (input, { b }) => holds(input, b));
}

/** What is left over, without its sign. */
function remainder(value: Value, divisor: Value): number {
  if (asFloat(divisor, 'the divisor') === 0) throw new UserError('division by zero');
  const isWhole = typeof value === 'bigint' && typeof divisor === 'bigint';
  return Math.abs(isWhole ? Number(value % divisor) : asFloat(value) % asFloat(divisor));
}

function isSubset(part: Value, whole: Value): boolean {
  return SET_OPERATIONS.difference(iterate(part), iterate(whole)).length === 0;
}

export const comparisonTests: FunctionTable = {
  ...aliases(['==', 'eq', 'equalto'], binary(equal)),
  ...aliases(
    ['!=', 'ne'],
    binary((a, b) => !equal(a, b)),
  ),
  ...aliases(
    ['<', 'lt', 'lessthan'],
    binary((a, b) => compare(a, b, '<') < 0),
  ),
  ...aliases(
    ['<=', 'le'],
    binary((a, b) => compare(a, b, '<=') <= 0),
  ),
  ...aliases(
    ['>', 'gt', 'greaterthan'],
    binary((a, b) => compare(a, b, '>') > 0),
  ),
  ...aliases(
    ['>=', 'ge'],
    binary((a, b) => compare(a, b, '>=') >= 0),
  ),
  ...aliases(['subset', 'issubset'], binary(isSubset)),
  ...aliases(
    ['superset', 'issuperset'],
    binary((a, b) => isSubset(b, a)),
  ),
  contains: define({ value: REQUIRED }, (input, { value }) => contains(input, value)),
  divisibleby: define({ num: REQUIRED }, (input, { num }) => remainder(input, num) === 0),
  even: simple((input) => remainder(input, 2n) === 0),
  in: define({ seq: REQUIRED }, (input, { seq }) => contains(seq, input)),
  odd: simple((input) => remainder(input, 2n) === 1),
  sameas: define({ other: REQUIRED }, (input, { other }) => input === other),
};
