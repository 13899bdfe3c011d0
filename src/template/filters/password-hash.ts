import { createHash, randomInt } from 'node:crypto';
import { noteAccess, step, waitCached } from '../../controller/suspension.ts';
import { inWorker } from '../../controller/worker.ts';
import { UserError } from '../../errors.ts';
import { asChoice, asInteger, asText } from '../../values/callable.ts';
import { str } from '../../values/python.ts';
import type { CallContext } from '../contract.ts';
import { define } from './define.ts';

const ALPHABET = './0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';

/** The longest salt and the default rounds of each scheme. */
const SCHEMES = {
  md5: { saltSize: 8, rounds: 1000 },
  sha256: { saltSize: 16, rounds: 535_000 },
  sha512: { saltSize: 16, rounds: 656_000 },
  bcrypt: { saltSize: 22, rounds: 12 },
};
const SCHEME_NAMES = Object.keys(SCHEMES) as (keyof typeof SCHEMES)[];
const IMPLIED_SHA_ROUNDS = 5000;

export interface HashOptions {
  readonly salt?: string;
  readonly saltSize?: number;
  readonly rounds?: number;
  readonly ident?: string;
}

/** A password as `crypt(3)` stores it. `type` is a name such as `sha512`, `sha512_crypt` or `bcrypt`. */
export function hashPassword(password: string, type: string, options: HashOptions, context: CallContext): string {
  const scheme = asChoice(type.replace(/_crypt$/, '').replace('blowfish', 'bcrypt'), SCHEME_NAMES, 'the hash type');
  const { saltSize, rounds: defaultRounds } = SCHEMES[scheme];
  const length = Math.min(options.saltSize ?? saltSize, saltSize + 1);
  const salt = options.salt ?? step(randomSalt, length);
  const isSized = scheme === 'bcrypt' ? salt.length === saltSize : salt.length <= saltSize;
  if (!isSized || !/^[./\da-zA-Z]+$/.test(salt)) {
    const size = `${scheme === 'bcrypt' ? '' : 'up to '}${saltSize}`;
    throw new UserError(`a ${scheme} salt must be ${size} letters, digits, dots and slashes`);
  }
  const rounds = options.rounds ?? defaultRounds;
  if (scheme === 'md5') return md5Crypt(Buffer.from(password), salt);
  if (scheme === 'bcrypt') return slowHash(password, bcryptSetting(salt, rounds, options.ident ?? '2b'), context);
  if (rounds < 1000 || rounds > 999_999_999) throw new UserError('rounds must be from 1000 to 999999999');
  const cost = rounds === IMPLIED_SHA_ROUNDS ? '' : `rounds=${rounds}$`;
  return slowHash(password, `$${scheme === 'sha256' ? 5 : 6}$${cost}${salt}`, context);
}

function randomSalt(length: number): string {
  noteAccess('chance');
  return Array.from({ length }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
}

function slowHash(password: string, setting: string, { environment: { cache } }: CallContext): string {
  const key = `${setting} ${password}`;
  return waitCached(cache.passwordHashes, key, ({ signal }) =>
    cache.hashing(async () => {
      const hash =
        cache.passwordHashes.get(key) ?? (await inWorker<string>('password-hash', [password, setting], signal));
      cache.passwordHashes.set(key, hash);
      return hash;
    }),
  );
}

function bcryptSetting(salt: string, cost: number, ident: string): string {
  if (cost < 4 || cost > 31) throw new UserError('rounds must be from 4 to 31 for bcrypt');
  return `$${asChoice(ident, ['2a', '2b', '2y'], 'ident')}$${String(cost).padStart(2, '0')}$${salt}`;
}

/** The order in which the digest's bytes are written out. */
const MD5_GROUPS = [[0, 6, 12], [1, 7, 13], [2, 8, 14], [3, 9, 15], [4, 10, 5], [11]];

function md5Crypt(password: Buffer, salt: string): string {
  const md5 = (...parts: (Buffer | string)[]): Buffer =>
    parts.reduce((hash, part) => hash.update(part), createHash('md5')).digest();
  const parts = [password, '$1$', salt, Buffer.alloc(password.length, md5(password, salt, password))];
  for (let bits = password.length; bits > 0; bits >>= 1) parts.push(bits & 1 ? '\0' : password.subarray(0, 1));
  let digest = md5(...parts);
  for (let round = 0; round < SCHEMES.md5.rounds; round++) {
    const [first, last] = round & 1 ? [password, digest] : [digest, password];
    digest = md5(first, round % 3 ? salt : '', round % 7 ? password : '', last);
  }
  const text = MD5_GROUPS.flatMap((group) => {
    const bits = group.reduce((sum, index) => (sum << 8) | digest.readUInt8(index), 0);
    return Array.from({ length: group.length + 1 }, (_, place) => ALPHABET[(bits >> (6 * place)) & 63]);
  });
  return `$1$${salt}$${text.join('')}`;
}

export const passwordHash = define(
  { hashtype: 'sha512', salt: null, salt_size: null, rounds: null, ident: null },
  (input, { hashtype, salt, salt_size, rounds, ident }, context) =>
    hashPassword(
      asText(input, 'the password'),
      str(hashtype),
      {
        salt: salt === null ? undefined : str(salt),
        saltSize: salt_size === null ? undefined : Number(asInteger(salt_size, 'salt_size')),
        rounds: rounds === null ? undefined : Number(asInteger(rounds, 'rounds')),
        ident: ident === null ? undefined : str(ident),
      },
      context,
    ),
);
