import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expandUserSync } from '../controller/blocking.ts';
import { expandVariables } from '../controller/paths.ts';
import { messageOf, type Position, UserError } from '../errors.ts';
import { parseConfig } from '../formats/config-parser.ts';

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
  return expandUserSync(expandVariables(path, environment), environment);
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

export function parseSettingsFile(text: string, file: string): SettingsFile {
  const sections = parseConfig(text, file, { inlineComments: true, reopensSections: true });
  return new Map(
    [...sections].flatMap(([section, entries]) =>
      [...entries].map(([key, entry]) => [`${section}.${key}`, { ...entry, text: entry.text?.trim() ?? '' }] as const),
    ),
  );
}
