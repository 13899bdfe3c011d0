import type { Command } from 'commander';
import { addOutputOptions } from '../output-options.ts';
import { perform } from '../perform.ts';
import type { PlanFlags } from '../plan.ts';
import { addPlayOptions } from '../run-options.ts';

const EXAMPLES = `
Commands are not run, and are marked "may change". The exception is one that says both
'check_mode: false' and 'changed_when: false', which is how a playbook reads a host's state.
"No drift" is said only when every task was decided; the others are listed.

Examples:
  deployctl plan deployctl.cluster.site -i inventory
  deployctl plan deployctl.cluster.site -i inventory -l node2 -t kube_vip
  deployctl plan site.yml -i inventory --json
  deployctl plan site.yml -i inventory --save site.plan`;

export function registerPlan(program: Command): void {
  const command = program
    .command('plan')
    .summary('show what a run would change')
    .description(
      'Change nothing, and show the differences, grouped across hosts. Exit with 0 for no drift and 10 for drift.',
    )
    .argument('<playbook...>', 'files, or names in a collection')
    .option('--save <file>', "keep the plan, for 'run --plan'")
    .option('--strict', 'exit with 11 where no drift was found but a task is undecided');
  addOutputOptions(addPlayOptions(command))
    .addHelpText('after', EXAMPLES)
    .action((names: string[], flags: PlanFlags) =>
      perform(async (secrets) => (await import('../plan.ts')).planCommand(names, flags, secrets), flags),
    );
}
