import { UserError } from '../../../errors.ts';
import { asChoice } from '../../../values/callable.ts';
import { repr, str } from '../../../values/python.ts';
import type { Value } from '../../../values/value.ts';
import { define, type FunctionTable } from '../define.ts';
import { subjectOf } from './ipaddr.ts';

const MAC_DIGITS = 12;

/** The twelve lower-case digits of a MAC address in any of its usual notations. */
function macDigits(text: string): string | undefined {
  const groups = text.toLowerCase().split(/[-:.]/);
  const width = MAC_DIGITS / groups.length;
  const shortest = groups.length < 3 ? width - 1 : 1;
  const isValid = groups.every(
    (group) => /^[\da-f]+$/.test(group) && group.length <= width && group.length >= shortest,
  );
  return isValid && [1, 2, 3, 6].includes(groups.length)
    ? groups.map((group) => group.padStart(width, '0')).join('')
    : undefined;
}

const grouped = (digits: string, group: RegExp, separator: string): string =>
  digits.match(group)?.join(separator) ?? '';
const windows = (digits: string): string => grouped(digits, /../g, '-').toUpperCase();
const postgres = (digits: string): string => grouped(digits, /.{6}/g, ':');

const NOTATIONS = {
  bare: (digits: string) => digits.toUpperCase(),
  bool: () => true,
  cisco: (digits: string) => grouped(digits, /..../g, '.'),
  eui48: windows,
  int: (digits: string) => BigInt(`0x${digits}`),
  linux: (digits: string) => grouped(digits, /../g, ':'),
  pgsql: postgres,
  postgresql: postgres,
  psql: postgres,
  unix: (digits: string) => grouped(digits, /../g, ':').replace(/\b0\B/g, ''),
  win: windows,
} satisfies Record<string, (digits: string) => Value>;

const hwaddr = define({ query: '' }, (input, { query }) => {
  const digits = macDigits(str(input));
  if (query === '') return digits === undefined ? null : input;
  const notation = asChoice(query, Object.keys(NOTATIONS) as (keyof typeof NOTATIONS)[], 'the query');
  if (digits !== undefined) return NOTATIONS[notation](digits);
  if (notation === 'bool') return false;
  throw new UserError(`${repr(input)} is not a hardware address`);
});

const LOCAL_BIT = 1n << 57n;

export const hardwareFilters: FunctionTable = {
  hwaddr,
  macaddr: hwaddr,
  slaac: define({ query: '' }, (input, { query }) => {
    const [ip, digits] = [subjectOf(input, 6)?.ip, macDigits(str(query))];
    if (!ip || !digits) return false;
    return ip.format(ip.first | (BigInt(`0x${digits.slice(0, 6)}fffe${digits.slice(6)}`) ^ LOCAL_BIT));
  }),
};
