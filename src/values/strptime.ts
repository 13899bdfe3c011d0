import { UserError } from '../errors.ts';
import { DateTime } from './datetime.ts';
import { COMPOSITES, MONTHS, WEEKDAYS } from './strftime.ts';

const abbreviated = (names: readonly string[]): string => names.map((name) => name.slice(0, 3)).join('|');
const DAY_OF_MONTH = '3[01]|[12]\\d|0?[1-9]| [1-9]';

const DIRECTIVES: Readonly<Record<string, string>> = {
  a: abbreviated(WEEKDAYS),
  A: WEEKDAYS.join('|'),
  b: abbreviated(MONTHS),
  B: MONTHS.join('|'),
  d: DAY_OF_MONTH,
  e: DAY_OF_MONTH,
  f: '\\d{1,6}',
  H: '2[0-3]|[01]?\\d',
  I: '1[0-2]|0?[1-9]',
  j: '36[0-6]|3[0-5]\\d|[12]\\d\\d|0?[1-9]\\d|0{0,2}[1-9]',
  m: '1[0-2]|0?[1-9]',
  M: '[0-5]?\\d',
  p: 'am|pm',
  S: '[0-5]?\\d',
  u: '[1-7]',
  w: '[0-6]',
  y: '\\d\\d',
  Y: '\\d{4}',
  z: '[-+]\\d\\d:?[0-5]\\d(?::?[0-5]\\d)?|Z',
  Z: 'utc|gmt',
  '%': '%',
};

/** Python's `datetime.strptime`. */
export function strptime(text: string, format: string): DateTime {
  const letters: string[] = [];
  const source = format
    .replace(/%(.)/g, (directive, letter) => COMPOSITES[letter] ?? directive)
    .replace(/%(.?)|(\s+)|[^\w]/g, (piece, letter: string | undefined, space) => {
      if (letter === undefined) return space ? '\\s+' : `\\${piece}`;
      if (!DIRECTIVES[letter])
        throw new UserError(`the directive '${piece}' in the format '${format}' is not supported`);
      letters.push(letter);
      return `(${DIRECTIVES[letter]})`;
    });
  const found = new RegExp(`^${source}$`, 'i').exec(text);
  if (!found) throw new UserError(`time data '${text}' does not match format '${format}'`);
  return assemble(Object.fromEntries(letters.map((letter, index) => [letter, found[index + 1]?.toLowerCase()])));
}

function assemble(read: Readonly<Record<string, string | undefined>>): DateTime {
  const shortYear = read.y && Number(read.y) + (Number(read.y) < 69 ? 2000 : 1900);
  const year = Number(read.Y ?? shortYear ?? 1900);
  const monthName = read.B ?? read.b;
  let month = monthName
    ? MONTHS.findIndex((name) => name.toLowerCase().startsWith(monthName)) + 1
    : Number(read.m ?? 1);
  let day = Number(read.d ?? read.e ?? 1);
  if (read.j) {
    const date = new Date(new Date(0).setUTCFullYear(year, 0, Number(read.j)));
    [month, day] = [date.getUTCMonth() + 1, date.getUTCDate()];
  }
  const hour = read.I ? (Number(read.I) % 12) + (read.p === 'pm' ? 12 : 0) : Number(read.H ?? 0);
  const time = [hour, Number(read.M ?? 0), Number(read.S ?? 0), microseconds(read.f)];
  return DateTime.of([year, month, day, ...time], offsetOf(read.z));
}

function microseconds(fraction = ''): number {
  return Number(fraction.slice(0, 6).padEnd(6, '0'));
}

function offsetOf(zone: string | undefined): number | null {
  if (zone === undefined) return null;
  const [hours = 0, minutes = 0, seconds = 0] = zone.match(/\d\d?/g)?.map(Number) ?? [];
  return (zone.startsWith('-') ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
}

/** A date or time that has the form of YAML's `timestamp` type. */
export function parseTimestamp(text: string): DateTime {
  const [, clock = '', fraction, zone] = /^([\d-]+(?:[Tt \t]+[\d:]+)?)(?:\.(\d*))?[ \t]*(.+)?$/.exec(text) ?? [];
  const fields = clock.split(/\D+/).map(Number);
  return DateTime.of(fields.length > 3 ? [...fields, microseconds(fraction)] : fields, offsetOf(zone));
}
