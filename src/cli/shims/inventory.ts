import type { Command } from 'commander';
import { OptionError } from '../../errors.ts';
import type { InventoryFlags } from '../inventory.ts';
import { perform } from '../perform.ts';
import { addProjectOptions } from '../project-options.ts';

/** Where `deployctl inventory` refuses flags that do not go together, this passes over the same ones as Ansible. */
export function declareInventory(program: Command): void {
  addProjectOptions(program)
    .argument('[group]', 'the group that --graph starts from (default: all)')
    .option('--list', 'print all groups, hosts and variables as JSON')
    .option('--host <name>', "print one host's variables as JSON")
    .option('--graph', 'draw the groups and their hosts')
    .option('--vars', 'add the variables to --graph')
    .option('-y, --yaml', 'print YAML in place of JSON')
    .option('--export', 'keep variables with the groups that define them')
    .option('--playbook-dir <folder>', 'also read the group_vars and host_vars in this folder')
    .option('--output <file>', 'write to this file')
    .action((group: string | undefined, flags: InventoryFlags) =>
      perform(async (secrets) => {
        if ([flags.list, flags.host, flags.graph].filter(Boolean).length !== 1)
          throw new OptionError('Give one of --list, --host NAME and --graph [GROUP].');
        const limit = flags.list ? flags.limit : undefined;
        return (await import('../inventory.ts')).inventoryCommand(group, { ...flags, limit, isShim: true }, secrets);
      }),
    );
}
