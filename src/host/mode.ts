import { UserError } from '../errors.ts';

export const SETGID = 0o2000;

/** Permission bits, or a symbolic mode such as `u=rw,go-w`. */
export type Mode = number | string;

const CLAUSE = /^([ugoa]*)((?:[-+=][rwxXstugo]*)+)$/;
const SHIFTS: Readonly<Record<string, number>> = { u: 6, g: 3, o: 0 };
const SPECIAL_BITS: Readonly<Record<string, number>> = { u: 0o4000, g: 0o2000, o: 0o1000 };
const BITS: Readonly<Record<string, number>> = { r: 4, w: 2, x: 1 };

export function parseMode(written: string | number): Mode {
  const digits = typeof written === 'string' ? /^\s*(?:0o)?([0-7]+)\s*$/i.exec(written)?.[1] : undefined;
  const mode = digits === undefined ? written : Number.parseInt(digits, 8);
  const valid =
    typeof mode === 'number'
      ? Number.isInteger(mode) && mode >= 0 && mode <= 0o7777
      : mode.split(',').every((clause) => CLAUSE.test(clause));
  if (valid) return mode;
  throw new UserError(`mode must be in octal or symbolic form, and '${written}' is neither.`, {
    hint: 'Write it in quotes, as "0644" or "u=rw,go=r".',
  });
}

/** The bits that a path ends up with. */
export function resolveMode(mode: Mode, current: number, isDirectory: boolean, umask: number): number {
  if (typeof mode === 'number') return mode;
  let bits = current;
  for (const clause of mode.split(',')) {
    const [, who = '', operations = ''] = CLAUSE.exec(clause) ?? [];
    const classes = who === '' || who.includes('a') ? 'ugo' : who;
    for (const [, operator, letters = ''] of operations.matchAll(/([-+=])([^-+=]*)/g)) {
      for (const userClass of classes) {
        const named = namedBits(letters, userClass, bits, isDirectory, who === '' ? umask : 0);
        if (operator === '=') bits &= ~((7 << (SHIFTS[userClass] ?? 0)) | (SPECIAL_BITS[userClass] ?? 0));
        bits = operator === '-' ? bits & ~named : bits | named;
      }
    }
  }
  return bits;
}

function namedBits(letters: string, userClass: string, current: number, isDirectory: boolean, umask: number): number {
  const shift = SHIFTS[userClass] ?? 0;
  let bits = 0;
  for (const letter of letters) {
    if (letter in BITS) bits |= ((BITS[letter] ?? 0) << shift) & ~umask;
    else if (letter in SHIFTS) bits |= ((current >> (SHIFTS[letter] ?? 0)) & 7) << shift;
    else if (letter === 'X') bits |= isDirectory || current & 0o111 ? 1 << shift : 0;
    else if ((letter === 't') === (userClass === 'o')) bits |= SPECIAL_BITS[userClass] ?? 0;
  }
  return bits;
}

/** As Ansible reports a mode: `0644`, `01777`. */
export function formatMode(mode: number): string {
  return `0${mode.toString(8).padStart(3, '0')}`;
}
