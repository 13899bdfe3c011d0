import type { Command } from 'commander';
import { addOutputOptions } from '../output-options.ts';
import { perform } from '../perform.ts';
import { repeated } from '../project-options.ts';
import type { RepairFlags } from '../repair.ts';
import { addHostOptions, positiveInteger } from '../run-options.ts';

const DEFAULT_WAIT_SECONDS = 120;
const EXAMPLES = `
It deletes no data, and refuses a step that would cost etcd its quorum. 'deployctl rollback' undoes it.
Exits with 0 if all is well afterwards, 10 if something is left, 2 if a step failed, and 4 for an unreachable host.

Examples:
  deployctl repair node2 -i inventory
  deployctl repair node2 -i inventory --only services:kubelet
  deployctl repair kube_control_plane -i inventory --yes
  deployctl repair all -i inventory --yes --json`;

export function registerRepair(program: Command): void {
  const command = program
    .command('repair')
    .summary('mend what doctor finds')
    .description('Show what can be mended safely, ask, mend one host at a time, and check again.')
    .argument('<pattern>', 'the hosts to mend')
    .option('-y, --yes', 'do not ask first')
    .option(
      '--only <check[:subject]>',
      'take only these findings, also if their fix has just failed; repeatable',
      repeated,
    )
    .option('--wait <seconds>', 'how long a host may take to recover', positiveInteger, DEFAULT_WAIT_SECONDS);
  addOutputOptions(addHostOptions(command))
    .addHelpText('after', EXAMPLES)
    .action((pattern: string, flags: RepairFlags) =>
      perform(async (secrets) => (await import('../repair.ts')).repairCommand(pattern, flags, secrets), flags),
    );
}
