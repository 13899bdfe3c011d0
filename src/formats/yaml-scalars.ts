import { parseTimestamp } from '../values/strptime.ts';
import type { Value } from '../values/value.ts';

export type ScalarType = 'str' | 'null' | 'bool' | 'int' | 'float' | 'timestamp' | 'merge' | 'value';

/** YAML 1.1's types as PyYAML tells them apart: `y` is text, and a float needs a dot and a signed exponent. */
const PATTERNS: readonly (readonly [ScalarType, RegExp])[] = [
  ['null', /^(?:~|null|Null|NULL|)$/],
  ['bool', /^(?:[Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|[Oo]n|ON|[Oo]ff|OFF)$/],
  ['int', /^[-+]?(?:0b[01_]+|0[0-7_]*|0x[\da-fA-F_]+|[1-9][\d_]*(?::[0-5]?\d)*)$/],
  ['float', /^(?:(?:[-+]?\d[\d_]*\.|\.\d)[\d_]*(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*)$/],
  ['float', /^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/],
  ['timestamp', /^\d{4}-\d\d-\d\d$/],
  ['timestamp', /^\d{4}-\d\d?-\d\d?(?:[Tt]|[ \t]+)\d\d?:\d\d:\d\d(?:\.\d*)?(?:[ \t]*(?:Z|[-+]\d\d?(?::\d\d)?))?$/],
  ['merge', /^<<$/],
  ['value', /^=$/],
];
const MAY_BE_TYPED = /^(?:[-+.\d~<=]|[yntfo][a-z]{1,4}$|$)/i;

/** The type that text has when it is written without quotes. */
export function plainScalarType(text: string): ScalarType {
  if (!MAY_BE_TYPED.test(text)) return 'str';
  return PATTERNS.find(([, pattern]) => pattern.test(text))?.[0] ?? 'str';
}

/** The value of a scalar of the given type, or `undefined` if the text is no such thing or the type is unknown. */
export function constructScalar(type: string, text: string): Value | undefined {
  switch (type) {
    case 'str':
      return text;
    case 'null':
      return null;
    case 'bool':
      return plainScalarType(text.toLowerCase()) === 'bool' ? /^(?:yes|true|on)$/i.test(text) : undefined;
    case 'int':
      return constructInteger(text.replaceAll('_', ''));
    case 'float':
      return constructFloat(text.replaceAll('_', '').toLowerCase());
    case 'timestamp':
      return plainScalarType(text) === 'timestamp' ? parseTimestamp(text) : undefined;
    case 'binary':
      return Buffer.from(text, 'base64').toString();
    default:
      return undefined;
  }
}

function constructInteger(text: string): bigint | undefined {
  if (plainScalarType(text) !== 'int') return undefined;
  const digits = text.replace(/^[-+]/, '');
  const size = /^0\d/.test(digits)
    ? BigInt(`0o${digits}`)
    : digits.split(':').reduce((sum, part) => sum * 60n + BigInt(part), 0n);
  return text.startsWith('-') ? -size : size;
}

function constructFloat(text: string): number | undefined {
  if (text === '.nan') return Number.NaN;
  const parts = text.replace(/^[-+]/, '').replace('.inf', 'Infinity').split(':');
  const size = parts.reduce((sum, part) => sum * 60 + Number(part), 0);
  if (text === '' || Number.isNaN(size)) return undefined;
  return text.startsWith('-') ? -size : size;
}
