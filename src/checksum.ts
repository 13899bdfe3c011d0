import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';

const CHUNK_BYTES = 1024 * 1024;

/** In hexadecimal. SHA-1 is what Ansible means by a checksum. */
export function checksum(content: Buffer | string, algorithm = 'sha1'): string {
  return createHash(algorithm).update(content).digest('hex');
}

/** The same for a file on the controller, of any size. */
export async function checksumOfFile(path: string, algorithm = 'sha1'): Promise<string> {
  const hash = createHash(algorithm);
  for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES })) hash.update(chunk);
  return hash.digest('hex');
}
