import { strip } from './text.ts';

const PREFIX_BASES: Readonly<Record<string, number>> = { '0b': 2, '0o': 8, '0x': 16 };

/** Python's `int(text, base)`, or `undefined` if the text is no integer. */
export function parseInteger(text: string, base = 10): bigint | undefined {
  if (base === 10 && /^-?\d+$/.test(text)) return BigInt(text);
  let [, sign, digits = ''] = /^([-+]?)(.*)$/s.exec(strip(text).toLowerCase()) ?? [];
  let radix = base || 10;
  const prefixBase = PREFIX_BASES[digits.slice(0, 2)];
  if (prefixBase && (base === 0 || base === prefixBase)) [radix, digits] = [prefixBase, digits.replace(/^.._?/, '')];
  else if (base === 0 && /^0.*[1-9]/.test(digits)) return undefined;
  if (radix < 2 || radix > 36 || !/^[\da-z]+(?:_[\da-z]+)*$/.test(digits)) return undefined;
  const values = [...digits.replaceAll('_', '')].map((digit) => Number.parseInt(digit, radix));
  if (values.some(Number.isNaN)) return undefined;
  const size = values.reduce((sum, digit) => sum * BigInt(radix) + BigInt(digit), 0n);
  return sign === '-' ? -size : size;
}

/** Python's `float(text)`, or `undefined` if the text is no number. */
export function parseFloatText(text: string): number | undefined {
  const plain = strip(text)
    .toLowerCase()
    .replace(/(?<=\d)_(?=\d)/g, '');
  if (/^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/.test(plain)) return Number(plain);
  if (/^[-+]?inf(?:inity)?$/.test(plain)) return plain.startsWith('-') ? -Infinity : Infinity;
  return /^[-+]?nan$/.test(plain) ? Number.NaN : undefined;
}

/** The quotient rounded to the nearest integer, and a tie to the even one. `divisor` is positive. */
export function divideRounded(dividend: bigint, divisor: bigint): bigint {
  if (dividend < 0n) return -divideRounded(-dividend, divisor);
  const quotient = dividend / divisor;
  const excess = (dividend % divisor) * 2n - divisor;
  return excess > 0n || (excess === 0n && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** The quotient rounded down, as Python's `//` gives it. */
export function divideFloored(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  return dividend % divisor !== 0n && dividend < 0n !== divisor < 0n ? quotient - 1n : quotient;
}

/** A finite float times `10 ** places`, rounded exactly. JavaScript's own `toFixed` rounds ties up, not to even. */
export function scaledDigits(value: number, places: number): bigint {
  let [whole, divisor] = [value, 1n];
  while (!Number.isInteger(whole)) [whole, divisor] = [whole * 2, divisor * 2n];
  const scale = 10n ** BigInt(Math.abs(places));
  return places >= 0 ? divideRounded(BigInt(whole) * scale, divisor) : divideRounded(BigInt(whole), divisor * scale);
}

/** No float has a digit further than this from its decimal point. */
const FLOAT_PLACES = 330;

/** Python's `round(value, places)` of a float. */
export function roundFloat(value: number, places: number): number {
  if (!Number.isFinite(value) || places > FLOAT_PLACES) return value;
  if (places < -FLOAT_PLACES) return 0 * value;
  return Number(`${scaledDigits(value, places)}e${-places}`) || 0 * value;
}
