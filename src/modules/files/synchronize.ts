import { resolve } from 'node:path';
import type { CommandOutput } from '../../host/contract.ts';
import { createHost } from '../../host/host.ts';
import { expandingWord } from '../../host/shell.ts';
import type { Target } from '../../transport/contract.ts';
import { commandLine } from '../../transport/quote.ts';
import { expandUser } from '../../values/paths.ts';
import { str } from '../../values/python.ts';
import { defineModule, type ModuleContext, ModuleFailure } from '../contract.ts';
import {
  CHANGE_MARK,
  type RsyncArguments,
  remoteProgramOption,
  remoteShellOption,
  rsyncOptions,
  rsyncParameters,
} from './rsync-command.ts';

interface Transfer {
  readonly command: readonly string[];
  run(extra: readonly string[]): Promise<CommandOutput>;
}

function isSameMachine(a: Target, b: Target): boolean {
  if (a.kind === 'local' || b.kind === 'local') return a.kind === b.kind;
  return a.address === b.address && a.port === b.port;
}

/** A path on the controller. A final slash, which rsync goes by, is kept. */
async function controllerPath(path: string, context: ModuleContext, isSource: boolean): Promise<string> {
  if (path.startsWith('rsync://')) return path;
  const expanded = expandUser(path);
  if (expanded.startsWith('/')) return expanded;
  const found = isSource ? await context.templar.findFile('files', expanded) : undefined;
  return resolve(context.playbookFolder, found ?? expanded) + (path.endsWith('/') ? '/' : '');
}

async function runOnController(command: readonly string[], { host }: ModuleContext): Promise<CommandOutput> {
  const { $ } = await import('zx');
  const { signal, environment } = host.access;
  const options = { nothrow: true, quiet: true, input: '', signal, env: { ...process.env, ...environment } };
  const { exitCode, stdout, stderr } = await $(options)`${command}`;
  return { status: exitCode ?? 1, stdout, stderr };
}

/** rsync runs on the delegate if there is one, and otherwise on the controller. Its far side is the task's own host. */
async function transferOf(args: RsyncArguments, context: ModuleContext): Promise<Transfer> {
  const { host, templar } = context;
  const reached = host.access.connection.target;
  const delegator = await context.delegator?.();
  const { target: far, become } = delegator ?? { target: reached, become: host.access.become };
  const fromController = !delegator || reached.kind === 'local';
  const isRemote = far.kind !== 'local' && !(delegator && isSameMachine(far, reached));
  const push = args.mode === 'push';
  const nearPath = push ? args.src : args.dest;
  const near = fromController ? await controllerPath(nearPath, context, push) : nearPath;
  const farPath = push ? args.dest : args.src;
  const address =
    isRemote && !farPath.startsWith('rsync://')
      ? `${far.address.includes(':') ? `[${far.address}]` : far.address}:`
      : '';
  // As in Ansible, `become` is for the far side when there is one.
  const runner = isRemote ? createHost({ ...host.access, become: undefined }) : host;
  const start = [
    str((await templar.variable('ansible_rsync_path')) ?? 'rsync'),
    ...(isRemote ? [remoteShellOption(far, args, fromController)] : []),
    ...remoteProgramOption(args, isRemote ? become : undefined),
    ...rsyncOptions(args),
  ];
  const paths = push ? [near, address + farPath] : [address + farPath, near];
  return {
    command: [...start, ...paths],
    run: (extra) =>
      isRemote && fromController
        ? runOnController([...start, ...extra, '--', ...paths], context)
        : runner.runScript(`exec ${commandLine([...start, ...extra])} -- ${paths.map(expandingWord).join(' ')}`),
  };
}

/** What rsync changed, or would change, one item a line. */
async function itemsOf(transfer: Transfer, extra: readonly string[]): Promise<string> {
  const { status, stdout, stderr } = await transfer.run(extra);
  if (status !== 0) throw new ModuleFailure(stderr, { rc: status, cmd: commandLine(transfer.command) });
  return stdout;
}

export default defineModule({
  name: 'ansible.posix.synchronize',
  summary: 'Copies a tree with rsync, from the controller or the delegate to the host, or back.',
  notes: ['Both sides need rsync, and the near side needs ssh.', 'A rollback cannot undo it.'],
  parameters: rsyncParameters,
  returns: { cmd: 'The rsync command.', msg: 'What rsync changed, one item a line; also as stdout_lines.' },
  async plan(args, context) {
    const transfer = await transferOf(args, context);
    // Outside check mode, a dry run that fails is left to the real one, which may make what it missed.
    let output = await itemsOf(transfer, ['--dry-run']).catch((error: unknown) => {
      if (context.checkMode || !(error instanceof ModuleFailure)) throw error;
      return CHANGE_MARK;
    });
    const items = (): string => output.replaceAll(CHANGE_MARK, '');
    const change = {
      kind: 'command' as const,
      summary: `synchronize ${args.dest}`,
      diff: () => ({ subject: args.dest, before: '', after: items() }),
      async apply() {
        output = await itemsOf(transfer, []);
      },
    };
    return {
      changes: output.includes(CHANGE_MARK) ? [change] : [],
      result: () => ({
        rc: 0,
        cmd: commandLine(transfer.command),
        msg: items(),
        stdout_lines: items().split('\n').filter(Boolean),
      }),
    };
  },
});
