import { createHash } from 'node:crypto';
import { closeSync, createReadStream, openSync, readFileSync, readSync, type Stats, statSync } from 'node:fs';
import { messageOf, UserError } from '../../errors.ts';
import type { StreamedContent } from '../../host/changes/content.ts';
import { isVaultFile } from '../../values/vault.ts';
import type { ModuleContext } from '../contract.ts';

/** A larger file is streamed, never held in memory. */
const MAX_BUFFERED_BYTES = 256 * 1024;
const CHUNK_BYTES = 1024 * 1024;
const HEADER_BYTES = 64;

function unreadable(path: string, error: unknown): UserError {
  return error instanceof UserError
    ? error
    : new UserError(`Could not read ${path} on the controller: ${messageOf(error)}`);
}

export function readingSource<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw unreadable(path, error);
  }
}

export function statSource(path: string): Stats {
  return readingSource(path, () => statSync(path));
}

function headerOf(path: string): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  const descriptor = openSync(path, 'r');
  try {
    return header.subarray(0, readSync(descriptor, header));
  } finally {
    closeSync(descriptor);
  }
}

export async function digestOfFile(path: string, algorithm: string): Promise<string> {
  const hash = createHash(algorithm);
  for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES })) hash.update(chunk);
  return hash.digest('hex');
}

/** All hosts share one reading of a large file, for as long as it stays the same. */
const digests = new Map<string, Promise<string>>();

/** One of the user's files. A small one is read at once, so that the task's observations still leave together. */
export async function openSource(
  path: string,
  decrypt: boolean,
  { templates }: ModuleContext,
): Promise<Buffer | StreamedContent> {
  const stats = statSource(path);
  if (!stats.isFile()) throw new UserError(`${path} on the controller is not a regular file.`);
  templates.noteFile?.(path);
  try {
    if (decrypt && isVaultFile(headerOf(path))) return await templates.readFile(path);
    if (stats.size <= MAX_BUFFERED_BYTES) return readFileSync(path);
    const version = [stats.dev, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join();
    const digest = digests.get(version) ?? digestOfFile(path, 'sha1');
    digests.set(version, digest);
    return { size: stats.size, sha1: await digest, open: () => createReadStream(path, { highWaterMark: CHUNK_BYTES }) };
  } catch (error) {
    throw unreadable(path, error);
  }
}
