import { UserError } from '../../errors.ts';
import { asFloat } from '../../values/callable.ts';
import { isNumeric } from '../../values/compare.ts';
import { formatValue } from '../../values/format-spec.ts';
import { scaledDigits } from '../../values/numbers.ts';
import { str, truthy, typeName } from '../../values/python.ts';
import type { Value } from '../../values/value.ts';
import { define, type FunctionTable } from './define.ts';
import { toFloat } from './numbers.ts';

/** The letter at index N stands for 1024 to the Nth. */
const UNITS = 'BKMGTPEZY';
const UNIT_WORDS = ['', 'kilo', 'mega', 'giga', 'tera', 'peta', 'exa', 'zetta', 'yotta'];

function fileSize(bytes: number, binary: boolean): string {
  const base = binary ? 1024 : 1000;
  if (bytes === 1) return '1 Byte';
  if (bytes < base) return `${Math.trunc(bytes)} Bytes`;
  let power = 1;
  while (power < UNITS.length - 1 && bytes >= base ** (power + 1)) power++;
  const unit = binary ? `${UNITS[power]}iB` : `${UNITS[power]}B`.replace('K', 'k');
  return `${formatValue(bytes / base ** power, '.1f')} ${unit}`;
}

function humanReadable(size: number, isBits: boolean, unit: string | undefined): string {
  const fits = (letter: string, power: number): boolean =>
    unit ? unit.toUpperCase() === letter : size >= 1024 ** power;
  const power = Math.max(0, [...UNITS].findLastIndex(fits));
  const word = isBits ? 'bits' : 'Bytes';
  return `${formatValue(size / 1024 ** power, '.2f')} ${power === 0 ? word : `${UNITS[power]}${word[0]}`}`;
}

/** A size such as `1.5G`, `10 MB` or `2 kilobytes`, in bytes (or bits). */
export function humanToBytes(text: string, defaultUnit?: string, isBits = false): bigint {
  const [, amount, unit = defaultUnit ?? 'B'] = /^(\d*\.?\d+)\s*([A-Za-z]+)?\s*$/.exec(text) ?? [];
  if (amount === undefined)
    throw new UserError(`'${text}' is not a size`, { hint: 'Write it like 512, 10M or 1.5 GB.' });
  const power = UNITS.indexOf(unit.charAt(0).toUpperCase());
  const [letter, word] = isBits ? ['b', 'bit'] : ['B', 'byte'];
  const spellings = [`${UNITS[power]}${letter}`, `${UNIT_WORDS[power]}${word}`];
  if (power < 0 || (unit.length > 1 && unit !== spellings[0] && unit.toLowerCase() !== spellings[1])) {
    throw new UserError(`'${text}' has an unknown unit`, { hint: `Write it like M, M${letter} or mega${word}.` });
  }
  return scaledDigits(Number(amount) * 1024 ** power, 0);
}

function byteCount(value: Value): number {
  if (isNumeric(value)) return Number(value);
  throw new UserError(`it failed on bad input, a ${typeName(value)} and not a number`, {
    hint: 'Use the int filter first.',
  });
}

export const sizeFilters: FunctionTable = {
  filesizeformat: define({ binary: false }, (input, { binary }) =>
    fileSize(toFloat(input) ?? asFloat(input), truthy(binary)),
  ),
  human_readable: define({ isbits: false, unit: null }, (input, { isbits, unit }) =>
    humanReadable(byteCount(input), truthy(isbits), unit === null ? undefined : str(unit)),
  ),
  human_to_bytes: define({ default_unit: null, isbits: false }, (input, { default_unit, isbits }) =>
    humanToBytes(str(input), default_unit === null ? undefined : str(default_unit), truthy(isbits)),
  ),
};
