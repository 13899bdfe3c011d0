import type { Command } from 'commander';
import { perform } from '../perform.ts';

const EXAMPLES = `
Examples:
  deployctl shims ~/.local/share/deployctl/shims
  PATH=~/.local/share/deployctl/shims:$PATH molecule test`;

export function registerShims(program: Command): void {
  program
    .command('shims')
    .summary("write stand-ins for Ansible's commands")
    .description(
      'Write ansible-playbook, ansible, ansible-inventory, ansible-vault, ansible-galaxy and ansible-config, which call deployctl. Put the folder first on PATH.',
    )
    .argument('<folder>', 'where to write them')
    .addHelpText('after', EXAMPLES)
    .action((folder: string) => perform(async () => (await import('../shims/write.ts')).writeShims(folder)));
}
