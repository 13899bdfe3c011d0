import { UserError } from '../errors.ts';
import { checkSize } from './callable.ts';
import { scaledDigits } from './numbers.ts';
import { repr, str, typeName } from './python.ts';
import { characterCount } from './text.ts';
import { PyObject, type Value } from './value.ts';

/** Python's format specification, taken apart. */
export interface FormatSpec {
  readonly type: string;
  readonly fill?: string;
  readonly align?: string;
  readonly sign?: string;
  readonly alternate?: boolean;
  readonly width?: number;
  readonly grouping?: string;
  readonly precision?: number;
}

const SPEC = /^(?:(.)?([<>=^]))?([-+ ])?(#)?(0)?(\d+)?([,_])?(?:\.(\d+))?([a-zA-Z%])?$/su;
const BASES: Readonly<Record<string, number>> = { '': 10, d: 10, n: 10, b: 2, o: 8, x: 16, X: 16 };

/** Python's `format(value, specification)`. */
export function formatValue(value: Value, specification: string): string {
  if (specification === '') return str(value);
  if (value instanceof PyObject && value.format) return value.format(specification);
  const parts = SPEC.exec(specification);
  if (!parts) throw new UserError(`Invalid format specifier '${specification}'`);
  const [, fill, align, sign, alternate, zero, width, grouping, precision, type = ''] = parts;
  const spec: FormatSpec = {
    type,
    fill: fill ?? zero,
    align: align ?? (typeof value === 'string' ? '<' : zero && '='),
    sign,
    alternate: alternate !== undefined,
    width: Number(width ?? 0),
    grouping,
    precision: precision === undefined ? undefined : Number(precision),
  };
  if (typeof value === 'string' && /^s?$/.test(type) && !sign && !grouping && !alternate && align !== '=')
    return formatText(value, spec);
  if (typeof value === 'bigint' || typeof value === 'boolean') {
    if (type === 'c') return formatText(characterOf(BigInt(value)), spec);
    const isGroupable = grouping !== ',' || BASES[type] === 10;
    if (type in BASES && precision === undefined && isGroupable) return formatInteger(BigInt(value), spec);
    if (/[eEfFgG%]/.test(type)) return formatFloat(Number(value), spec);
  }
  if (typeof value === 'number' && /^[eEfFgGn%]?$/.test(type)) return formatFloat(value, spec);
  throw new UserError(`the format '${specification}' does not suit a value of type '${typeName(value)}'`);
}

export function characterOf(code: bigint): string {
  if (code < 0n || code > 0x10ffffn) throw new UserError(`${code} is not the number of a character`);
  return String.fromCodePoint(Number(code));
}

export function formatText(text: string, spec: FormatSpec): string {
  return pad('', spec.precision === undefined ? text : [...text].slice(0, spec.precision).join(''), spec);
}

/** A precision, which only `%` formats may give, is the least number of digits. */
export function formatInteger(value: bigint, spec: FormatSpec): string {
  const base = BASES[spec.type] ?? 10;
  const digits = (value < 0n ? -value : value)
    .toString(base)
    .padStart(checkSize(spec.precision ?? 0, 'precision'), '0');
  const prefix = signOf(value < 0n, spec) + (spec.alternate && base !== 10 ? `0${spec.type}` : '');
  const body = group(digits, base === 10 ? 3 : 4, prefix.length, spec);
  return pad(prefix, spec.type === 'X' ? body.toUpperCase() : body, spec);
}

export function formatFloat(value: number, spec: FormatSpec): string {
  const size = Math.abs(spec.type === '%' ? value * 100 : value);
  const sign = signOf(value < 0 || Object.is(value, -0), spec);
  let text = Number.isFinite(size) ? floatDigits(size, spec) : repr(size);
  if (spec.alternate) text = text.replace(/^\d+(?=e|$)/, '$&.');
  if (spec.type === '%') text += '%';
  text = text.replace(/^\d+/, (whole) => group(whole, 3, sign.length + text.length - whole.length, spec));
  return pad(sign, /[EFG]/.test(spec.type) ? text.toUpperCase() : text, spec);
}

function floatDigits(size: number, { type, precision, alternate }: FormatSpec): string {
  if (type === '' && precision === undefined) return repr(size);
  const places = checkSize(precision ?? 6, 'precision');
  if (/[fF%]/.test(type)) return fixed(size, places);
  if (/[eE]/.test(type)) return exponential(size, places).text;
  const significant = Math.max(1, places);
  const { text, exponent } = exponential(size, significant - 1);
  const isFixed = exponent >= -4 && exponent < (type === '' ? significant - 1 : significant);
  const full = isFixed ? fixed(size, significant - 1 - exponent) : text;
  if (alternate) return full;
  const short = full.replace(/\.0*(?=e|$)|(?<=\.\d*[1-9])0+(?=e|$)/, '');
  return type === '' && /^\d+$/.test(short) ? `${short}.0` : short;
}

function fixed(size: number, places: number): string {
  return withPoint(scaledDigits(size, places), places);
}

function withPoint(scaled: bigint, places: number): string {
  const digits = String(scaled).padStart(places + 1, '0');
  return places === 0 ? digits : `${digits.slice(0, -places)}.${digits.slice(-places)}`;
}

function exponential(size: number, places: number): { text: string; exponent: number } {
  let exponent = Number(size.toExponential(100).split('e')[1]);
  if (String(scaledDigits(size, places - exponent)).length > places + 1) exponent++;
  const suffix = `e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
  return { text: withPoint(scaledDigits(size, places - exponent), places) + suffix, exponent };
}

function signOf(negative: boolean, { sign }: FormatSpec): string {
  if (negative) return '-';
  return sign === '+' || sign === ' ' ? sign : '';
}

/** Zeros that pad a number are grouped with its digits. `others` counts the characters around the digits. */
function group(
  digits: string,
  every: number,
  others: number,
  { grouping, fill, align, width = 0 }: FormatSpec,
): string {
  if (!grouping) return digits;
  const room = fill === '0' && align === '=' ? checkSize(width, 'width') - others : 0;
  const padded = digits.padStart(room - Math.floor((room - 1) / (every + 1)), '0');
  return [...padded]
    .map((digit, at) => (at > 0 && (padded.length - at) % every === 0 ? grouping + digit : digit))
    .join('');
}

function pad(prefix: string, body: string, { fill = ' ', align = '>', width = 0 }: FormatSpec): string {
  const margin = Math.max(0, checkSize(width, 'width') - prefix.length - characterCount(body));
  if (align === '=') return prefix + fill.repeat(margin) + body;
  const left = { '<': 0, '^': margin >> 1 }[align] ?? margin;
  return fill.repeat(left) + prefix + body + fill.repeat(margin - left);
}
