import { readFile } from 'node:fs/promises';
import { basename, isAbsolute, resolve } from 'node:path';
import { messageOf, ParseError, type Position } from '../../../errors.ts';
import { loadYaml } from '../../../formats/yaml-load.ts';
import { didYouMean } from '../../../suggest.ts';
import { type Data, type DataMap, dig, positionOf, writtenText } from '../../../values/data.ts';
import { refuseOtherKeys } from '../requirements.ts';
import { shownUrl } from '../server.ts';

const ENTRY_KEYS = ['src', 'name', 'role', 'version', 'scm'];
/** A user and password, and a query, which may hold a token. */
const URL_SECRETS = /(?<=https?:\/\/)[^/\s]+(?=@)|(?<=https?:\/\/[^\s?]+\?)[^\s'",}]+/gi;

export interface RoleRequirement {
  /** The folder that it gets. */
  readonly name: string;
  /** A repository, the path or URL of an archive, or `owner.name` on a Galaxy server. */
  readonly source: string;
  readonly isGit: boolean;
  readonly version?: string;
  readonly position?: Position;
}

export interface RequirementsListener {
  /** No warning says that the file's collections are left out. */
  readonly isQuietOnCollections?: boolean;
  warn?(message: string): void;
  /** Hears of the credentials in a file's URLs before a message can quote their line. */
  markSecret?(text: string): void;
}

/** A file as data and as lines. */
interface Document {
  readonly data: Data;
  readonly lines: readonly string[];
}

/** `[git+]SOURCE[,VERSION[,NAME]]`, of which `given` overrides the parts. */
export function parseRoleRequirement(
  written: string,
  position?: Position,
  given: { name?: string; version?: string; scm?: string } = {},
): RoleRequirement {
  const [location = '', version, name, ...more] = written.split(',').map((part) => part.trim());
  const [, scm = given.scm, source = ''] = /^(?:(git|hg|svn|bzr)\+)?(.*)$/s.exec(location) ?? [];
  if (more.length > 0 || source === '') {
    throw new ParseError(`'${shownUrl(written)}' is not a role.`, { position, hint: 'Write SOURCE[,VERSION[,NAME]].' });
  }
  if (scm !== undefined && scm !== 'git') {
    throw new ParseError(`The scm '${scm}' is not supported.`, { position, hint: 'Use git, or an archive.' });
  }
  // geerlingguy.git is a name on Galaxy.
  const isGit =
    scm === 'git' || /^https?:\/\/([^/]*@)?github\.com\/[^/]+\/[^/]+\/?$|^git@|[/:].*\.git\/?$/.test(source);
  return {
    name: given.name ?? (name || nameFrom(source)),
    source,
    isGit,
    version: given.version ?? (version || undefined),
    position,
  };
}

function nameFrom(source: string): string {
  if (!/:\/\/|@/.test(source)) return basename(source);
  return basename(shownUrl(source)).replace(/^.*:|\.git$|\.tar\.gz$/g, '');
}

/** A name becomes a path below the roles folder, and is replaced or removed there. */
export function checkRoleName(name: string, position?: Position): void {
  if (!isAbsolute(name) && name.split('/').every((part) => !['', '.', '..'].includes(part))) return;
  throw new ParseError(`'${shownUrl(name)}' cannot be a role's name: it is not a folder inside the roles folder.`, {
    position,
  });
}

/** The roles of a requirements file, which is a list of them or has one under `roles`. */
export async function readRoleRequirements(
  file: string,
  listener: RequirementsListener = {},
  including: readonly string[] = [],
  includedAt?: Position,
): Promise<RoleRequirement[]> {
  if (including.includes(resolve(file))) throw new ParseError(`${file} includes itself.`, { position: includedAt });
  const { data, lines } = await readDocument(file, listener, includedAt);
  const start = { file, line: 1, column: 1 };
  if (data === null) throw new ParseError(`${file} lists no requirements.`, { position: includedAt });
  if (data instanceof Map) refuseOtherKeys(data, ['collections', 'roles']);
  const collections = dig(data, 'collections');
  if (Array.isArray(collections) && collections.length > 0 && !listener.isQuietOnCollections) {
    listener.warn?.(`The collections in ${file} are not installed. Run 'deployctl collection install -r ${file}'.`);
  }
  const entries = listOf(data instanceof Map ? data.get('roles') : data, start);
  const found: RoleRequirement[] = [];
  for (const [index, entry] of entries.entries()) {
    const position = positionOf(entries, index);
    const included = entry instanceof Map ? textOf(entry, 'include', lines) : undefined;
    if (included !== undefined) {
      found.push(...(await readRoleRequirements(included, listener, [...including, resolve(file)], position)));
      continue;
    }
    if (entry instanceof Map) warnOfMisspeltKeys(entry, file, listener);
    const requirement = readEntry(entry, position, lines);
    checkRoleName(requirement.name, position);
    found.push(requirement);
  }
  return found;
}

/** What a role's meta/main.yml or meta/requirements.yml asks for, without the roles that can only be the project's own. */
export async function readRoleDependencies(file: string, listener: RequirementsListener): Promise<RoleRequirement[]> {
  const { data, lines } = await readDocument(file, listener);
  const listed = data instanceof Map ? (data.get('dependencies') ?? data.get('roles')) : data;
  return listOf(listed, undefined)
    .map((entry) => readEntry(entry, undefined, lines))
    .filter(({ isGit, source }) => isGit || /:\/\/|\.(tar|tgz)\b|^[\w-]+\.[\w.-]+$/.test(source));
}

async function readDocument(file: string, listener: RequirementsListener, position?: Position): Promise<Document> {
  const text = await readFile(file, 'utf8').catch((error) => {
    throw new ParseError(`${file} cannot be read: ${messageOf(error)}`, { position });
  });
  for (const [secret] of text.matchAll(URL_SECRETS)) listener.markSecret?.(secret);
  return { data: loadYaml(text, file), lines: text.replace(/^\uFEFF/, '').split(/\r\n?|\n/) };
}

function listOf(data: Data | undefined, position: Position | undefined): readonly Data[] {
  if (data === undefined || data === null) return [];
  if (Array.isArray(data)) return data;
  throw new ParseError('Roles must be given as a list.', { position });
}

function readEntry(entry: Data, position: Position | undefined, lines: readonly string[]): RoleRequirement {
  if (!(entry instanceof Map)) return parseRoleRequirement(writtenText(entry) ?? '', position);
  const [src, name, role, version, scm] = ENTRY_KEYS.map((key) => textOf(entry, key, lines));
  const source = src ?? role ?? name;
  if (source === undefined) throw new ParseError("This role needs a 'src' or a 'name'.", { position });
  return parseRoleRequirement(source, position, { name: src && (role ?? name), version, scm });
}

function textOf(entry: DataMap, key: string, lines: readonly string[]): string | undefined {
  const value = entry.get(key) ?? null;
  if (value === null || writtenText(value) !== undefined) return writtenText(value) || undefined;
  const position = positionOf(entry, key);
  // To YAML the tag 1.10 is the number 1.1, which may be another release.
  const rest = position && lines[position.line - 1]?.slice(position.column - 1);
  const [, written] = /^(?:['"]?\w+['"]?\s*:\s+)?(\d[\w.-]*)\s*(?:[,}#]|$)/.exec(rest ?? '') ?? [];
  if (written) return written;
  throw new ParseError(`'${key}' must be text.`, { position, hint: 'Put it in quotes.' });
}

/** Other keys are allowed: projects keep notes for their own tools in them. */
function warnOfMisspeltKeys(entry: DataMap, file: string, { warn }: RequirementsListener): void {
  for (const key of [...entry.keys()].map(String)) {
    const suggestion = !ENTRY_KEYS.includes(key) && didYouMean(key, ENTRY_KEYS);
    if (suggestion) warn?.(`'${key}' in ${file}:${positionOf(entry, key)?.line} has no effect. ${suggestion}`);
  }
}
