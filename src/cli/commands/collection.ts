import { type Command, Option } from 'commander';
import type { InstallFlags, ListFlags } from '../collection.ts';
import { perform } from '../perform.ts';

const LIST_EXAMPLES = `
  deployctl collection list
  deployctl collection list kubernetes.core --format json`;

const INSTALL_EXAMPLES = `
  deployctl collection install -r requirements.yml
  deployctl collection install 'community.general:>=10.0.0' -p collections
  deployctl collection install ./acme-base-1.2.0.tar.gz git+https://git.example.com/acme/infra.git,v2`;

export function registerCollection(program: Command): void {
  const collection = program
    .command('collection')
    .summary('list and install collections')
    .description('List and install Ansible collections, in the places where ansible-galaxy keeps them.')
    .addHelpText('after', `\nExamples:${LIST_EXAMPLES}${INSTALL_EXAMPLES}`);
  collection
    .command('list')
    .description('list the collections that a playbook in this folder can use')
    .argument('[name]', 'only this collection')
    .option('-p, --collections-path <folders>', "also look in these folders, separated by ':'")
    .addOption(new Option('--format <format>', 'how to print them').choices(['human', 'json']).default('human'))
    .addHelpText('after', `\nExamples:${LIST_EXAMPLES}`)
    .action((name: string | undefined, flags: ListFlags) =>
      perform(async () => (await import('../collection.ts')).listCommand(name, flags)),
    );
  collection
    .command('install')
    .description('install collections and their dependencies')
    .argument(
      '[collections...]',
      "NAMESPACE.NAME[:RANGE], a folder, a tarball, its URL, or 'git+URL[#FOLDER][,REVISION]'",
    )
    .option('-r, --requirements-file <file>', 'install the collections that this file lists')
    .option('-p, --collections-path <folder>', 'install here (default: the first folder of collections_path)')
    .option('-s, --server <server>', "a Galaxy server's URL, or its name in server_list")
    .option('-f, --force', 'install the requested collections again')
    .option('-U, --upgrade', 'prefer the newest versions to the installed ones')
    .option('--pre', 'consider pre-releases')
    .option('-n, --no-deps', 'leave out dependencies')
    .addHelpText('after', `\nExamples:${INSTALL_EXAMPLES}`)
    .action((names: string[], flags: InstallFlags) =>
      perform(async (secrets) => (await import('../collection.ts')).installCommand(names, flags, secrets)),
    );
}
