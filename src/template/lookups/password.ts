import { randomInt } from 'node:crypto';
import { link, mkdir, rename } from 'node:fs/promises';
import { dirname } from 'node:path';
import { statIfReachable, writePrivateFile } from '../../controller/files.ts';
import { noteAccess } from '../../controller/suspension.ts';
import { messageOf, UserError } from '../../errors.ts';
import { type Arguments, asText, checkSize } from '../../values/callable.ts';
import { SECRET, traced } from '../../values/origin.ts';
import { str, truthy } from '../../values/python.ts';
import { PythonRandom } from '../../values/random.ts';
import type { Value } from '../../values/value.ts';
import { hashPassword } from '../filters/password-hash.ts';
import { type BuiltinLookup, integerOption, type LookupContext, lookup, splitTerm } from './lookup.ts';

const OPTIONS = { length: 20n, chars: null, encrypt: null, ident: null, seed: null };
type Options = Arguments<typeof OPTIONS>;

const LOWER = 'abcdefghijklmnopqrstuvwxyz';
const LETTERS = LOWER + LOWER.toUpperCase();
const DIGITS = '0123456789';
const PUNCTUATION = '!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~';
const WHITESPACE = ' \t\n\r\v\f';
/** The constants of Python's `string` module. Their order decides what a seed gives. */
const CHARACTER_SETS = new Map([
  ['ascii_letters', LETTERS],
  ['ascii_lowercase', LOWER],
  ['ascii_uppercase', LOWER.toUpperCase()],
  ['digits', DIGITS],
  ['hexdigits', `${DIGITS}abcdefABCDEF`],
  ['octdigits', '01234567'],
  ['punctuation', PUNCTUATION],
  ['whitespace', WHITESPACE],
  ['printable', DIGITS + LETTERS + PUNCTUATION + WHITESPACE],
]);
const DEFAULT_CHARACTERS = ['ascii_letters', 'digits', '.,:-_'];
const SALT_CHARACTERS = [...`${LETTERS}${DIGITS}./`];
const SALT_LENGTHS = new Map([
  ['md5_crypt', 8],
  ['bcrypt', 22],
]);
const DEFAULT_SALT_LENGTH = 16;

/** A file holds `<password>[ salt=<salt>[ ident=<ident>]]`. */
interface Stored {
  readonly password: string;
  readonly salt?: string;
  readonly ident?: string;
}

function alphabetOf(chars: Value): string[] {
  const listed = typeof chars === 'string' ? [chars.includes(',,') ? ',' : '', ...chars.split(',')] : chars;
  const sets = Array.isArray(listed) && truthy(chars) ? listed.map(str) : DEFAULT_CHARACTERS;
  return [
    ...sets
      .map((set) => CHARACTER_SETS.get(set) ?? set)
      .join('')
      .replace(/["']/g, ''),
  ];
}

function draw(length: number, alphabet: string[], seed: Value = null): string {
  if (alphabet.length === 0 || length < 1)
    throw new UserError('a password needs a length and characters to choose from');
  const seeded = seed === null ? undefined : new PythonRandom(str(seed));
  return Array.from({ length }, () => seeded?.choice(alphabet) ?? alphabet[randomInt(alphabet.length)]).join('');
}

async function load(path: string, { environment }: LookupContext, signal: AbortSignal): Promise<Stored> {
  const [, password = '', salt, ident] =
    /^(.*?)(?: salt=(\S*)(?: ident=(\S*))?)?\s*$/s.exec((await environment.readFile(path, signal)).toString()) ?? [];
  return { password, salt, ident };
}

/** Written whole or not at all. A new file never replaces one that another run has just made. */
async function store(path: string, { password, salt, ident }: Stored, isNew: boolean): Promise<void> {
  const line = `${password}${salt ? ` salt=${salt}` : ''}${ident ? ` ident=${ident}` : ''}\n`;
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writePrivateFile(path, line, isNew ? link : rename);
  } catch (error) {
    if (!(isNew && (await statIfReachable(path))))
      throw new UserError(`the password cannot be stored: ${messageOf(error)}`);
  }
}

function withSalt(stored: Stored, { encrypt, ident }: Options): Stored {
  if (!truthy(encrypt)) return stored;
  if (ident !== null && stored.ident && stored.ident !== ident) {
    throw new UserError(`the ident '${ident}' differs from the stored one, '${stored.ident}'`);
  }
  return {
    password: stored.password,
    salt: stored.salt || draw(SALT_LENGTHS.get(str(encrypt)) ?? DEFAULT_SALT_LENGTH, SALT_CHARACTERS),
    ident: stored.ident ?? (encrypt === 'bcrypt' ? str(ident ?? '2b') : undefined),
  };
}

async function passwordAt(
  path: string,
  options: Options,
  context: LookupContext,
  signal: AbortSignal,
): Promise<Stored> {
  const length = checkSize(integerOption(options.length, 'length'), 'length');
  const fresh = (): Stored => withSalt({ password: draw(length, alphabetOf(options.chars), options.seed) }, options);
  if (path === '/dev/null') return fresh();
  if (!(await statIfReachable(path))) await store(path, fresh(), true);
  const stored = await load(path, context, signal);
  const salted = withSalt(stored, options);
  if (salted.salt !== stored.salt || salted.ident !== stored.ident) await store(path, salted, false);
  return salted;
}

export const password: BuiltinLookup = lookup(OPTIONS, (terms, given, context) =>
  terms.map((term) => {
    const { subject, options } = splitTerm(asText(term, 'the path'), given);
    const path = context.searchPath.fromPlaybook(subject);
    if (path === '/dev/null' && (options.seed ?? null) === null) noteAccess('chance');
    const {
      password: plain,
      salt,
      ident,
    } = context.wait(({ signal }) =>
      // Hosts that ask at once must all get the salt that the first one stores.
      context.environment.cache.passwordFile(path)(() => passwordAt(path, options, context, signal)),
    );
    context.environment.markSecret(plain);
    return traced(
      !truthy(options.encrypt) ? plain : hashPassword(plain, str(options.encrypt), { salt, ident }, context),
      SECRET,
    );
  }),
);
