import { randomUUID } from 'node:crypto';
import { close, constants, fstat, open, readFile, type Stats } from 'node:fs';
import { lstat, readdir, readlink, rename, rm, stat, writeFile } from 'node:fs/promises';
import { Socket } from 'node:net';
import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { messageOf, UserError } from '../errors.ts';
import { globToRegExp } from './glob.ts';
import { joinPaths } from './paths.ts';
import { sharedInTurn } from './same-turn.ts';

// The controller's files, read so that a slow one holds up only whoever asked for it.

/** As the kernel, which gives up on a path after this many links. */
const MAX_LINKS = 40;

const READ_FAILURES: Readonly<Record<string, string>> = {
  ENOENT: 'does not exist',
  EISDIR: 'is a folder, not a file',
  EACCES: 'may not be read by this user',
};

/** The failure of a file system call, as an error for the user. */
export function unreadable(subject: string, error: unknown): UserError {
  const reason = READ_FAILURES[(error as NodeJS.ErrnoException).code ?? ''] ?? `cannot be read: ${messageOf(error)}`;
  return new UserError(`${subject} ${reason}.`, { cause: error });
}

/** A FIFO is watched by the event loop. An ordinary read of it would keep one of Node's few file threads for ever. */
async function readBytes(path: string, signal: AbortSignal | undefined): Promise<Buffer> {
  const fd = await promisify(open)(path, constants.O_RDONLY | constants.O_NONBLOCK);
  let pipe: Socket | undefined;
  try {
    const stats = await promisify(fstat)(fd);
    if (stats.isDirectory()) throw Object.assign(new Error(path), { code: 'EISDIR' });
    if (!stats.isFIFO() && !stats.isSocket())
      return await new Promise((resolve, reject) =>
        readFile(fd, { signal }, (error, bytes) => (error ? reject(error) : resolve(bytes))),
      );
    pipe = new Socket({ fd, readable: true, writable: false, signal });
    return await buffer(pipe);
  } finally {
    if (!pipe) close(fd, () => {});
  }
}

const sharedRead = sharedInTurn(readBytes);
const sharedStat = sharedInTurn((path: string) => stat(path));

/** `subject` names the file in an error. */
export async function readControllerFile(path: string, signal?: AbortSignal, subject = path): Promise<Buffer> {
  try {
    return await sharedRead(path, signal);
  } catch (error) {
    signal?.throwIfAborted();
    throw unreadable(subject, error);
  }
}

/**
 * Writes a private file, so that a reader never sees half of it and a link at `path` is not followed.
 * `place` puts the finished draft at the path.
 */
export async function writePrivateFile(
  path: string,
  content: Buffer | string,
  place: (draft: string, path: string) => Promise<void> = rename,
): Promise<void> {
  const draft = posix.join(posix.dirname(path), `.${randomUUID()}`);
  try {
    await writeFile(draft, content, { mode: 0o600, flag: 'wx', flush: true });
    await place(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

/** What is at a path, following links; nothing if the path leads nowhere. */
export async function statPath(path: string): Promise<Stats | undefined> {
  try {
    return await sharedStat(path);
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    if (['ENOENT', 'ENOTDIR', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE'].includes(code)) return undefined;
    throw unreadable(path, error);
  }
}

export const pathExists = async (path: string): Promise<boolean> => (await statPath(path)) !== undefined;
export const isFile = async (path: string): Promise<boolean> => (await statPath(path))?.isFile() ?? false;
export const isFolder = async (path: string): Promise<boolean> => (await statPath(path))?.isDirectory() ?? false;

type PathTest = (path: string) => Promise<unknown>;

/** The paths after the one that passes are not touched. */
export async function firstPath(paths: Iterable<string>, passes: PathTest = statPath): Promise<string | undefined> {
  for (const path of paths) if (await passes(path)) return path;
  return undefined;
}

export async function filterPaths(paths: readonly string[], passes: PathTest = statPath): Promise<string[]> {
  const verdicts = await Promise.all(paths.map((path) => passes(path)));
  return paths.filter((_, index) => verdicts[index]);
}

/** A folder's entries in Ansible's order, without the hidden ones. */
export async function visibleEntries(folder: string): Promise<string[]> {
  try {
    return (await readdir(folder)).filter((name) => !name.startsWith('.')).sort();
  } catch (error) {
    throw unreadable(folder, error);
  }
}

/** What `os.path`'s tests go by: a path that cannot be reached, for whatever reason, does not exist. */
export function statIfReachable(path: string, followsLinks = true): Promise<Stats | undefined> {
  return (followsLinks ? sharedStat(path) : lstat(path)).catch(() => undefined);
}

/** Follows the links that exist, and keeps the rest of the path as it is. */
export async function realPath(path: string): Promise<string> {
  const pending = joinPaths([process.cwd(), path]).split('/');
  let [resolved, links] = ['/', 0];
  for (let name = pending.shift(); name !== undefined; name = pending.shift()) {
    const next = posix.join(resolved, name);
    const target = links < MAX_LINKS ? await readlink(next).catch(() => undefined) : undefined;
    if (target === undefined) resolved = next;
    else {
      links++;
      pending.unshift(...target.split('/'));
      if (target.startsWith('/')) resolved = '/';
    }
  }
  return resolved;
}

/** The files, and not folders, that match a pattern, in order of name. A wildcard does not match a leading dot. */
export async function globFiles(pattern: string): Promise<string[]> {
  let paths = [pattern.startsWith('/') ? '/' : ''];
  for (const part of pattern.split('/')) paths = (await Promise.all(paths.map((each) => matching(each, part)))).flat();
  return filterPaths(paths, async (path) => (await statIfReachable(path))?.isFile());
}

async function matching(folder: string, part: string): Promise<string[]> {
  if (!/[*?[]/.test(part)) return [joinPaths([folder, part])];
  const wanted = globToRegExp(part);
  return (await readdir(folder || '.').catch(() => []))
    .filter((name) => wanted.test(name) && (part.startsWith('.') || !name.startsWith('.')))
    .sort()
    .map((name) => joinPaths([folder, name]));
}
