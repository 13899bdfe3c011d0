import { resolve } from 'node:path';
import type { Secrets } from '../engine/secrets.ts';
import { UserError } from '../errors.ts';
import { installRoles, type RoleInstallOptions } from '../playbook/galaxy/roles/install.ts';
import { installedRoles, removeRole } from '../playbook/galaxy/roles/installed.ts';
import { parseRoleRequirement, readRoleRequirements } from '../playbook/galaxy/roles/requirements.ts';
import { readSettings } from '../playbook/settings.ts';
import { expandPath } from '../playbook/settings-file.ts';
import { terminalConsole } from './open-project.ts';

export interface PathFlags {
  /** Folders separated by `:`, which come before those of `roles_path`. */
  readonly rolesPath?: string;
}

export interface InstallFlags extends PathFlags, Omit<RoleInstallOptions, 'path' | 'warn' | 'markSecret'> {
  readonly roleFile?: string;
  /** Print the words of `ansible-galaxy` that scripts look for. */
  readonly isShim?: boolean;
}

function folders({ rolesPath }: PathFlags): string[] {
  const given = rolesPath?.split(':').map((path) => resolve(expandPath(path))) ?? [];
  return [...new Set([...given, ...readSettings().rolesPath])];
}

export async function listCommand(name: string | undefined, flags: PathFlags): Promise<undefined> {
  let listing = '';
  for (const folder of folders(flags)) {
    const roles = (await installedRoles(folder)).filter((role) => (name ?? role.name) === role.name);
    const lines = roles.map((role) => `- ${role.name}, ${role.version || '(unknown version)'}\n`);
    if (lines.length > 0) listing += `# ${folder}\n${lines.join('')}`;
  }
  if (listing) process.stdout.write(listing);
  else process.stderr.write(name === undefined ? 'No role is installed.\n' : `${name} is not installed.\n`);
}

export async function removeCommand(
  names: readonly string[],
  flags: PathFlags & Pick<InstallFlags, 'isShim'>,
): Promise<undefined> {
  const [folder] = folders(flags);
  if (!folder) throw new UserError('roles_path names no folder.', { hint: 'Choose one with -p.' });
  for (const name of names) {
    const wasThere = await removeRole(folder, name);
    const ansibles = wasThere ? `- successfully removed ${name}` : `- ${name} is not installed, skipping.`;
    const own = `${name} ${wasThere ? 'was removed from' : 'is not installed in'} ${folder}`;
    process.stdout.write(`${flags.isShim ? ansibles : own}\n`);
  }
}

export async function installCommand(
  names: readonly string[],
  flags: InstallFlags,
  secrets: Secrets,
): Promise<undefined> {
  const { warn, markSecret } = terminalConsole(secrets);
  const { roleFile } = flags;
  if (roleFile === undefined && names.length === 0) {
    throw new UserError('There is nothing to install.', { hint: 'Name a role, or a requirements file with -r.' });
  }
  const settings = readSettings();
  for (const warning of settings.warnings) warn(warning);
  const listed =
    roleFile === undefined
      ? []
      : await readRoleRequirements(roleFile, { warn, markSecret, isQuietOnCollections: flags.isShim });
  const roles = [...listed, ...names.map((name) => parseRoleRequirement(name))];
  await installRoles(roles, settings, { ...flags, path: folders(flags)[0], warn, markSecret }, (outcome) => {
    const role = `${outcome.name} ${outcome.version}`.trim();
    if (outcome.kind === 'failed') warn(`${role} was not installed. ${outcome.error.message}`);
    else if (flags.isShim && outcome.kind !== 'other-version') {
      const named = outcome.version ? `${outcome.name} (${outcome.version})` : outcome.name;
      const ending = outcome.kind === 'present' ? 'is already installed, skipping.' : 'was installed successfully';
      process.stdout.write(`- ${named} ${ending}\n`);
    } else if (outcome.kind === 'present') process.stdout.write(`${role} is installed already\n`);
    else if (outcome.kind === 'other-version') {
      warn(`${role} is installed already, and stays. Ask for ${outcome.wanted} with --force to replace it.`);
    } else process.stdout.write(`${role} was installed in ${outcome.path}, from ${outcome.origin}\n`);
  });
}
