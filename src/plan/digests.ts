import { createHmac, scrypt } from 'node:crypto';
import { checksum } from '../checksum.ts';
import { fingerprint } from '../playbook/written-text.ts';
import type { Data } from '../values/data.ts';

const LENGTH = 16;
/** Part of the format: 16 MB, and tens of milliseconds for each guess. */
const COST = { N: 2 ** 14, r: 8, p: 1 };

/** The same text for the same data. A property that is `undefined` counts as absent. */
function canonical(data: unknown): string {
  if (Buffer.isBuffer(data)) return `<${checksum(data, 'sha256')}>`;
  if (Array.isArray(data)) return `[${data.map(canonical)}]`;
  const isRecord = typeof data === 'object' && data !== null && Object.getPrototypeOf(data) === Object.prototype;
  if (!(isRecord || data instanceof Map)) return fingerprint(data as Data);
  const entries = (data instanceof Map ? [...data] : Object.entries(data)).filter(([, value]) => value !== undefined);
  return `{${entries.map(([key, value]) => `${canonical(key)}:${canonical(value)}`).sort()}}`;
}

/**
 * A saved plan travels, so no key can be kept from whoever reads it. Its digests are therefore slow to work out, unless
 * they are of what is certainly no secret. Hosts mostly need the same, and that is worked out once.
 */
export class Digests {
  private readonly known = new Map<string, Promise<string>>();

  constructor(readonly salt: string) {}

  quick(data: unknown): string {
    const digest = createHmac('sha256', this.salt).update(canonical(data)).digest();
    return `hmac:${digest.toString('base64url', 0, LENGTH)}`;
  }

  slow(data: unknown): Promise<string> {
    const key = checksum(canonical(data), 'sha256');
    const digest =
      this.known.get(key) ??
      new Promise<string>((resolve, reject) =>
        scrypt(key, this.salt, LENGTH, COST, (error, bytes) =>
          error ? reject(error) : resolve(`scrypt:${bytes.toString('base64url')}`),
        ),
      );
    this.known.set(key, digest);
    return digest;
  }

  async of(data: unknown, isPublic: boolean): Promise<string> {
    return isPublic ? this.quick(data) : this.slow(data);
  }

  /** What `find` has under either digest of the data. */
  async search<Found>(data: unknown, find: (digest: string) => Found | undefined): Promise<Found | undefined> {
    return find(this.quick(data)) ?? find(await this.slow(data));
  }

  async matches(digest: string, data: unknown): Promise<boolean> {
    return digest === (await this.of(data, digest.startsWith('hmac:')));
  }
}
