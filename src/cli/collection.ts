import { resolve } from 'node:path';
import type { Secrets } from '../engine/secrets.ts';
import { UserError } from '../errors.ts';
import { Vault } from '../formats/vault.ts';
import { Collections } from '../playbook/collections.ts';
import { type InstallOptions, installCollections } from '../playbook/galaxy/install.ts';
import { type InstalledCollection, installedCollections } from '../playbook/galaxy/manifest.ts';
import { parseRequirement, readRequirements } from '../playbook/galaxy/requirements.ts';
import { readSettings } from '../playbook/settings.ts';
import { expandPath } from '../playbook/settings-file.ts';
import { findAnsible } from '../python/installation.ts';
import { UserFiles } from '../vars/files.ts';
import { terminalConsole } from './open-project.ts';

export interface ListFlags {
  readonly collectionsPath?: string;
  readonly format: 'human' | 'json';
}

export interface InstallFlags extends Omit<InstallOptions, 'path'> {
  readonly requirementsFile?: string;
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
  if (flags.format === 'json') {
    const versions = (found: InstalledCollection[]) =>
      Object.fromEntries(found.map(({ name, version }) => [name, { version }]));
    process.stdout.write(
      `${JSON.stringify(Object.fromEntries(byRoot.map(({ root, found }) => [root, versions(found)])))}\n`,
    );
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
  if (flags.withRoles && Array.isArray(data)) return;
  const listed = file === undefined ? [] : readRequirements(data, file, flags.withRoles ? () => {} : warn);
  const requirements = [...listed, ...names.map((name) => parseRequirement(name))];
  const path = collectionsPath && resolve(expandPath(collectionsPath));
  for (const done of await installCollections(requirements, settings, { ...flags, path })) {
    const outcome = done.path ? `was installed in ${done.path}, from ${done.origin}` : 'is installed already';
    process.stdout.write(`${done.name} ${done.version} ${outcome}\n`);
  }
}
