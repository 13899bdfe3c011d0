import { type Command, Option } from 'commander';
import { addOutputOptions } from '../output-options.ts';
import { perform } from '../perform.ts';
import type { RunFlags } from '../run.ts';
import { addPlayOptions } from '../run-options.ts';

const EXAMPLES = `
Examples:
  deployctl run deployctl.cluster.site -i inventory
  deployctl run deployctl.cluster.site -i inventory -l node2 -t kube_vip --check --diff
  deployctl run cluster.yml -i hosts.ini -u ops -b -e @site-vars.yml
  deployctl run site.yml -i inventory --output jsonl
  deployctl run --plan site.plan
  deployctl run --resume`;

/** Those that the shim `ansible-playbook` has too. */
export function addPlaybookOptions(command: Command): Command {
  return command
    .option('-C, --check', 'change nothing, and say what would change')
    .option('-D, --diff', 'show the differences that changes make')
    .option('--no-undo', 'keep no undo copies on the hosts')
    .option('--lock', 'keep repairs, rollbacks and other runs with --lock off the hosts')
    .option('--no-lock', "take no lock, although the setting 'lock' asks for one")
    .option('--step', 'ask before each task')
    .option('--syntax-check', 'load the playbooks and stop')
    .option('--list-hosts', "list each play's hosts and stop")
    .option('--list-tasks', "list each play's tasks and stop")
    .option('--list-tags', "list each play's tags and stop");
}

export function registerRun(program: Command): void {
  const command = program
    .command('run')
    .summary('play playbooks')
    .description('Play playbooks, with the flags, exit codes and recap of ansible-playbook.')
    .argument('[playbook...]', "files, or names in a collection such as 'deployctl.cluster.site'")
    .addOption(new Option('--resume', 'continue the last failed or interrupted run').conflicts('check'))
    .addOption(
      new Option('--unsure <answer>', 'with --resume: what to do with work that may or may not count as done').choices([
        'repeat',
        'skip',
      ]),
    )
    .option('--accept-changes', 'with --resume: go on although what finished tasks were made from has changed')
    .addOption(
      new Option('--plan <file>', "make the changes that 'plan --save' kept, and no others").conflicts('check'),
    );
  addOutputOptions(addPlayOptions(addPlaybookOptions(command)))
    .addHelpText('after', EXAMPLES)
    .action((names: string[], flags: RunFlags) =>
      perform(async (secrets) => (await import('../run.ts')).runCommand(names, flags, secrets), flags),
    );
}
