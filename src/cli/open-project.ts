import { resolve } from 'node:path';
import { statPathSync } from '../controller/blocking.ts';
import type { Secrets } from '../engine/secrets.ts';
import { type Position, UserError } from '../errors.ts';
import { Vault } from '../formats/vault.ts';
import { Limit } from '../inventory/limit.ts';
import { type LoadedInventory, loadInventory } from '../inventory/load.ts';
import { Collections } from '../playbook/collections.ts';
import { loadSettings, type Settings } from '../playbook/settings.ts';
import { expandPath } from '../playbook/settings-file.ts';
import { type AnsibleInstallation, findAnsible } from '../python/installation.ts';
import { PythonVarsPlugins } from '../python/vars-plugins.ts';
import { formatWarning } from '../report/problems.ts';
import { setTranscript, standardScreen } from '../report/screen.ts';
import { UserFiles } from '../vars/files.ts';
import { readVaultSecrets } from '../vars/vault-passwords.ts';
import type { ProjectFlags, VaultFlags } from './project-options.ts';
import { ask } from './terminal.ts';

const SYSTEM_INVENTORY = '/etc/ansible/hosts';

/** How opening a project talks to the user. */
export interface ProjectConsole {
  warn(message: string, position?: Position): void;
  markSecret(text: string): void;
  /** Asks without echo. */
  askSecret(question: string): Promise<string>;
  /** From now on, what is printed also goes to this file. */
  logTo?(path: string): Promise<void>;
}

export function terminalConsole(secrets: Secrets): ProjectConsole {
  return {
    warn: (message, position) => standardScreen(secrets).printError(formatWarning({ message, position }), 'purple'),
    markSecret: (text) => secrets.add(text),
    askSecret: (question) => ask(question, { echo: false }),
  };
}

/** For the commands that reach hosts. */
export function loggedConsole(secrets: Secrets): ProjectConsole {
  const user = terminalConsole(secrets);
  return { ...user, logTo: async (path) => setTranscript((await import('./log-file.ts')).logFile(path, user.warn)) };
}

/** What every command that works on hosts starts from. */
export interface Project {
  readonly settings: Settings;
  readonly files: UserFiles;
  readonly inventory: LoadedInventory;
  readonly limit: Limit;
  readonly variablePlugins: PythonVarsPlugins;
  readonly ansible: AnsibleInstallation | undefined;
  collections(playbookFolder: string): Collections;
}

export async function openProject(
  flags: ProjectFlags,
  user: ProjectConsole,
  playbookFolder?: string,
): Promise<Project> {
  const settings = loadSettings();
  if (settings.logPath) await user.logTo?.(settings.logPath);
  const warn: ProjectConsole['warn'] = (message, position) => user.warn(message, position);
  for (const warning of settings.warnings) warn(warning);
  const [ansible, vault] = await Promise.all([findAnsible(), openVault(vaultIdsOf(flags, settings), settings, user)]);
  const files = new UserFiles(vault, (text) => user.markSecret(text), warn);
  const collections: Project['collections'] = (folder) => new Collections(folder, settings, () => ansible);
  const markSecret = (text: string): void => user.markSecret(text);
  const variablePlugins = new PythonVarsPlugins({ settings, ansible, files, collections, markSecret, warn });
  const inventory = await loadInventory(inventorySources(flags, settings, warn), {
    ...settings,
    files,
    warn,
    variablePlugins,
    localPython: () => ansible?.python,
    tomlAsJson: async (text, file) => (await import('../python/toml.ts')).tomlAsJson(text, file, ansible),
    exportWithAnsible: async (source, earlier) =>
      (await import('../python/inventory-plugin.ts')).exportWithAnsible(source, earlier, {
        collections: playbookFolder === undefined ? [] : collections(resolve(playbookFolder)).roots(),
        plugins: [
          ...(playbookFolder === undefined ? [] : [resolve(playbookFolder, 'inventory_plugins')]),
          ...settings.inventoryPlugins,
        ],
      }),
  });
  if (inventory.sources.length > 0 && inventory.graph.hosts.size === 0) warn('The inventory has no hosts.');
  return {
    settings,
    files,
    inventory,
    ansible,
    limit: new Limit(inventory, flags.limit),
    collections,
    variablePlugins,
  };
}

/** Every source of a vault password that the settings and flags name, in Ansible's order. */
export function vaultIdsOf(flags: VaultFlags, settings: Settings): string[] {
  const files = [...(flags.vaultPasswordFile ?? []), ...(flags.vaultPassFile ?? []), settings.vaultPasswordFile ?? []];
  const asks = flags.askVaultPass || flags.askVaultPassword || settings.askVaultPass;
  const ids = [...settings.vaultIdentityList, ...(flags.vaultId ?? []), ...files.flat(), ...(asks ? ['prompt'] : [])];
  return [...new Set(ids.map((id) => id.replace(/(?<=^|@)[^@]*$/, (source) => expandPath(source))))];
}

/** With `isNew`, a password that is typed is asked for twice. */
export async function openVault(
  ids: readonly string[],
  settings: Settings,
  user: Pick<ProjectConsole, 'askSecret'>,
  isNew = false,
): Promise<Vault> {
  const askPassword = async (label: string) => {
    const password = await user.askSecret(`${isNew ? 'New vault' : 'Vault'} password${label}: `);
    if (isNew && password !== (await user.askSecret(`Confirm new vault password${label}: `))) {
      throw new UserError('The two passwords differ.');
    }
    return password;
  };
  return new Vault(await readVaultSecrets(ids, settings.vaultIdentity, askPassword), settings.vaultIdMatch);
}

function inventorySources(flags: ProjectFlags, settings: Settings, warn: ProjectConsole['warn']): string[] {
  const given = [...(flags.inventory ?? []), ...(flags.inventoryFile ?? [])];
  if (given.includes('')) throw new UserError('-i was given an empty name.', { hint: 'Is a shell variable unset?' });
  if (given.length > 0) return given.map((source) => expandPath(source));
  // A repository's ansible.cfg often names an inventory that each user has yet to write.
  for (const missing of settings.inventory?.filter((source) => !statPathSync(source)) ?? []) {
    warn(`The inventory ${missing}, which the settings name, does not exist.`);
  }
  const sources = (settings.inventory ?? [SYSTEM_INVENTORY]).filter(statPathSync);
  if (sources.length > 0) return sources;
  if (settings.inventoryRequired) throw new UserError('There is no inventory.', { hint: 'Give one with -i.' });
  warn("There is no inventory, so only the implicit localhost is available, and 'all' does not match it.");
  return [];
}
