import type { Command } from 'commander';
import type { CompatFlags } from '../compat.ts';
import { addOutputOptions } from '../output-options.ts';
import { perform } from '../perform.ts';
import { addPlayOptions } from '../run-options.ts';

const EXAMPLES = `
Examples:
  deployctl compat site.yml
  deployctl compat cluster.yml -i hosts.ini -t etcd -v
  deployctl compat site.yml -i inventory --json`;

export function registerCompat(program: Command): void {
  const command = program
    .command('compat')
    .summary('tell which tasks run natively, need Python or cannot run')
    .description(
      'Tell, without connecting, which tasks run natively (-v lists them), which need Python, and which cannot run ' +
        'and why. Exits with 1 if anything cannot run.',
    )
    .argument('<playbook...>', 'files, or names in a collection')
    .option('-C, --check', 'as for run; the answer is the same')
    .option('-D, --diff', 'as for run; the answer is the same');
  addOutputOptions(addPlayOptions(command))
    .addHelpText('after', EXAMPLES)
    .action((names: string[], flags: CompatFlags) =>
      perform(async (secrets) => (await import('../compat.ts')).compatCommand(names, flags, secrets), flags),
    );
}
