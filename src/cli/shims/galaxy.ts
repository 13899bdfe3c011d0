import { type Command, Option } from 'commander';
import type { Secrets } from '../../engine/secrets.ts';
import { OptionError } from '../../errors.ts';
import type * as Collections from '../collection.ts';
import { perform } from '../perform.ts';
import type * as Roles from '../role.ts';

function requireOneSource(names: readonly string[], file: string | undefined): void {
  if (names.length > 0 === (file !== undefined))
    throw new OptionError('Give either names, or a requirements file with -r.');
}

function addCollectionCommands(collection: Command): void {
  collection
    .command('install')
    .description('install collections and their dependencies')
    .argument('[collections...]')
    .option('-r, --requirements-file <file>', 'install the collections that this file lists')
    .option('-p, --collections-path <folder>', 'install here')
    .option('-s, --server <server>', "a Galaxy server's URL, or its name in server_list")
    .option('-f, --force', 'install the requested collections again')
    .option('-U, --upgrade', 'prefer the newest versions to the installed ones')
    .option('--pre', 'consider pre-releases')
    .option('-n, --no-deps', 'leave out dependencies')
    .action((names: string[], flags: Collections.InstallFlags) =>
      perform(async (secrets) => {
        requireOneSource(names, flags.requirementsFile);
        return (await import('../collection.ts')).installCommand(names, { ...flags, isShim: true }, secrets);
      }),
    );
  collection
    .command('list')
    .description('list the installed collections')
    .argument('[name]')
    .option('-p, --collections-path <folders>', 'also look in these folders', joinedPaths)
    .addOption(new Option('--format <format>', 'how to print').choices(['human', 'json', 'yaml']).default('human'))
    .action((name: string | undefined, flags: Collections.ListFlags) =>
      perform(async () => (await import('../collection.ts')).listCommand(name, { ...flags, isShim: true })),
    );
}

function joinedPaths(path: string, earlier: string | undefined): string {
  return earlier ? `${path}:${earlier}` : path;
}

async function installRoles(names: string[], flags: Roles.InstallFlags, secrets: Secrets): Promise<undefined> {
  requireOneSource(names, flags.roleFile);
  return (await import('../role.ts')).installCommand(names, { ...flags, isShim: true }, secrets);
}

/** As in Ansible, the file's collections are left out where a folder is given for the roles. */
async function installBoth(names: string[], flags: Roles.InstallFlags, secrets: Secrets): Promise<undefined> {
  await installRoles(names, flags, secrets);
  const { roleFile: requirementsFile, rolesPath, server, deps } = flags;
  if (requirementsFile === undefined) return;
  const { installCommand, listsCollections } = await import('../collection.ts');
  if (!(await listsCollections(requirementsFile))) return;
  if (rolesPath === undefined) {
    const force = flags.force || flags.forceWithDeps;
    return installCommand([], { requirementsFile, server, force, deps, withRoles: true, isShim: true }, secrets);
  }
  const { warn } = (await import('../open-project.ts')).terminalConsole(secrets);
  warn(`With -p, the collections in ${requirementsFile} are not installed. Use 'ansible-galaxy collection install'.`);
}

function addRoleCommands(parent: Command, install: typeof installRoles): void {
  const add = (name: string, summary: string, operands: string): Command =>
    parent
      .command(name)
      .description(summary)
      .argument(operands)
      .option('-p, --roles-path <folders>', 'these folders come before those of roles_path', joinedPaths);
  add('install', 'install roles and their dependencies', '[roles...]')
    .option('-r, --role-file <file>', 'install what this file lists')
    .option('-s, --server <server>', "a Galaxy server's URL, or its name in server_list")
    .option('-f, --force', 'install the requested roles again')
    .option('--force-with-deps', 'and their dependencies too')
    .option('-n, --no-deps', 'leave out dependencies')
    .option('-i, --ignore-errors', 'go on after a role that cannot be installed')
    .action((names: string[], flags: Roles.InstallFlags) => perform((secrets) => install(names, flags, secrets)));
  add('list', 'list the installed roles', '[name]').action((name: string | undefined, flags: Roles.PathFlags) =>
    perform(async () => (await import('../role.ts')).listCommand(name, flags)),
  );
  add('remove', 'remove roles', '<roles...>').action((names: string[], flags: Roles.PathFlags) =>
    perform(async () => (await import('../role.ts')).removeCommand(names, { ...flags, isShim: true })),
  );
}

export function declareGalaxy(program: Command): void {
  addCollectionCommands(program.command('collection').description('install and list collections'));
  addRoleCommands(program.command('role').description('install, list and remove roles'), installRoles);
  addRoleCommands(program, installBoth);
}
