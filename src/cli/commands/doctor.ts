import type { Command } from 'commander';
import type { DoctorFlags } from '../doctor.ts';
import { addOutputOptions } from '../output-options.ts';
import { perform } from '../perform.ts';
import { addHostOptions } from '../run-options.ts';

const EXAMPLES = `
Exits with 0 if all is well, 10 for a problem or a check that could not be made, and 4 for an unreachable host.

Examples:
  deployctl doctor -i inventory
  deployctl doctor node2 -i inventory -u ops
  deployctl doctor kube_control_plane -i inventory --json`;

export function registerDoctor(program: Command): void {
  const command = program
    .command('doctor')
    .summary('find what is wrong with hosts')
    .description(
      'Change nothing, and report with evidence and the fix: static manifests, mounts, the virtual IP, kubelet and ' +
        "containerd, certificates, etcd, disk, clock and the Node's readiness.",
    )
    .argument('[pattern]', 'the hosts to check', 'all');
  addOutputOptions(addHostOptions(command))
    .addHelpText('after', EXAMPLES)
    .action((pattern: string, flags: DoctorFlags) =>
      perform(async (secrets) => (await import('../doctor.ts')).doctorCommand(pattern, flags, secrets), flags),
    );
}
