import type { Command } from 'commander';
import { perform } from '../perform.ts';

const EXAMPLES = `
Examples:
  deployctl init
  deployctl init inventories/production`;

export function registerInit(program: Command): void {
  program
    .command('init')
    .summary('write a starting inventory')
    .description('Write a commented inventory for the bundled site playbook.')
    .argument('[folder]', 'where to write it; it must be new or empty', 'inventory')
    .addHelpText('after', EXAMPLES)
    .action((folder: string) => perform(async (secrets) => (await import('../init.ts')).initCommand(folder, secrets)));
}
