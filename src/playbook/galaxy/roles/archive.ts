import { chmod, lstat, open, readdir, readlink, rename } from 'node:fs/promises';
import { dirname, isAbsolute, join } from 'node:path';
import { filterPaths } from '../../../controller/files.ts';
import { runProgram } from '../../../controller/program.ts';
import { refusal, unpackSafely } from '../contents.ts';
import { metaFile } from './installed.ts';

const MAIN_FILE = /(^|\/)(meta|tasks)\/main\.ya?ml$/;
const MAX_LINKS_FOLLOWED = 40;

/** What `tar` cannot read by itself, by the file's first bytes. */
const DECOMPRESSORS = [
  { magic: 'BZh', program: 'bzip2', suffix: '.bz2' },
  { magic: '\xfd7zXZ', program: 'xz', suffix: '.xz' },
];

/** Unpacks an archive, which is used up, into an empty folder. Gives the role's folder. */
export async function unpackRole(file: string, folder: string, origin: string): Promise<string> {
  await decompress(file);
  unpackSafely(file, folder, origin, 'role');
  const role = await topmostRole(folder, origin);
  for (const entry of ['.', ...(await entriesBelow(role))]) {
    const stat = await lstat(join(role, entry));
    if (!stat.isSymbolicLink()) await chmod(join(role, entry), stat.isFile() ? (stat.mode & 0o755) | 0o600 : 0o755);
    else if (!(await staysInside(role, entry))) throw refusal(origin, `the link ${entry} leads outside the role`);
  }
  return role;
}

/** Roles further down are its tests and examples, and never stand in for it. */
async function topmostRole(folder: string, origin: string): Promise<string> {
  const files = (await entriesBelow(folder)).filter((entry) => MAIN_FILE.test(entry));
  const depth = Math.min(...files.map((file) => file.split('/').length));
  const topmost = files.filter((file) => file.split('/').length === depth).map((file) => dirname(dirname(file)));
  const roles = await filterPaths([...new Set(topmost)], (role) => metaFile(join(folder, role), 'main'));
  if (roles[0] === undefined) throw refusal(origin, 'it has no meta/main.yml at its top, so it is not a role');
  if (roles.length > 1) throw refusal(origin, `it holds several roles: ${roles.join(', ')}`);
  return join(folder, roles[0]);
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
