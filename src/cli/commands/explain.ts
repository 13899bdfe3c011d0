import type { Command } from 'commander';
import type { PreviewFlags } from '../open-preview.ts';
import { perform } from '../perform.ts';
import { addPreviewOptions } from '../preview-options.ts';

const EXAMPLES = `
Examples:
  deployctl explain node1 kube_vip_address -i inventory
  deployctl explain node1 'local_volumes_classes[0].name' -i inventory --playbook deployctl.cluster.site`;

export function registerExplain(program: Command): void {
  const command = program
    .command('explain')
    .summary("show where a variable's value comes from")
    .description('Show the value, the definition that won, those that it beat, and the variables it was made from.')
    .argument('<host>', 'a host of the inventory')
    .argument('<variable>', 'a name, or a path such as disks[0].size');
  addPreviewOptions(command)
    .addHelpText('after', EXAMPLES)
    .action((host: string, variable: string, flags: PreviewFlags) =>
      perform(async (secrets) => (await import('../explain.ts')).explainCommand(host, variable, flags, secrets), flags),
    );
}
