import type { Host } from '../../host/contract.ts';
import { UnreachableError } from '../../transport/contract.ts';
import { kindOf } from '../../transport/kinds.ts';
import { type Script, sh } from '../../transport/script.ts';
import { succeeded } from '../changes/command.ts';
import { defineProcedure } from '../changes/opaque.ts';
import { type Arguments, defineModule, type ModuleContext, ModuleFailure, type Parameters } from '../contract.ts';
import { pause, secondsSince, within } from '../network/polling.ts';
import { awaitHost, type Reconnection } from '../network/reconnect.ts';

/** How long the reboot command gets to refuse. A host that goes down at once never answers it. */
const COMMAND_SECONDS = 30;

const parameters = {
  reboot_timeout: {
    type: 'int',
    default: 600,
    aliases: ['reboot_timeout_sec'],
    description: 'The most seconds to wait for the boot, and again for `test_command`.',
  },
  connect_timeout: {
    type: 'int',
    default: 10,
    aliases: ['connect_timeout_sec'],
    description: 'Seconds to wait for one try to connect.',
  },
  pre_reboot_delay: { type: 'int', default: 0, description: 'Seconds before the reboot, rounded down to minutes.' },
  post_reboot_delay: { type: 'int', default: 0, description: 'Seconds to wait after the reboot command.' },
  msg: { type: 'str', default: 'Reboot initiated by Ansible', description: 'What users who are logged in are told.' },
  reboot_command: { type: 'str', description: 'The command that reboots, in place of `shutdown -r`.' },
  search_paths: {
    type: 'list',
    elements: 'str',
    default: ['/sbin', '/bin', '/usr/sbin', '/usr/bin', '/usr/local/sbin'],
    description: 'Where to look for that command.',
  },
  boot_time_command: {
    type: 'str',
    default: 'cat /proc/sys/kernel/random/boot_id',
    description: 'Prints something that differs with each boot.',
  },
  test_command: { type: 'str', default: 'whoami', description: 'Succeeds once the host is ready.' },
} as const satisfies Parameters;

type RebootArguments = Arguments<typeof parameters>;

const inShell = (text: string): Script => sh`exec /bin/sh -c ${text}`;

async function findRebootCommand(args: RebootArguments, { host }: ModuleContext): Promise<Script> {
  const [, custom, customArguments = ''] = /^(\S+)(.*)$/s.exec(args.reboot_command?.trim() ?? '') ?? [];
  if (custom?.startsWith('/')) return inShell(custom + customArguments);
  // BusyBox has only `reboot`.
  const names = custom ? [custom] : ['shutdown', 'reboot'];
  const candidates = names.flatMap((name) => args.search_paths.map((folder) => `${folder}/${name}`));
  const reply = await host.query(
    sh`for path in ${candidates}; do [ ! -x "$path" ] || { printf %s "$path"; break; }; done`,
  );
  const program = reply.stdout.toString();
  if (!program)
    throw new ModuleFailure(`Unable to find command "${names[0]}" in search paths: ${args.search_paths.join(', ')}`);
  if (custom || program.endsWith('/reboot')) return inShell(sh`${program}`.code + customArguments);
  const minutes = Math.floor(args.pre_reboot_delay / 60);
  // systemd needs logind for any time but `now`.
  return sh`${program} -r ${minutes > 0 ? `+${minutes}` : 'now'} ${args.msg}`;
}

async function reboot(
  { args, command }: { args: RebootArguments; command: Script },
  host: Host,
  context: ModuleContext,
): Promise<void> {
  const start = Date.now();
  const lastBoot = succeeded(
    await host.run(inShell(args.boot_time_command)),
    'Failed to get the host’s boot time',
  ).stdout;
  const running = host.run(command).catch((error: unknown) => {
    if (error instanceof UnreachableError) return undefined;
    throw error;
  });
  const output = await within(context, COMMAND_SECONDS, running);
  // A status above 128 is the command being ended by the shutdown that it began.
  if (output && output.status !== 0 && output.status <= 128) {
    throw new ModuleFailure(`Reboot command failed. Error was: '${output.stdout.trim()}, ${output.stderr.trim()}'`, {
      rebooted: false,
    });
  }
  await pause(context, args.post_reboot_delay);

  const timing = { timeoutSeconds: args.reboot_timeout, intervalSeconds: 1, attemptSeconds: args.connect_timeout };
  const stages: Omit<Reconnection, keyof typeof timing>[] = [
    {
      subject: 'the host to boot again',
      script: inShell(args.boot_time_command),
      accepts: ({ status, stdout }) => status === 0 && stdout.trim() !== '' && stdout !== lastBoot,
    },
    {
      subject: 'the test command to succeed',
      script: inShell(args.test_command),
      accepts: ({ status }) => status === 0,
    },
  ];
  for (const [index, stage] of stages.entries()) {
    // A test command may take its time.
    const obstacle = await awaitHost(context, {
      ...timing,
      ...stage,
      ...(index > 0 && { attemptSeconds: args.reboot_timeout }),
    });
    if (obstacle === undefined) continue;
    const message = `Timed out waiting for ${stage.subject} (timeout=${args.reboot_timeout}): ${obstacle}`;
    throw new ModuleFailure(message, { rebooted: true, elapsed: secondsSince(start) });
  }
}

const rebooting = defineProcedure('reboot', reboot);

export default defineModule({
  name: 'ansible.builtin.reboot',
  refusesAsync: true,
  summary: 'Reboots the host, and waits until it has booted again and answers.',
  parameters,
  returns: { rebooted: 'Whether the host was told to reboot.', elapsed: 'The seconds that it took.' },
  async plan(args, context) {
    if (kindOf(context.host.target).isController) {
      throw new ModuleFailure('Running reboot with local connection would reboot the control node.', {
        rebooted: false,
        elapsed: 0,
      });
    }
    if (kindOf(context.host.target).isContained) {
      const message = `reboot is not possible over the ${context.host.target.kind} connection: it could reboot the machine around the host.`;
      throw new ModuleFailure(message, { rebooted: false, elapsed: 0 });
    }
    for (const alias of ['reboot_timeout_sec', 'connect_timeout_sec'].filter((name) =>
      context.givenArguments.has(name),
    ))
      context.warn(`Ansible refuses '${alias}'. Leave off its '_sec'.`);
    const start = Date.now();
    const command = await findRebootCommand(args, context);
    return {
      changes: [rebooting({ summary: 'reboot' }, { args, command })],
      result: () => ({ rebooted: true, elapsed: secondsSince(start) }),
    };
  },
});
