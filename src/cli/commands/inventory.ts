import { type Command, Option } from 'commander';
import type { InventoryFlags } from '../inventory.ts';
import { perform } from '../perform.ts';
import { addProjectOptions } from '../project-options.ts';

const EXAMPLES = `
Examples:
  deployctl inventory -i inventory --graph
  deployctl inventory -i inventory --graph kube_node --vars
  deployctl inventory -i inventory --host node1
  deployctl inventory -i hosts.ini --list --export --yaml > hosts.yml`;

export function registerInventory(program: Command): void {
  const command = program
    .command('inventory')
    .summary('show hosts, groups and their variables')
    .description('Show the inventory as a run would see it, in the formats of ansible-inventory.')
    .argument('[group]', 'the group that --graph starts from (default: all)')
    .addOption(new Option('--list', 'print all groups, hosts and variables as JSON').conflicts(['host', 'graph']))
    .addOption(new Option('--host <name>', "print one host's variables as JSON").conflicts(['graph', 'limit']))
    .addOption(new Option('--graph', 'draw the groups and their hosts').conflicts('yaml'))
    .addOption(new Option('--vars', 'add the variables to --graph').conflicts(['list', 'host']))
    .option('-y, --yaml', 'print YAML in place of JSON')
    .option('--export', 'keep variables with the groups that define them')
    .option('--playbook-dir <folder>', 'also read the group_vars and host_vars in this folder')
    .option('--output <file>', 'write to this file');
  addProjectOptions(command)
    .addHelpText('after', EXAMPLES)
    .action((group: string | undefined, flags: InventoryFlags) => {
      if (!flags.graph && (group !== undefined || (!flags.list && flags.host === undefined))) {
        command.error('error: give one of --list, --host NAME and --graph [GROUP]');
      }
      return perform(async (secrets) => (await import('../inventory.ts')).inventoryCommand(group, flags, secrets));
    });
}
