import { type Command, InvalidArgumentError } from 'commander';
import type { ExecFlags } from '../exec.ts';
import { addOutputOptions } from '../output-options.ts';
import { perform } from '../perform.ts';
import { addHostOptions } from '../run-options.ts';

const EXAMPLES = `
Examples:
  deployctl exec all -i inventory -a uptime
  deployctl exec kube_node -i inventory -b -m shell -a 'journalctl -u kubelet | tail -n 20'
  deployctl exec node2 -i inventory -b -m systemd -a 'name=kubelet state=restarted'
  deployctl exec node2 -i inventory -b -m file -a '{"path": "/var/log/big", "state": "absent"}' --no-undo`;

function seconds(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number of seconds.');
}

/** Those that the shim `ansible` has too. */
export function addAdHocOptions(command: Command): Command {
  return command
    .argument('<pattern>', 'the hosts')
    .option('-m, --module-name <module>', 'the module to run (default: command)')
    .option('-a, --args <arguments>', 'its arguments: a command line, key=value pairs or a JSON object')
    .option('-C, --check', 'change nothing, and say what would change')
    .option('-D, --diff', 'show the differences that changes make')
    .option('-B, --background <seconds>', 'run as a job on the host, for at most this long', seconds)
    .option('-P, --poll <seconds>', 'with -B, how often to look at the job; 0 leaves it running', seconds)
    .option('--task-timeout <seconds>', 'end the task after this long', seconds)
    .option('-o, --one-line', 'print one line for each host, as soon as it ends')
    .option('--list-hosts', 'list the hosts and stop')
    .option('--playbook-dir <folder>', 'where group_vars, roles, library and files are (default: here)')
    .option('--flush-cache', "forget the hosts' cached facts first")
    .option('--lock', 'keep repairs, rollbacks and other runs with --lock off the hosts')
    .option('--no-lock', "take no lock, although the setting 'lock' asks for one")
    .option('--no-undo', 'keep no undo copies on the hosts');
}

export function registerExec(program: Command): void {
  const command = program
    .command('exec')
    .summary('run one command or module on hosts')
    .description(
      'Run one task, with the flags and exit codes of ansible. Hosts with the same output are shown together.',
    );
  addOutputOptions(addHostOptions(addAdHocOptions(command)))
    .addHelpText('after', EXAMPLES)
    .action((pattern: string, flags: ExecFlags) =>
      perform(async (secrets) => (await import('../exec.ts')).execCommand(pattern, flags, secrets), flags),
    );
}
