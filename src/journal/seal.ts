import { createCipheriv, createDecipheriv, pbkdf2, randomBytes } from 'node:crypto';
import { promisify } from 'node:util';
import type { Vault } from '../formats/vault.ts';

const CIPHER = 'aes-256-gcm';
/** As the vault's own, so that a journal is no easier way to the password than a vault file. */
const KEY_ROUNDS = 10_000;
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts secret results under all of a run's vault passwords, which are stored nowhere. */
export class Seal {
  private derived: Promise<Buffer> | undefined;

  private constructor(
    private readonly passwords: readonly Buffer[],
    private readonly salt: Buffer,
  ) {}

  /** Without a vault password there is no key that would not lie beside the journal. */
  static of({ secrets }: Vault, salt: Buffer): Seal | undefined {
    const passwords = secrets.map(({ password }) => Buffer.from(password)).sort(Buffer.compare);
    return passwords.length > 0 ? new Seal(passwords, salt) : undefined;
  }

  async close(text: string): Promise<string> {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, await this.key(), nonce);
    return Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString('base64');
  }

  /** Nothing if it was closed under other passwords. */
  async open(sealed: string): Promise<string | undefined> {
    const bytes = Buffer.from(sealed, 'base64');
    const key = await this.key();
    try {
      const cipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES));
      cipher.setAuthTag(bytes.subarray(-TAG_BYTES));
      return Buffer.concat([cipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), cipher.final()]).toString();
    } catch {
      return undefined;
    }
  }

  private key(): Promise<Buffer> {
    this.derived ??= promisify(pbkdf2)(Buffer.concat(this.passwords), this.salt, KEY_ROUNDS, KEY_BYTES, 'sha256');
    return this.derived;
  }
}
