import { join, resolve } from 'node:path';
import { statPathSync } from '../../controller/blocking.ts';
import { ParseError, type Position } from '../../errors.ts';
import { didYouMean } from '../../suggest.ts';
import { type Data, type DataMap, positionOf, writtenText } from '../../values/data.ts';
import { expandPath } from '../settings-file.ts';

const SOURCE_TYPES = ['galaxy', 'file', 'url', 'git', 'dir', 'subdirs'] as const;
const ENTRY_KEYS = ['name', 'version', 'type', 'source'];

export const COLLECTION_NAME = /^[A-Za-z_]\w*\.[A-Za-z_]\w*$/;

/** One collection to install, or one place to install collections from. */
export interface Requirement {
  readonly type: (typeof SOURCE_TYPES)[number];
  /** A collection's name for `galaxy`; otherwise a path or a URL. */
  readonly location: string;
  /** A range of versions or, for git, a branch, tag or commit. */
  readonly version: string;
  /** A Galaxy server's URL or configured name. */
  readonly server?: string;
  readonly position?: Position;
}

/** As given on the command line: `ns.name:>=1.0`, a path, a URL, or `git+URL#folder,branch`. */
export function parseRequirement(written: string, version = '*', position?: Position): Requirement {
  const [, name = '', range = version] = /^([^:]*)(?::(.*))?$/.exec(written) ?? [];
  if (COLLECTION_NAME.test(name) && !statPathSync(written)?.isFile()) {
    return { type: 'galaxy', location: name, version: range, position };
  }
  if (/^git[+@]/.test(written)) return { type: 'git', location: written, version, position };
  if (/^https?:\/\//i.test(written)) return { type: 'url', location: written, version, position };
  const path = resolve(expandPath(written));
  const stat = statPathSync(path);
  if (stat) return { type: stat.isDirectory() ? folderType(path) : 'file', location: path, version, position };
  throw new ParseError(`'${written}' is neither a collection's name nor a file or folder that exists.`, {
    position,
    hint: "Write NAMESPACE.NAME, a path, a URL of a tarball, or 'git+' and a repository.",
  });
}

export function folderType(path: string): 'dir' | 'subdirs' {
  return ['galaxy.yml', 'MANIFEST.json'].some((file) => statPathSync(join(path, file))) ? 'dir' : 'subdirs';
}

/** The collections of a requirements.yml. */
export function readRequirements(data: Data, file: string, warn: (message: string) => void): Requirement[] {
  const start = { file, line: 1, column: 1 };
  if (!(data instanceof Map)) {
    throw new ParseError("A requirements file must be a mapping with a 'collections' list.", {
      position: start,
      hint: "A plain list is a list of roles, which 'deployctl role install -r' installs.",
    });
  }
  refuseOtherKeys(data, ['collections', 'roles']);
  const roles = data.get('roles');
  if (Array.isArray(roles) && roles.length > 0) {
    warn(`The roles in ${file} are not installed. Run 'deployctl role install -r ${file}'.`);
  }
  const entries = data.get('collections') ?? [];
  if (!Array.isArray(entries)) {
    throw new ParseError("'collections' must be a list.", { position: positionOf(data, 'collections') });
  }
  return entries.map((entry, index) => readEntry(entry, positionOf(entries, index)));
}

function readEntry(entry: Data, position: Position | undefined): Requirement {
  if (!(entry instanceof Map)) return parseRequirement(writtenText(entry) ?? String(entry), '*', position);
  refuseOtherKeys(entry, ENTRY_KEYS);
  const [name, version = '*', writtenType, source] = ENTRY_KEYS.map((key) => textOf(entry, key));
  const type = SOURCE_TYPES.find((known) => known === writtenType);
  if (writtenType !== undefined && !type) {
    throw new ParseError(`'type' must be one of ${SOURCE_TYPES.join(', ')}.`, { position: positionOf(entry, 'type') });
  }
  const location = type && type !== 'galaxy' ? (source ?? name) : (name ?? source);
  if (location === undefined) throw new ParseError("This entry needs a 'name'.", { position });
  if (type === 'git' || type === 'url') return { type, location, version, position };
  if (type && type !== 'galaxy') return { type, location: resolve(expandPath(location)), version, position };
  return { ...parseRequirement(location, version, position), server: source };
}

function textOf(entry: DataMap, key: string): string | undefined {
  const value = entry.get(key) ?? null;
  if (value === null || writtenText(value) !== undefined) return writtenText(value);
  throw new ParseError(`'${key}' must be text.`, { position: positionOf(entry, key), hint: 'Put it in quotes.' });
}

export function refuseOtherKeys(mapping: DataMap, known: readonly string[]): void {
  for (const key of mapping.keys()) {
    if (known.includes(String(key))) continue;
    throw new ParseError(`'${key}' is not supported in a requirements file.`, {
      position: positionOf(mapping, key),
      hint: didYouMean(String(key), known) ?? `Supported here: ${known.join(', ')}.`,
    });
  }
}
