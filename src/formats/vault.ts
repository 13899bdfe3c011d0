import { createCipheriv, createHmac, pbkdf2, randomBytes, timingSafeEqual } from 'node:crypto';
import { promisify } from 'node:util';
import { ParseError } from '../errors.ts';

/** A vault password and the id it goes by. */
export interface VaultSecret {
  readonly id: string;
  readonly password: Buffer;
}

export class VaultError extends ParseError {}

export const DEFAULT_VAULT_ID = 'default';

const MAGIC = '$ANSIBLE_VAULT';
const KEY_ROUNDS = 10_000;
const KEY_BYTES = 32;
const BLOCK_BYTES = 16;
const LINE_WIDTH = 80;

interface Envelope {
  readonly id: string;
  readonly salt: Buffer;
  readonly signature: Buffer;
  readonly ciphertext: Buffer;
}

export function isVaultFile(content: Buffer): boolean {
  return new TextDecoder().decode(content.subarray(0, LINE_WIDTH)).startsWith(`${MAGIC};`);
}

/** The passwords of a run, and ansible-vault's formats 1.1 and 1.2: AES-256-CTR under an HMAC, keyed by PBKDF2. */
export class Vault {
  /** With `matchIds`, only the password whose id the text names is tried. */
  constructor(
    readonly secrets: readonly VaultSecret[] = [],
    private readonly matchIds = false,
  ) {}

  async decrypt(text: string): Promise<Buffer> {
    return (await this.open(text)).plaintext;
  }

  /** Decrypts, and tells which password did it and which id the text carries. */
  async open(text: string): Promise<{ readonly plaintext: Buffer; readonly secret: VaultSecret }> {
    const { id, salt, signature, ciphertext } = parseEnvelope(text);
    if (this.secrets.length === 0) {
      throw new VaultError('This is encrypted with Ansible Vault, and no vault password was given.', {
        hint: 'Pass --ask-vault-pass, --vault-password-file FILE or --vault-id ID@FILE.',
      });
    }
    const named = this.secrets.filter((secret) => secret.id === id);
    const others = this.matchIds ? [] : this.secrets.filter((secret) => secret.id !== id);
    for (const { password } of [...named, ...others]) {
      const keys = await deriveKeys(password, salt);
      if (!timingSafeEqual(keys.sign(ciphertext), signature)) continue;
      const padded = keys.crypt(ciphertext);
      return { plaintext: padded.subarray(0, padded.length - (padded.at(-1) ?? 0)), secret: { id, password } };
    }
    throw new VaultError('Decryption failed: no vault password fits, or the encrypted text was altered.', {
      hint: id === DEFAULT_VAULT_ID ? 'Check the password.' : `It was encrypted with the vault id '${id}'.`,
    });
  }
}

/** The text of a vault file. Any id but the default one is written in its header. */
export async function encryptVault(
  plaintext: Buffer,
  secret: VaultSecret,
  salt: Buffer = randomBytes(KEY_BYTES),
): Promise<string> {
  if (/[;\s]/.test(secret.id)) throw new VaultError(`The vault id '${secret.id}' cannot hold ';' or white space.`);
  const keys = await deriveKeys(secret.password, salt);
  const padding = BLOCK_BYTES - (plaintext.length % BLOCK_BYTES);
  const ciphertext = keys.crypt(Buffer.concat([plaintext, Buffer.alloc(padding, padding)]));
  const fields = [salt, keys.sign(ciphertext), ciphertext].map((field) => field.toString('hex'));
  const body = Buffer.from(fields.join('\n')).toString('hex');
  const lines = [secret.id === DEFAULT_VAULT_ID ? `${MAGIC};1.1;AES256` : `${MAGIC};1.2;AES256;${secret.id}`];
  for (let start = 0; start < body.length; start += LINE_WIDTH) lines.push(body.slice(start, start + LINE_WIDTH));
  return `${lines.join('\n')}\n`;
}

async function deriveKeys(password: Buffer, salt: Buffer): Promise<Record<'crypt' | 'sign', (data: Buffer) => Buffer>> {
  const material = await promisify(pbkdf2)(password, salt, KEY_ROUNDS, 2 * KEY_BYTES + BLOCK_BYTES, 'sha256');
  const cipherKey = material.subarray(0, KEY_BYTES);
  const signingKey = material.subarray(KEY_BYTES, 2 * KEY_BYTES);
  return {
    // In counter mode, encrypting and decrypting are the same operation.
    crypt: (data) => createCipheriv('aes-256-ctr', cipherKey, material.subarray(2 * KEY_BYTES)).update(data),
    sign: (data) => createHmac('sha256', signingKey).update(data).digest(),
  };
}

function parseEnvelope(text: string): Envelope {
  const [header = '', ...body] = text.trim().split(/\r\n?|\n/);
  const [magic, version, cipher, id] = header.split(';').map((field) => field.trim());
  if (magic !== MAGIC) throw new VaultError(`This is not vault data: it does not start with ${MAGIC}.`);
  if (cipher !== 'AES256' || (version !== '1.1' && version !== '1.2')) {
    throw new VaultError('This vault header is not understood; formats 1.1 and 1.2 with AES256 are.', {
      hint: "The header needs a line of its own: write '!vault |', not '!vault >'.",
    });
  }
  const fields = fromHex(body.join('').replace(/\s/g, '')).toString('latin1').split('\n');
  const [salt, signature, ciphertext] = fields.map(fromHex);
  if (!salt || signature?.length !== KEY_BYTES || !ciphertext) throw damaged();
  return { id: id || DEFAULT_VAULT_ID, salt, signature, ciphertext };
}

function fromHex(digits: string): Buffer {
  const bytes = Buffer.from(digits, 'hex');
  if (bytes.length * 2 !== digits.length) throw damaged();
  return bytes;
}

function damaged(): VaultError {
  return new VaultError('The encrypted text is damaged or cut short.', { hint: 'Restore it from version control.' });
}
