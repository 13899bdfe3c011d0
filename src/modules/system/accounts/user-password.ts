import type { Change } from '../../changes/executors.ts';
import { ModuleFailure } from '../../contract.ts';
import { flags, programChange } from '../programs.ts';
import type { UserArguments } from './user-parameters.ts';

const SECONDS_PER_DAY = 86_400;

/** By the number of a method, how long its digest is. */
const DIGEST_LENGTHS: Readonly<Record<string, number>> = { 1: 22, 5: 43, 6: 86, y: 43 };

function looksHashed(password: string): boolean {
  if (['*', '!', '*'.repeat(13)].includes(password)) return true;
  if (/[*!]/.test(password)) return false;
  if (!password.includes('$')) return password.length === 13;
  const [, method = '', digest] = /^[^$]*\$([^$]*)\$(?:.*\$)?([A-Za-z0-9./=]*)$/.exec(password) ?? [];
  return digest !== undefined && digest.length === (DIGEST_LENGTHS[method] ?? digest.length);
}

/** The hash that the account should have, lock included; `current` is absent for a new account. */
function wantedHash(args: UserArguments, current: string | undefined): string | undefined {
  const given = current === undefined || args.update_password === 'always' ? args.password : undefined;
  const unlocked = (hash: string): string => hash.replace(/^!+/, '');
  // A lock is `password_lock`'s business, but `!` alone does close an account that has no password.
  const differs = (hash: string): boolean =>
    current === undefined || unlocked(hash) !== unlocked(current) || (current === '' && hash !== '');
  if (given !== undefined && differs(given)) {
    return args.password_lock ? `!${given}` : given;
  }
  if (current === undefined || args.password_lock === undefined) return current;
  if (args.password_lock) return current.startsWith('!') ? current : `!${current}`;
  // Unlocking an account that has no password would let anyone in.
  return unlocked(current) || current;
}

function ageingFlags(args: UserArguments, shadow: readonly string[] | undefined): string[] {
  const [, , , min, max, warn, inactive, expiry] = shadow ?? [];
  // A new account gets the host's defaults, whatever they are.
  const ifNew = (wanted: number | undefined, current: string | undefined): number | undefined =>
    shadow && wanted === Number(current || -1) ? undefined : wanted;
  const day = args.expires === undefined ? undefined : Math.max(-1, Math.floor(args.expires / SECONDS_PER_DAY));
  return flags({
    '-m': ifNew(args.password_expire_min, min),
    '-M': ifNew(args.password_expire_max, max),
    '-W': ifNew(args.password_expire_warn, warn),
    '-I': ifNew(args.password_expire_account_disable, inactive),
    '-E': ifNew(day, expiry),
  });
}

/** `shadow` holds the fields of the account's shadow entry, and is absent for an account yet to be made. */
export function passwordChanges(
  args: UserArguments,
  shadow: readonly string[] | undefined,
  { isReadable, shadowSuite }: { readonly isReadable: boolean; readonly shadowSuite: boolean },
  warn: (message: string) => void,
): Change[] {
  const { name, password } = args;
  if (password !== undefined && /[:\n]/.test(password)) {
    throw new ModuleFailure(
      'A password hash cannot hold a colon or a line break.',
      {},
      'Use the password_hash filter.',
    );
  }
  if (password && !looksHashed(password)) {
    warn(
      "The input password appears not to have been hashed. The 'password' argument must be encrypted for this module to work properly.",
    );
  }
  if (!shadow && args.system && (args.expires ?? -1) >= 0)
    warn(`The system account ${name} gets its expiry at once. Under Ansible it does at the next run.`);
  const hash = wantedHash(args, shadow?.[1]);
  const ageing = ageingFlags(args, shadow);
  const changes: Change[] = [];
  const wantsEntry = [hash, args.password_lock, args.expires].some((each) => each !== undefined) || ageing.length > 0;
  if (shadow?.length === 0 && wantsEntry) {
    if (!isReadable) throw new ModuleFailure(`The shadow entry of ${name} cannot be read.`, {}, 'Set `become: true`.');
    // An account that was written into /etc/passwd by hand has no entry, and usermod makes one.
    if (args.expires !== undefined)
      changes.push(programChange({ summary: `give ${name} a shadow entry`, argv: ['usermod', '-e', '', '--', name] }));
  }
  const current = shadow?.[1];
  if (current === '' && hash === '!' && !args.password_lock)
    warn(`${name} has no password and is locked now. Ansible takes '!' for no change, and leaves it open.`);
  // chpasswd would also start the password's age anew.
  const lockFlag = hash === `!${current}` ? '-L' : current === `!${hash}` ? '-U' : undefined;
  if (lockFlag && shadowSuite && hash && args.password_lock === (lockFlag === '-L')) {
    const summary = `${args.password_lock ? 'lock' : 'unlock'} the password of ${name}`;
    changes.push(programChange({ summary, argv: ['usermod', lockFlag, '--', name] }));
  } else if (hash !== current) {
    const stdin = Buffer.from(`${name}:${hash}\n`);
    changes.push(programChange({ summary: `set the password of ${name}`, argv: ['chpasswd', '-e'], stdin }));
  }
  if (ageing.length > 0) {
    changes.push(programChange({ summary: `set when ${name} expires`, argv: ['chage', ...ageing, '--', name] }));
  }
  return changes;
}
