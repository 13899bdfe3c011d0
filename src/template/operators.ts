import { UserError } from '../errors.ts';
import { checkSize } from '../values/callable.ts';
import { isNumeric } from '../values/compare.ts';
import { percentFormat } from '../values/format.ts';
import { divideFloored } from '../values/numbers.ts';
import { defined, typeName } from '../values/python.ts';
import { PyObject, Tuple, tuple, type Value } from '../values/value.ts';
import { MAX_INTEGER_BITS } from './limits.ts';

type Operation = (a: Value, b: Value) => Value;

interface Arithmetic {
  readonly integers: (a: bigint, b: bigint) => Value;
  readonly floats: (a: number, b: number) => number;
  /** For operands that are not both numbers; `undefined` if the operator does not apply to them. */
  readonly others?: (a: Value, b: Value) => Value | undefined;
}

function operation(symbol: string, { integers, floats, others }: Arithmetic): Operation {
  return (a, b) => {
    if (isNumeric(a) && isNumeric(b)) {
      const isFloat = typeof a === 'number' || typeof b === 'number';
      return isFloat ? floats(Number(a), Number(b)) : integers(BigInt(a), BigInt(b));
    }
    const result =
      others?.(defined(a), defined(b)) ??
      (a instanceof PyObject ? defined(a).operate?.(symbol, defined(b), false) : undefined) ??
      (b instanceof PyObject ? defined(b).operate?.(symbol, a, true) : undefined);
    if (result !== undefined) return result;
    const mixesText = (typeof a === 'string' && isNumeric(b)) || (typeof b === 'string' && isNumeric(a));
    throw new UserError(`unsupported operand type(s) for ${symbol}: '${typeName(a)}' and '${typeName(b)}'`, {
      hint: mixesText ? 'Turn the text into a number with the int filter, or join the two as text with ~.' : undefined,
    });
  };
}

function divisor<T extends bigint | number>(value: T): T {
  if (Number(value) === 0) throw new UserError('division by zero');
  return value;
}

function checkBits(bits: number): void {
  if (bits > MAX_INTEGER_BITS) throw new UserError(`The result would have more than ${MAX_INTEGER_BITS} bits`);
}

const bitsOf = (value: bigint): number => value.toString(16).length * 4;

function joinSequences(a: Value, b: Value): Value | undefined {
  if (typeof a === 'string' && typeof b === 'string') return a + b;
  if (!Array.isArray(a) || !Array.isArray(b) || a instanceof Tuple !== b instanceof Tuple) return undefined;
  checkSize(a.length + b.length, 'the length of the list');
  return a instanceof Tuple ? tuple([...a, ...b]) : [...a, ...b];
}

function repeat(sequence: Value, count: Value): Value | undefined {
  if (typeof count !== 'bigint' && typeof count !== 'boolean') return undefined;
  if (typeof sequence !== 'string' && !Array.isArray(sequence)) return undefined;
  const times = sequence.length === 0 ? 0 : Math.max(0, Number(count));
  checkSize(sequence.length * times, 'the length of the result');
  if (typeof sequence === 'string') return sequence.repeat(times);
  const items = Array.from(
    { length: sequence.length * times },
    (_, index) => sequence[index % sequence.length] ?? null,
  );
  return sequence instanceof Tuple ? tuple(items) : items;
}

/** Python's remainder takes the sign of the divisor. */
function floatRemainder(a: number, b: number): number {
  const remainder = a % divisor(b);
  if (remainder === 0) return b < 0 ? -0 : 0;
  return remainder < 0 !== b < 0 ? remainder + b : remainder;
}

function floatPower(base: number, exponent: number): number {
  if (exponent < 0) divisor(base);
  const result = base === 1 ? 1 : base ** exponent;
  if (Number.isFinite(result) || !Number.isFinite(base) || !Number.isFinite(exponent)) return result;
  throw new UserError(Number.isNaN(result) ? 'The power is not a real number' : 'The power is too large');
}

export const add: Operation = operation('+', {
  integers: (a, b) => a + b,
  floats: (a, b) => a + b,
  others: joinSequences,
});

export const subtract: Operation = operation('-', { integers: (a, b) => a - b, floats: (a, b) => a - b });

export const multiply: Operation = operation('*', {
  integers(a, b) {
    checkBits(bitsOf(a) + bitsOf(b));
    return a * b;
  },
  floats: (a, b) => a * b,
  others: (a, b) => repeat(a, b) ?? repeat(b, a),
});

export const divide: Operation = operation('/', {
  integers: (a, b) => Number(a) / Number(divisor(b)),
  floats: (a, b) => a / divisor(b),
});

export const floorDivide: Operation = operation('//', {
  integers: (a, b) => divideFloored(a, divisor(b)),
  floats: (a, b) => Math.round((a - floatRemainder(a, b)) / b) || 0 * (a / b),
});

export const modulo: Operation = operation('%', {
  integers: (a, b) => a - b * divideFloored(a, divisor(b)),
  floats: floatRemainder,
  others: (a, b) => (typeof a === 'string' ? percentFormat(a, b) : undefined),
});

export const power: Operation = operation('**', {
  integers(base, exponent) {
    if (exponent < 0n) return floatPower(Number(base), Number(exponent));
    if (base > 1n || base < -1n)
      checkBits(Math.min(bitsOf(base), Math.log2(Math.abs(Number(base)))) * Number(exponent));
    return base ** exponent;
  },
  floats: floatPower,
});

export function applySign(sign: '+' | '-', operand: Value): Value {
  if (!isNumeric(operand)) throw new UserError(`bad operand type for unary ${sign}: '${typeName(defined(operand))}'`);
  const number = typeof operand === 'boolean' ? BigInt(operand) : operand;
  return sign === '-' ? -number : number;
}
