// The vault's format and the search for secrets, both written apart from the product's.
import { createCipheriv, createHash, createHmac, pbkdf2Sync } from 'node:crypto';

export const VAULT_PASSWORD = 'opens-the-generated-vault';
/** Values that a play draws at random are made of these letters, which nothing else has 16 of in a row. */
export const DRAWN = { secret: 'QXZJKW', plain: 'qxzjkw', length: 16 };
export const DRAWN_SECRETS = new RegExp(`[${DRAWN.secret}]{${DRAWN.length}}`, 'g');
export const DRAWN_VALUES = new RegExp(`[${DRAWN.secret}${DRAWN.plain}]{${DRAWN.length}}`, 'g');

const SALT = Buffer.alloc(32, 'salt');
const KEYS = pbkdf2Sync(VAULT_PASSWORD, SALT, 10_000, 80, 'sha256');

export function encrypt(text: string): string {
  const padding = 16 - (Buffer.byteLength(text) % 16);
  const padded = Buffer.concat([Buffer.from(text), Buffer.alloc(padding, padding)]);
  const encrypted = createCipheriv('aes-256-ctr', KEYS.subarray(0, 32), KEYS.subarray(64)).update(padded);
  const parts = [SALT, createHmac('sha256', KEYS.subarray(32, 64)).update(encrypted).digest(), encrypted];
  const body = Buffer.from(parts.map((part) => part.toString('hex')).join('\n')).toString('hex');
  return `$ANSIBLE_VAULT;1.1;AES256\n${body.replace(/.{1,80}/g, '$&\n')}`;
}

export const base64 = (text: string): string => Buffer.from(text).toString('base64');
export const digest = (algorithm: string, text: string): string => createHash(algorithm).update(text).digest('hex');
export const reversed = (text: string): string => [...text].reverse().join('');

/** The runs of letters and digits that no quoting, escaping or folding breaks up, if too long to turn up by chance. */
export function piecesOf(secret: string): string[] {
  return secret.match(/[A-Za-z0-9]{12}/g) ?? [];
}

export function digestsOf(text: string): string[] {
  return ['md5', 'sha1', 'sha256'].map((algorithm) => digest(algorithm, text).slice(0, 12));
}

/** Base64 has three forms of a piece, by where in the whole it starts. Their ends depend on its neighbours. */
function encodings(piece: string): string[] {
  const inBase64 = [0, 1, 2].map((skipped) => base64(piece.slice(skipped)).slice(0, 12));
  return [piece, reversed(piece), Buffer.from(piece).toString('hex'), ...inBase64];
}

/** The surroundings of the first of `pieces` that `text` has in any case or encoding. */
export function findSecret(text: string, pieces: Iterable<string>): string | undefined {
  const lowered = text.toLowerCase();
  for (const form of [...pieces].flatMap(encodings)) {
    const index = lowered.indexOf(form.toLowerCase());
    if (index >= 0) return `${form} in ${JSON.stringify(text.slice(Math.max(0, index - 200), index + 60))}`;
  }
  return undefined;
}
