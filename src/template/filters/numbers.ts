import { UserError } from '../../errors.ts';
import { asChoice, asFloat, asInteger, REQUIRED } from '../../values/callable.ts';
import { isNumeric } from '../../values/compare.ts';
import { divideRounded, parseFloatText, parseInteger, roundFloat } from '../../values/numbers.ts';
import { typeName } from '../../values/python.ts';
import { TimeDelta } from '../../values/timedelta.ts';
import type { Value } from '../../values/value.ts';
import { define, type FunctionTable, simple } from './define.ts';

/** Python's `float()`, or `undefined` where that fails. */
export function toFloat(value: Value): number | undefined {
  if (typeof value === 'string') return parseFloatText(value);
  return isNumeric(value) ? Number(value) : undefined;
}

/** As the `int` filter reads a value. */
export function toInteger(value: Value, base = 10): bigint | undefined {
  if (typeof value === 'bigint') return value;
  const exact = typeof value === 'string' ? parseInteger(value, base) : undefined;
  if (exact !== undefined) return exact;
  const float = toFloat(value);
  return float !== undefined && Number.isFinite(float) ? BigInt(Math.trunc(float)) : undefined;
}

function absolute(value: Value): Value {
  if (value instanceof TimeDelta) return value.micros < 0n ? new TimeDelta(-value.micros) : value;
  if (typeof value !== 'bigint' && typeof value !== 'boolean') return Math.abs(asFloat(value));
  return BigInt(value) < 0n ? -BigInt(value) : BigInt(value);
}

function round(value: Value, places: number, method: 'common' | 'ceil' | 'floor'): Value {
  if (method !== 'common') {
    const scale = Number(`1e${places}`);
    return (Math[method](asFloat(value) * scale) + 0) / scale;
  }
  if (typeof value !== 'bigint' && typeof value !== 'boolean') return roundFloat(asFloat(value), places);
  if (places >= 0) return BigInt(value);
  const unit = 10n ** BigInt(Math.min(-places, String(value).length + 1));
  return divideRounded(BigInt(value), unit) * unit;
}

function operand(value: Value): number {
  if (isNumeric(value)) return Number(value);
  throw new UserError(`it can only be used on numbers, not on ${typeName(value)}`, {
    hint: 'Use the float filter first.',
  });
}

function inDomain(result: number): number {
  if (Number.isFinite(result)) return result;
  throw new UserError('math domain error: the result is not a finite number');
}

export const numberFilters: FunctionTable = {
  abs: simple(absolute),
  float: define({ default: 0 }, (input, args) => toFloat(input) ?? args.default),
  int: define(
    { default: 0n, base: 10n },
    (input, args) => toInteger(input, Number(asInteger(args.base, 'base'))) ?? args.default,
  ),
  log: define({ base: Math.E }, (input, args) => {
    const [value, base] = [operand(input), asFloat(args.base, 'base')];
    return inDomain(base === 10 ? Math.log10(value) : Math.log(value) / Math.log(base));
  }),
  pow: define({ y: REQUIRED }, (input, { y }) => inDomain(operand(input) ** asFloat(y, 'the power'))),
  root: define({ base: 2n }, (input, args) => {
    const [value, base] = [operand(input), toFloat(args.base) ?? asFloat(args.base, 'base')];
    return inDomain(base === 2 ? Math.sqrt(value) : value ** (1 / base));
  }),
  round: define({ precision: 0n, method: 'common' }, (input, { precision, method }) =>
    round(input, Number(asInteger(precision, 'precision')), asChoice(method, ['common', 'ceil', 'floor'], 'method')),
  ),
};
