export const MONTHS = 'January February March April May June July August September October November December'.split(
  ' ',
);
export const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

/** Directives that are short for others, as in the C locale. */
export const COMPOSITES: Readonly<Record<string, string>> = {
  c: '%a %b %e %H:%M:%S %Y',
  D: '%m/%d/%y',
  F: '%Y-%m-%d',
  h: '%b',
  r: '%I:%M:%S %p',
  R: '%H:%M',
  T: '%H:%M:%S',
  x: '%m/%d/%y',
  X: '%H:%M:%S',
};

export interface Moment {
  /** Its UTC fields are what the clock on the wall shows. */
  readonly wall: Date;
  readonly microsecond: number;
  /** Seconds east of UTC, if the zone is known. */
  readonly offset: number | null;
  timestamp(): number;
}

const DAY_MS = 86_400_000;

/** Counts from 0. */
function dayOfYear(date: Date): number {
  return Math.round((date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY_MS);
}

/** Monday is 0. */
export function weekdayOf(date: Date): number {
  return (date.getUTCDay() + 6) % 7;
}

/** An ISO week belongs to the year that holds its Thursday. */
export function isoWeekOf(date: Date): { year: number; week: number } {
  const thursday = new Date(date.getTime() + (3 - weekdayOf(date)) * DAY_MS);
  return { year: thursday.getUTCFullYear(), week: Math.floor(dayOfYear(thursday) / 7) + 1 };
}

export function formatOffset(offset: number | null, separator: string): string {
  if (offset === null) return '';
  const clock = new Date(Math.abs(offset) * 1000).toISOString().slice(11, 19).replace(/:00$/, '');
  return (offset < 0 ? '-' : '+') + clock.replaceAll(':', separator);
}

type NumberField = readonly [width: number, padding: string, value: (wall: Date, moment: Moment) => number];

const NUMBERS: Readonly<Record<string, NumberField>> = {
  C: [2, '0', (wall) => Math.floor(wall.getUTCFullYear() / 100)],
  d: [2, '0', (wall) => wall.getUTCDate()],
  e: [2, ' ', (wall) => wall.getUTCDate()],
  f: [6, '0', (_, moment) => moment.microsecond],
  g: [2, '0', (wall) => isoWeekOf(wall).year % 100],
  G: [4, '0', (wall) => isoWeekOf(wall).year],
  H: [2, '0', (wall) => wall.getUTCHours()],
  I: [2, '0', (wall) => wall.getUTCHours() % 12 || 12],
  j: [3, '0', (wall) => dayOfYear(wall) + 1],
  k: [2, ' ', (wall) => wall.getUTCHours()],
  l: [2, ' ', (wall) => wall.getUTCHours() % 12 || 12],
  m: [2, '0', (wall) => wall.getUTCMonth() + 1],
  M: [2, '0', (wall) => wall.getUTCMinutes()],
  s: [1, '0', (_, moment) => Math.floor(moment.timestamp())],
  S: [2, '0', (wall) => wall.getUTCSeconds()],
  u: [1, '0', (wall) => weekdayOf(wall) + 1],
  U: [2, '0', (wall) => Math.floor((dayOfYear(wall) + 7 - wall.getUTCDay()) / 7)],
  V: [2, '0', (wall) => isoWeekOf(wall).week],
  w: [1, '0', (wall) => wall.getUTCDay()],
  W: [2, '0', (wall) => Math.floor((dayOfYear(wall) + 7 - weekdayOf(wall)) / 7)],
  y: [2, '0', (wall) => wall.getUTCFullYear() % 100],
  Y: [4, '0', (wall) => wall.getUTCFullYear()],
};

const WORDS: Readonly<Record<string, (wall: Date, moment: Moment) => string | undefined>> = {
  a: (wall) => WEEKDAYS[wall.getUTCDay()]?.slice(0, 3),
  A: (wall) => WEEKDAYS[wall.getUTCDay()],
  b: (wall) => MONTHS[wall.getUTCMonth()]?.slice(0, 3),
  B: (wall) => MONTHS[wall.getUTCMonth()],
  n: () => '\n',
  p: (wall) => (wall.getUTCHours() < 12 ? 'AM' : 'PM'),
  P: (wall) => (wall.getUTCHours() < 12 ? 'am' : 'pm'),
  t: () => '\t',
  z: (_, { offset }) => formatOffset(offset, ''),
  ':z': (_, { offset }) => formatOffset(offset, ':'),
  Z: (_, { offset }) => (offset === null ? '' : `UTC${offset ? formatOffset(offset, ':') : ''}`),
  '%': () => '%',
};

/** `strftime` as Python has it on Linux, with the `-`, `_`, `0` and `^` flags. Unknown directives stay as they are. */
export function strftime(format: string, moment: Moment): string {
  return format.replace(/%([-_0^]?)(:z|.)/g, (directive, flag: string, letter: string) => {
    const [number, composite] = [NUMBERS[letter], COMPOSITES[letter]];
    if (number) {
      const [width, padding, value] = number;
      return String(value(moment.wall, moment)).padStart(width, { '-': '', _: ' ', 0: '0' }[flag] ?? padding);
    }
    const text = composite ? strftime(composite, moment) : (WORDS[letter]?.(moment.wall, moment) ?? directive);
    return flag === '^' ? text.toUpperCase() : text;
  });
}
