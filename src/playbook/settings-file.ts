import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf, ParseError, type Position, UserError } from '../errors.ts';
import { expandUser, expandVariables } from '../values/paths.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface SettingsEntry {
  readonly text: string;
  readonly position: Position;
}

/** An ansible.cfg, by `section.key`. */
export type SettingsFile = ReadonlyMap<string, SettingsEntry>;

const WORLD_WRITABLE = 0o002;

/** Expands `~` and the variables that are set, as Ansible does for paths on the controller. */
export function expandPath(path: string, environment: Environment = process.env): string {
  return expandUser(expandVariables(path, environment), environment);
}

/** The first of `ANSIBLE_CONFIG`, `./ansible.cfg`, `~/.ansible.cfg` and `/etc/ansible/ansible.cfg` that exists. */
export function findSettingsFile(environment: Environment, cwd: string, warnings: string[]): string | undefined {
  const stat = (path: string) => statSync(path, { throwIfNoEntry: false });
  if (environment.ANSIBLE_CONFIG) {
    const named = resolve(cwd, expandPath(environment.ANSIBLE_CONFIG, environment));
    const path = stat(named)?.isDirectory() ? join(named, 'ansible.cfg') : named;
    if (stat(path)) return path;
    warnings.push(`ANSIBLE_CONFIG names ${path}, which does not exist.`);
  }
  const local = join(cwd, 'ansible.cfg');
  if (stat(local)) {
    if ((statSync(cwd).mode & WORLD_WRITABLE) === 0) return local;
    warnings.push(`${local} is not read, because anyone can write to its folder. Set ANSIBLE_CONFIG to use it.`);
  }
  return [expandPath('~/.ansible.cfg', environment), '/etc/ansible/ansible.cfg'].find(stat);
}

export function readSettingsFile(file: string): SettingsFile {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    throw new UserError(`The settings in ${file} cannot be read: ${messageOf(error)}`, { cause: error });
  }
  return parseSettingsFile(new TextDecoder().decode(bytes), file);
}

/** Python's INI dialect: `=` or `:`, indented continuation lines, `;` comments after a value, and `[DEFAULT]`. */
export function parseSettingsFile(text: string, file: string): SettingsFile {
  const entries = new Map<string, SettingsEntry>();
  const sections = new Set<string>();
  let section: string | undefined;
  let last: { readonly name: string; readonly entry: SettingsEntry } | undefined;
  for (const [index, written] of text.split(/\r\n?|\n/).entries()) {
    const line = written.replace(/(^|\s);.*/, '').trim();
    if (line === '' || line.startsWith('#')) continue;
    const position = { file, line: index + 1, column: written.search(/\S/) + 1 };
    const header = /^\[(.+)\]/.exec(line)?.[1];
    if (last && position.column > last.entry.position.column) {
      last = { name: last.name, entry: { ...last.entry, text: `${last.entry.text}\n${line}`.trim() } };
    } else if (header !== undefined) {
      [section, last] = [header, undefined];
      sections.add(header);
    } else {
      const [key, value] = splitEntry(line, section, position);
      last = { name: `${section}.${key}`, entry: { text: value, position } };
      if (entries.has(last.name)) {
        throw new ParseError(`'${key}' is set twice in [${section}].`, { position, hint: 'Remove one of the two.' });
      }
    }
    if (last) entries.set(last.name, last.entry);
  }
  return withSharedDefaults(entries, sections);
}

function splitEntry(line: string, section: string | undefined, position: Position): [string, string] {
  if (section === undefined) {
    throw new ParseError('This line comes before any section.', { position, hint: 'Put [defaults] above it.' });
  }
  const separator = line.search(/[=:]/);
  if (separator < 1) {
    throw new ParseError('This line is not a setting.', { position, hint: "Write 'name = value' or '[section]'." });
  }
  return [line.slice(0, separator).trim().toLowerCase(), line.slice(separator + 1).trim()];
}

function withSharedDefaults(entries: SettingsFile, sections: ReadonlySet<string>): SettingsFile {
  const shared = [...entries].filter(([name]) => name.startsWith('DEFAULT.'));
  const inherited = [...sections].flatMap((section) =>
    shared.map(([name, entry]) => [section + name.slice('DEFAULT'.length), entry] as const),
  );
  return new Map([...inherited, ...entries]);
}
