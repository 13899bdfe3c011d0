import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { filterPaths, isFile, readControllerFile, statPath, writePrivateFile } from '../controller/files.ts';
import { messageOf, UserError } from '../errors.ts';

const PRIVATE = 0o600;
const IN_MEMORY = '/dev/shm';
const ENDING_SIGNALS = ['SIGTERM', 'SIGHUP'] as const;

/** Fails before the user has typed a text that could not be saved. */
export async function requireWritable(path: string): Promise<void> {
  try {
    await fs.access(dirname((await statPath(path)) ? await fs.realpath(path) : path), fs.constants.W_OK);
  } catch (error) {
    throw new UserError(`${path} cannot be written: ${messageOf(error)}`, { cause: error });
  }
}

/** Replaces a file whole, keeping its mode and owner and any link to it. A new file is private. */
export async function replaceFile(given: string, content: Buffer | string): Promise<void> {
  const old = await statPath(given);
  const path = old ? await fs.realpath(given) : given;
  try {
    if (old && !old.isFile()) throw new Error("it is not a regular file; '-' is the standard output");
    await writePrivateFile(path, content, async (draft) => {
      if (old && process.getuid?.() === 0) await fs.chown(draft, old.uid, old.gid);
      if (old) await fs.chmod(draft, old.mode);
      await fs.rename(draft, path);
    });
  } catch (error) {
    throw new UserError(`${given} cannot be written: ${messageOf(error)}`, { cause: error });
  }
}

/** Overwrites the old content of those files that `replace` has replaced, unless another name still leads to it. */
export async function overwritingOld(paths: readonly string[], replace: () => Promise<void>): Promise<void> {
  const files: fs.FileHandle[] = [];
  try {
    for (const path of await filterPaths(paths, isFile)) {
      // A file that may not be written to can be replaced all the same.
      const file = await fs.open(path, 'r+').catch(() => undefined);
      if (file) files.push(file);
    }
    await replace();
    for (const file of files) {
      const { nlink, size } = await file.stat();
      if (nlink > 0) continue;
      await file.writeFile(randomBytes(size));
      await file.sync();
    }
  } finally {
    await Promise.all(files.map((file) => file.close()));
  }
}

/** Lets the user edit a text in a private folder, in memory where the system has one. Nothing of it is left. */
export async function editPrivately(name: string, content: Buffer, editor: readonly string[]): Promise<Buffer> {
  const folder = await fs.mkdtemp(join((await statPath(IN_MEMORY)) ? IN_MEMORY : tmpdir(), 'deployctl-vault-'));
  const path = join(folder, basename(name));
  try {
    await fs.writeFile(path, content, { mode: PRIVATE });
    await runEditor(editor, path);
    return await readControllerFile(path);
  } finally {
    // The editor's swap and backup files are in the folder too.
    await fs.rm(folder, { recursive: true, force: true });
  }
}

/** Signals must not end this process before the text is removed. Ctrl-C is the editor's own business. */
async function runEditor(editor: readonly string[], path: string): Promise<void> {
  const [program = '', ...options] = editor;
  const child = spawn(program, [...options, path], { stdio: 'inherit' });
  const forward = (signal: NodeJS.Signals) => child.kill(signal);
  const ignore = () => {};
  for (const signal of ENDING_SIGNALS) process.on(signal, forward);
  process.on('SIGINT', ignore);
  try {
    const [status] = await once(child, 'exit').catch((error) => {
      throw new UserError(`The editor cannot be started: ${messageOf(error)}`, { hint: 'Name yours in EDITOR.' });
    });
    if (status !== 0) throw new UserError(`The editor ${program} did not end well, so nothing was changed.`);
  } finally {
    for (const signal of ENDING_SIGNALS) process.off(signal, forward);
    process.off('SIGINT', ignore);
  }
}
