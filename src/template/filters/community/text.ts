import { UserError } from '../../../errors.ts';
import { asChoice, asDict, asFloat, asText } from '../../../values/callable.ts';
import { roundFloat } from '../../../values/numbers.ts';
import { str } from '../../../values/python.ts';
import { PythonRandom } from '../../../values/random.ts';
import { splitText } from '../../../values/text.ts';
import type { Value } from '../../../values/value.ts';
import type { TemplateFunction } from '../../contract.ts';
import { define, type FunctionTable, simple } from '../define.ts';

const DAY_MS = 86_400_000;

/** Milliseconds in a unit of time, by its letter or its name. */
function unitLength(unit: string, days: { month: Value; year: Value }): number {
  const units: readonly (readonly [RegExp, number])[] = [
    [/^(?:ms|(?:millisecond|msec|msecond)s?)$/, 1],
    [/^(?:s|(?:sec|second)s?)$/, 1000],
    [/^(?:m|(?:min|minute)s?)$/, 60_000],
    [/^(?:h|hours?)$/, 3_600_000],
    [/^(?:d|days?)$/, DAY_MS],
    [/^(?:w|weeks?)$/, 7 * DAY_MS],
    [/^(?:mo|months?)$/, asFloat(days.month, 'month') * DAY_MS],
    [/^(?:y|years?)$/, asFloat(days.year, 'year') * DAY_MS],
  ];
  const length = units.find(([name]) => name.test(unit))?.[1];
  if (length === undefined)
    throw new UserError(`'${unit}' is not a unit of time`, { hint: 'Write a time like 1h 30m.' });
  return length;
}

function convertTime(time: Value, unit: string, days: { month: Value; year: Value }): number {
  const total = splitText(asText(time)).reduce((sum, part) => {
    const [, amount = '', written = part] = /^(-?\d+)(\w+)$/.exec(part) ?? [];
    return sum + Number(amount) * unitLength(written, days);
  }, 0);
  return roundFloat(total / unitLength(unit, days), 12);
}

const DAYS_SIGNATURE = { month: 30n, year: 365n };

function toUnit(unit: string): TemplateFunction {
  return define(DAYS_SIGNATURE, (input, days) => convertTime(input, unit, days));
}

const CRC_POLYNOMIAL = 0xedb88320;

/** `zlib.crc32` came only with Node 20.15. */
function crc32(text: string): string {
  let crc = -1;
  for (const byte of Buffer.from(text)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? CRC_POLYNOMIAL : 0);
  }
  return (~crc >>> 0).toString(16);
}

/** The least number that has ten hexadecimal digits, and the first that has eleven. */
const MAC_RANGE = [16n ** 9n, 16n ** 10n] as const;

export const randomMac = define({ seed: null }, (input, { seed }) => {
  const prefix = asText(input).toLowerCase();
  if (!/^[\da-f]{2}(?::[\da-f]{2}){0,4}$/.test(prefix))
    throw new UserError('the prefix must be 1 to 5 bytes, such as 52:54:00');
  const digits = (MAC_RANGE[0] + new PythonRandom(seed).below(MAC_RANGE[1] - MAC_RANGE[0])).toString(16);
  return (prefix + digits.replace(/../g, ':$&')).slice(0, '00:00:00:00:00:00'.length);
});

function toIni(input: Value): string {
  const sections = [...asDict(input)].sort(([a], [b]) => Number(b === 'DEFAULT') - Number(a === 'DEFAULT'));
  if (sections.length === 0) throw new UserError('an empty dictionary cannot be written as INI');
  const section = (name: Value, entries: Value): string[] => [
    `[${str(name)}]\n`,
    ...Array.from(
      asDict(entries, 'each section'),
      ([key, value]) => `${str(key)} = ${str(value).replaceAll('\n', '\n\t')}\n`,
    ),
  ];
  return sections.map(([name, entries]) => section(name, entries).join('')).join('\n');
}

export const communityTextFilters: FunctionTable = {
  crc32: simple((input) => crc32(asText(input))),
  to_days: toUnit('d'),
  to_hours: toUnit('h'),
  to_ini: simple(toIni),
  to_milliseconds: toUnit('ms'),
  to_minutes: toUnit('m'),
  to_months: toUnit('mo'),
  to_seconds: toUnit('s'),
  to_time_unit: define({ unit: 'ms', ...DAYS_SIGNATURE }, (input, args) => convertTime(input, str(args.unit), args)),
  to_weeks: toUnit('w'),
  to_years: toUnit('y'),
  unicode_normalize: define({ form: 'NFC' }, (input, { form }) =>
    asText(input).normalize(asChoice(form, ['NFC', 'NFD', 'NFKC', 'NFKD'], 'form')),
  ),
};
