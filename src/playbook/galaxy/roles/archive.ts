import { chmod, lstat, open, readdir, readlink, rename } from 'node:fs/promises';
import { dirname, isAbsolute, join } from 'node:path';
import { runProgram } from '../../../controller/program.ts';
import { refusal, unpackSafely } from '../contents.ts';

const META_FILE = /(^|\/)meta\/main\.ya?ml$/;
const MAX_LINKS_FOLLOWED = 40;

/** What `tar` cannot read by itself, by the file's first bytes. */
const DECOMPRESSORS = [
  { magic: 'BZh', program: 'bzip2', suffix: '.bz2' },
  { magic: '\xfd7zXZ', program: 'xz', suffix: '.xz' },
];

/** Unpacks an archive, which is used up, into an empty folder. The role is the topmost folder with a meta/main.yml. */
export async function unpackRole(file: string, folder: string, origin: string): Promise<string> {
  await decompress(file);
  unpackSafely(file, folder, origin, 'role');
  const [meta] = (await entriesBelow(folder))
    .filter((entry) => META_FILE.test(entry))
    .sort((a, b) => a.split('/').length - b.split('/').length);
  if (meta === undefined) throw refusal(origin, 'it has no meta/main.yml, so it is not a role');
  const role = join(folder, dirname(dirname(meta)));
  for (const entry of ['.', ...(await entriesBelow(role))]) {
    const stat = await lstat(join(role, entry));
    if (!stat.isSymbolicLink()) await chmod(join(role, entry), stat.isFile() ? (stat.mode & 0o755) | 0o600 : 0o755);
    else if (!(await staysInside(role, entry))) throw refusal(origin, `the link ${entry} leads outside the role`);
  }
  return role;
}

async function decompress(file: string): Promise<void> {
  const handle = await open(file);
  const { buffer } = await handle.read(Buffer.alloc(8), 0, 8, 0).finally(() => handle.close());
  const found = DECOMPRESSORS.find(({ magic }) => buffer.toString('latin1').startsWith(magic));
  if (!found) return;
  await rename(file, file + found.suffix);
  await runProgram([found.program, '-d', file + found.suffix], { role: 'The program' });
}

/** Links are not followed. */
async function entriesBelow(folder: string, below = ''): Promise<string[]> {
  const entries: string[] = [];
  for (const entry of await readdir(join(folder, below), { withFileTypes: true })) {
    const path = join(below, entry.name);
    entries.push(path, ...(entry.isDirectory() ? await entriesBelow(folder, path) : []));
  }
  return entries;
}

/** Follows a path step by step, since a link may dangle and the role is yet to be moved. */
async function staysInside(role: string, entry: string): Promise<boolean> {
  const [reached, ahead]: [string[], string[]] = [[], entry.split('/')];
  let followed = 0;
  for (let step = ahead.shift(); step !== undefined; step = ahead.shift()) {
    if (step === '..' && reached.pop() === undefined) return false;
    if (['', '.', '..'].includes(step)) continue;
    const target = await readlink(join(role, ...reached, step)).catch(() => undefined);
    if (target === undefined) reached.push(step);
    else if (isAbsolute(target) || ++followed > MAX_LINKS_FOLLOWED) return false;
    else ahead.unshift(...target.split('/'));
  }
  return true;
}
