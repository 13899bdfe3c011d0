import type { Command } from 'commander';
import { addOutputOptions } from '../output-options.ts';
import { perform } from '../perform.ts';
import type { RollbackFlags } from '../rollback.ts';
import { addHostOptions } from '../run-options.ts';

const EXAMPLES = `
The inventory and connection flags default to those of the run.

Examples:
  deployctl rollback
  deployctl rollback 20260301-0215 -l node2 --yes`;

export function registerRollback(program: Command): void {
  const command = program
    .command('rollback')
    .summary('undo a run')
    .description(
      'Restore the files, mounts and objects that a run changed, together with the runs that it resumed or that resumed it.',
    )
    .argument(
      '[run]',
      "an id from 'deployctl runs', or its start (default: this folder's latest run that changed something)",
    )
    .option('-y, --yes', 'do not show the plan and ask first')
    .option('--force', 'go past commands, lost copies and points of no return; what is removed is kept');
  addOutputOptions(addHostOptions(command))
    .addHelpText('after', EXAMPLES)
    .action((id: string | undefined, flags: RollbackFlags) =>
      perform(async (secrets) => (await import('../rollback.ts')).rollbackCommand(id, flags, secrets), flags),
    );
}
