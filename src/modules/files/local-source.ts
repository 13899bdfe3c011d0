import { readFile, type Stats } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { promisify } from 'node:util';
import { checksumOfFile } from '../../checksum.ts';
import { messageOf, UserError } from '../../errors.ts';
import { isVaultFile } from '../../formats/vault.ts';
import type { ControllerContent } from '../../host/files/content.ts';
import { contentOrigin, SECRET, traced } from '../../values/origin.ts';
import type { ModuleContext } from '../contract.ts';

/** A larger file is streamed, never held in memory. */
const MAX_BUFFERED_BYTES = 256 * 1024;
const HEADER_BYTES = 64;
/** It takes half the time of the one in `fs/promises`, which counts in a tree of small files. */
const readSmallFile = promisify(readFile);

export function readingSource<T>(path: string, reading: Promise<T>): Promise<T> {
  return reading.catch((error: unknown) => {
    throw error instanceof UserError
      ? error
      : new UserError(`Could not read ${path} on the controller: ${messageOf(error)}`);
  });
}

export function statSource(path: string): Promise<Stats> {
  return readingSource(path, stat(path));
}

async function headerOf(path: string): Promise<Buffer> {
  const file = await open(path);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(HEADER_BYTES)).finally(() => file.close());
  return buffer.subarray(0, bytesRead);
}

/** The hosts of a run share one reading of a large file, for as long as it stays the same. */
const checksumsByRun = new WeakMap<object, Map<string, Promise<string>>>();

function sharedChecksum(path: string, stats: Stats, { files }: ModuleContext): Promise<string> {
  const known = checksumsByRun.get(files) ?? new Map<string, Promise<string>>();
  const version = [stats.dev, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join();
  const sha1 = known.get(version) ?? checksumOfFile(path);
  checksumsByRun.set(files, known.set(version, sha1));
  return sha1;
}

/** The bytes of one of the user's files, decrypted if need be. If they are secret, the task has been given a secret. */
export async function readLocalFile(path: string, { templates }: ModuleContext): Promise<Buffer> {
  const content = await templates.readFile(path);
  if (contentOrigin(content)) templates.noteSecret?.(traced(content.toString(), SECRET), true);
  return content;
}

/** One of the user's files. */
export async function openSource(
  path: string,
  decrypt: boolean,
  context: ModuleContext,
  known?: Stats,
): Promise<Buffer | ControllerContent> {
  const stats = known ?? (await statSource(path));
  if (!stats.isFile()) throw new UserError(`${path} on the controller is not a regular file.`);
  context.templates.noteFile?.(path);
  const isSmall = stats.size <= MAX_BUFFERED_BYTES;
  const start = await readingSource(path, isSmall ? readSmallFile(path) : headerOf(path));
  if (decrypt && isVaultFile(start.subarray(0, HEADER_BYTES))) return readLocalFile(path, context);
  if (isSmall) return start;
  return {
    controllerPath: path,
    size: stats.size,
    sha1: await readingSource(path, sharedChecksum(path, stats, context)),
  };
}
