import { chmodSync, cpSync, lstatSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, relative } from 'node:path';
import { extract, type ReadEntry } from 'tar';
import { checksum } from '../../checksum.ts';
import { statPathSync } from '../../controller/blocking.ts';
import { globToRegExp } from '../../controller/glob.ts';
import { isWithin } from '../../controller/paths.ts';
import { messageOf, UserError } from '../../errors.ts';
import { parseYaml } from '../../formats/yaml-load.ts';
import { type Data, dig, writtenText } from '../../values/data.ts';
import { toPlain } from '../../values/plain.ts';
import { FILES_FILE, GALAXY_FILE, type Identity, loadFile, MANIFEST_FILE, readDescription } from './manifest.ts';

/** How large a collection may be, packed or unpacked. */
export const MAX_COLLECTION_BYTES = 1 << 30;

const ENTRY_TYPES = ['File', 'OldFile', 'Directory', 'SymbolicLink'];
const NEVER_BUILT = ['.git', '*/.git', '__pycache__', '*/__pycache__', '*.pyc', '*.retry', 'tests/output', GALAXY_FILE];

/** Unpacks a built collection into an empty folder, and checks it against its own list of files. */
export function unpackArchive(file: string, folder: string, origin: string): void {
  unpackSafely(file, folder, origin, 'collection');
  verify(folder, origin);
}

/** Writes nothing outside the folder. Where its links lead is for the caller to judge. */
export function unpackSafely(file: string, folder: string, origin: string, kind: 'collection' | 'role'): void {
  const types = kind === 'role' ? [...ENTRY_TYPES, 'Link'] : ENTRY_TYPES;
  const problems: string[] = [];
  let size = 0;
  const filter = (path: string, entry: unknown) => {
    const { type, size: entrySize } = entry as ReadEntry;
    size += entrySize;
    if (isAbsolute(path) || path.split('/').includes('..')) problems.push(`${path} lies outside the ${kind}`);
    else if (!types.includes(type)) problems.push(`${path} is not a file, a folder or a symbolic link`);
    else if (size > MAX_COLLECTION_BYTES) problems.push(`it unpacks to more than ${MAX_COLLECTION_BYTES} bytes`);
    return problems.length === 0;
  };
  try {
    const onwarn = (_code: string, message: string) => problems.push(message);
    extract({ file, cwd: folder, sync: true, preserveOwner: false, noMtime: true, filter, onwarn });
  } catch (error) {
    problems.push(messageOf(error));
  }
  if (problems.length > 0) throw refusal(origin, problems[0]);
}

/** Copies a collection's folder. From source, it does what `ansible-galaxy collection build` does first. */
export function copyCollection(source: string, folder: string, identity: Identity): void {
  const isBuilt = statPathSync(join(source, MANIFEST_FILE)) !== undefined;
  const description = readDescription(source);
  if (description?.has('manifest')) throw refusal(source, `'manifest' in ${GALAXY_FILE} is not supported`);
  const own = [description?.get('build_ignore') ?? []].flat().flatMap((pattern) => writtenText(pattern) ?? []);
  const ignored = [...NEVER_BUILT, ...own, `${identity.name.replace('.', '-')}-*.tar.gz`].map(globToRegExp);
  const real = realpathSync(source);
  // The destination may lie inside the source, as `-p collections` does in a collection's own repository.
  const filter = (path: string) =>
    !isWithin(dirname(folder), path) && !ignored.some((pattern) => pattern.test(relative(real, path)));
  for (const name of readdirSync(real)) {
    cpSync(join(real, name), join(folder, name), { recursive: true, verbatimSymlinks: true, filter });
  }
  if (!isBuilt) writeManifest(source, folder, identity);
  verify(folder, source);
}

/** Every path below the folder, without following links. Modes become 0755 or 0644 on the way. */
function settleEntries(folder: string, origin: string, below = ''): string[] {
  return readdirSync(join(folder, below)).flatMap((name) => {
    const entry = join(below, name);
    const path = join(folder, entry);
    const stat = lstatSync(path);
    if (!stat.isSymbolicLink()) chmodSync(path, stat.isDirectory() || stat.mode & 0o100 ? 0o755 : 0o644);
    else if (!statPathSync(path) || !isWithin(realpathSync(path), realpathSync(folder))) {
      throw refusal(origin, `the link ${entry} does not lead to something inside the collection`);
    }
    return stat.isDirectory() ? [entry, ...settleEntries(folder, origin, entry)] : [entry];
  });
}

function checksumOf(folder: string, name: string): string | undefined {
  const path = join(folder, name);
  return isWithin(path, folder) && statPathSync(path)?.isFile() ? checksum(readFileSync(path), 'sha256') : undefined;
}

/** As with ansible-galaxy, a file that is not listed is not installed. */
function verify(folder: string, origin: string): void {
  const entries = settleEntries(folder, origin);
  if (!entries.includes(MANIFEST_FILE))
    throw refusal(origin, `it has no ${MANIFEST_FILE}, so it is not a built collection`);
  const check = (entry: Data | undefined) => {
    const name = writtenText(dig(entry, 'name')) ?? FILES_FILE;
    const actual = checksumOf(folder, name);
    if (actual === undefined || actual !== dig(entry, 'chksum_sha256')) {
      throw refusal(origin, `${name} is missing or does not have its recorded checksum`);
    }
    return join(name);
  };
  const listFile = check(dig(loadFile(join(folder, MANIFEST_FILE)), 'file_manifest_file'));
  const files = [dig(loadFile(join(folder, listFile)), 'files')]
    .flat()
    .filter((entry) => dig(entry, 'ftype') === 'file');
  const listed = new Set([MANIFEST_FILE, listFile, ...files.map(check)]);
  for (const entry of entries)
    if (!listed.has(entry) && statPathSync(join(folder, entry))?.isFile()) rmSync(join(folder, entry));
}

function writeManifest(source: string, folder: string, identity: Identity): void {
  const describe = (name: string) => {
    const sha256 = checksumOf(folder, name) ?? null;
    return {
      name,
      ftype: sha256 ? 'file' : 'dir',
      chksum_type: sha256 && 'sha256',
      chksum_sha256: sha256,
      format: 1,
    };
  };
  const write = (name: string, content: object) =>
    writeFileSync(join(folder, name), JSON.stringify({ ...content, format: 1 }, null, 1));
  write(FILES_FILE, { files: ['.', ...settleEntries(folder, source)].map(describe) });
  const description = toPlain(parseYaml(readFileSync(join(source, GALAXY_FILE), 'utf8'))) as object;
  const dependencies = Object.fromEntries(identity.dependencies);
  write(MANIFEST_FILE, {
    collection_info: { ...description, version: identity.version, dependencies },
    file_manifest_file: describe(FILES_FILE),
  });
}

export function refusal(origin: string, problem: string | undefined): UserError {
  return new UserError(`${origin} cannot be installed: ${problem}.`);
}
