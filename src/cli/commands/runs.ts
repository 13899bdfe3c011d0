import type { Command } from 'commander';
import { addOutputOptions, type OutputFlags } from '../output-options.ts';
import { perform } from '../perform.ts';
import { addHostOptions } from '../run-options.ts';

const EXAMPLES = `
Examples:
  deployctl runs
  deployctl runs -i inventories/production --json`;

export function registerRuns(program: Command): void {
  const command = program
    .command('runs')
    .summary('list past runs')
    .description(
      'List the runs that have a journal, newest first: with -i those of that inventory, with -l those on those hosts.',
    );
  addOutputOptions(addHostOptions(command))
    .addHelpText('after', EXAMPLES)
    .action((flags: OutputFlags) =>
      perform(async (secrets) => (await import('../runs.ts')).runsCommand(flags, secrets), flags),
    );
}
