import type { Change } from '../../changes/executors.ts';
import { ModuleFailure } from '../../contract.ts';
import { flags, programChange } from '../programs.ts';
import type { UserArguments } from './user-parameters.ts';

const SECONDS_PER_DAY = 86_400;

/** The hash that the account should have, lock included; `current` is absent for a new account. */
function wantedHash(args: UserArguments, current: string | undefined): string | undefined {
  const given = current === undefined || args.update_password === 'always' ? args.password : undefined;
  const unlocked = (hash: string): string => hash.replace(/^!+/, '');
  // A lock before a hash is `password_lock`'s business, but `!` alone differs from having no password.
  const essence = (hash: string): string => unlocked(hash) || hash.slice(0, 1);
  if (given !== undefined && (current === undefined || essence(given) !== essence(current))) {
    return args.password_lock ? `!${unlocked(given)}` : given;
  }
  if (current === undefined || args.password_lock === undefined) return current;
  if (args.password_lock) return current.startsWith('!') ? current : `!${current}`;
  // Unlocking an account that has no password would let anyone in.
  return unlocked(current) || current;
}

function ageingFlags(args: UserArguments, shadow: readonly string[]): string[] {
  const [, , , min, max, warn, inactive, expiry] = shadow;
  const ifNew = (wanted: number | undefined, current: string | undefined): number | undefined =>
    wanted === Number(current || -1) ? undefined : wanted;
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
  if (password && !/^(!*\$.+\$.+|[!*]+|[\w./]{13})$/.test(password)) {
    warn(
      "The input password appears not to have been hashed. The 'password' argument must be encrypted for this module to work properly.",
    );
  }
  const hash = wantedHash(args, shadow?.[1]);
  const ageing = ageingFlags(args, shadow ?? []);
  if (
    shadow &&
    shadow[1] === undefined &&
    (hash !== undefined || args.password_lock !== undefined || ageing.length > 0)
  ) {
    throw new ModuleFailure(`The shadow entry of ${name} cannot be read.`, {}, 'Set `become: true`.');
  }
  const changes: Change[] = [];
  if (hash !== shadow?.[1]) {
    const stdin = Buffer.from(`${name}:${hash}\n`);
    changes.push(programChange({ summary: `set the password of ${name}`, argv: ['chpasswd', '-e'], stdin }));
  }
  if (ageing.length > 0) {
    changes.push(programChange({ summary: `set when ${name} expires`, argv: ['chage', ...ageing, '--', name] }));
  }
  return changes;
}
