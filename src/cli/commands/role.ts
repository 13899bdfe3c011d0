import type { Command } from 'commander';
import { perform } from '../perform.ts';
import type { InstallFlags, PathFlags } from '../role.ts';

const LIST_EXAMPLES = `
  deployctl role list`;

const INSTALL_EXAMPLES = `
  deployctl role install -r requirements.yml -p roles
  deployctl role install acme.web,1.2.0 git+https://git.example.com/acme/db.git,v2,database`;

const REMOVE_EXAMPLES = `
  deployctl role remove acme.web`;

export function registerRole(program: Command): void {
  const role = program
    .command('role')
    .summary('list, install and remove roles')
    .description('List, install and remove roles, in the places where ansible-galaxy keeps them.')
    .addHelpText('after', `\nExamples:${LIST_EXAMPLES}${INSTALL_EXAMPLES}${REMOVE_EXAMPLES}`);
  role
    .command('list')
    .description('list the roles in roles_path')
    .argument('[name]', 'only this role')
    .option('-p, --roles-path <folders>', "also look in these folders, separated by ':'")
    .addHelpText('after', `\nExamples:${LIST_EXAMPLES}`)
    .action((name: string | undefined, flags: PathFlags) =>
      perform(async () => (await import('../role.ts')).listCommand(name, flags)),
    );
  role
    .command('install')
    .description('install roles and their dependencies')
    .argument('[roles...]', "OWNER.NAME, a tarball, its URL, or 'git+URL', each with an optional ',VERSION[,NAME]'")
    .option('-r, --role-file <file>', 'install the roles that this file lists')
    .option('-p, --roles-path <folder>', 'install here (default: the first folder of roles_path)')
    .option('-s, --server <server>', "a Galaxy server's URL, or its name in server_list")
    .option('-f, --force', 'replace the requested roles')
    .option('--force-with-deps', 'replace them and their dependencies')
    .option('-n, --no-deps', 'leave out dependencies')
    .option('-i, --ignore-errors', 'go on after a role that cannot be installed')
    .addHelpText('after', `\nExamples:${INSTALL_EXAMPLES}`)
    .action((names: string[], flags: InstallFlags) =>
      perform(async (secrets) => (await import('../role.ts')).installCommand(names, flags, secrets)),
    );
  role
    .command('remove')
    .description('delete installed roles')
    .argument('<roles...>', 'their names')
    .option('-p, --roles-path <folder>', 'remove from here (default: the first folder of roles_path)')
    .addHelpText('after', `\nExamples:${REMOVE_EXAMPLES}`)
    .action((names: string[], flags: PathFlags) =>
      perform(async () => (await import('../role.ts')).removeCommand(names, flags)),
    );
}
