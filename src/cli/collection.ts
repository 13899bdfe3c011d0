import { resolve } from 'node:path';
import type { Secrets } from '../engine/secrets.ts';
import { UserError } from '../errors.ts';
import { Vault } from '../formats/vault.ts';
import { dumpYaml } from '../formats/yaml-dump.ts';
import { Collections } from '../playbook/collections.ts';
import { type InstallOptions, installCollections } from '../playbook/galaxy/install.ts';
import { type InstalledCollection, installedCollections } from '../playbook/galaxy/manifest.ts';
import { parseRequirement, readRequirements } from '../playbook/galaxy/requirements.ts';
import { readSettings } from '../playbook/settings.ts';
import { expandPath } from '../playbook/settings-file.ts';
import { findAnsible } from '../python/installation.ts';
import { dig } from '../values/data.ts';
import { fromPlain } from '../values/plain.ts';
import { UserFiles } from '../vars/files.ts';
import { terminalConsole } from './open-project.ts';

export interface ListFlags {
  readonly collectionsPath?: string;
  readonly format: 'human' | 'json' | 'yaml';
  /** Print as `ansible-galaxy` does. */
  readonly isShim?: boolean;
}

export interface InstallFlags extends Omit<InstallOptions, 'path' | 'keepsSameVersion'> {
  readonly requirementsFile?: string;
  /** Print the words of `ansible-galaxy` that scripts look for. */
  readonly isShim?: boolean;
  /** The caller installs the file's roles. */
  readonly withRoles?: boolean;
  readonly collectionsPath?: string;
}

export async function listCommand(name: string | undefined, flags: ListFlags): Promise<undefined> {
  const settings = readSettings();
  const given = flags.collectionsPath?.split(':').map((path) => resolve(expandPath(path))) ?? [];
  const collectionsPath = [...given, ...settings.collectionsPath];
  const ansible = await findAnsible();
  const roots = new Collections(process.cwd(), { ...settings, collectionsPath }, () => ansible).roots();
  const byRoot = roots
    .map((root) => ({ root, found: installedCollections([root]).filter((one) => (name ?? one.name) === one.name) }))
    .filter(({ found }) => found.length > 0);
  if (flags.format !== 'human') {
    const versions = (found: InstalledCollection[]) =>
      Object.fromEntries(found.map(({ name, version }) => [name, { version }]));
    const all = Object.fromEntries(byRoot.map(({ root, found }) => [root, versions(found)]));
    process.stdout.write(flags.format === 'json' ? `${JSON.stringify(all)}\n` : dumpYaml(fromPlain(all)));
  } else if (flags.isShim) {
    process.stdout.write(byRoot.map(({ root, found }) => `\n# ${root}\n${ruledTable(found)}`).join(''));
  } else if (byRoot.length === 0) {
    process.stderr.write(name === undefined ? 'No collection is installed.\n' : `${name} is not installed.\n`);
  } else {
    process.stdout.write(byRoot.map(({ root, found }) => `# ${root}\n${table(found)}`).join('\n'));
  }
}

function table(collections: readonly InstalledCollection[]): string {
  const rows = [{ name: 'Collection', version: 'Version' }, ...collections];
  const width = Math.max(...rows.map(({ name }) => name.length));
  return rows.map(({ name, version }) => `${name.padEnd(width)} ${version}\n`).join('');
}

function ruledTable(collections: readonly InstalledCollection[]): string {
  const rows = [{ name: 'Collection', version: 'Version' }, ...collections];
  const rule = (column: 'name' | 'version'): string => '-'.repeat(Math.max(...rows.map((row) => row[column].length)));
  const rules = { name: rule('name'), version: rule('version') };
  return rows
    .toSpliced(1, 0, rules)
    .map(({ name, version }) => `${name.padEnd(rules.name.length)} ${version.padEnd(rules.version.length)}\n`)
    .join('');
}

export async function listsCollections(file: string): Promise<boolean> {
  const listed = dig(await new UserFiles(new Vault(), () => {}).load(file), 'collections');
  return Array.isArray(listed) && listed.length > 0;
}

export async function installCommand(
  names: readonly string[],
  flags: InstallFlags,
  secrets: Secrets,
): Promise<undefined> {
  const { warn, markSecret } = terminalConsole(secrets);
  const { requirementsFile: file, collectionsPath } = flags;
  if (file === undefined && names.length === 0) {
    throw new UserError('There is nothing to install.', { hint: 'Name a collection, or a requirements file with -r.' });
  }
  const settings = readSettings();
  for (const warning of settings.warnings) warn(warning);
  const data = file === undefined ? null : await new UserFiles(new Vault(), markSecret).load(file);
  const listed = file === undefined ? [] : readRequirements(data, file, flags.withRoles ? () => {} : warn);
  const requirements = [...listed, ...names.map((name) => parseRequirement(name))];
  const path = collectionsPath && resolve(expandPath(collectionsPath));
  const outcomes = await installCollections(requirements, settings, { ...flags, path, keepsSameVersion: flags.isShim });
  if (flags.isShim && !outcomes.some((done) => done.path)) {
    process.stdout.write('Nothing to do. All requested collections are already installed.\n');
    return;
  }
  for (const { name, version, path, origin } of outcomes) {
    const own = `${name} ${version} ${path ? `was installed in ${path}, from ${origin}` : 'is installed already'}`;
    const ansibles = path
      ? `Installing '${name}:${version}' to '${path}'\n${name}:${version} was installed successfully`
      : `'${name}:${version}' is already installed, skipping.`;
    process.stdout.write(`${flags.isShim ? ansibles : own}\n`);
  }
}
