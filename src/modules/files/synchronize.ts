import { resolve } from 'node:path';
import { expandUser, expandVariables } from '../../controller/paths.ts';
import { UserError } from '../../errors.ts';
import type { CommandOutput, Observer } from '../../host/contract.ts';
import { expanded } from '../../host/shell.ts';
import type { Target } from '../../transport/contract.ts';
import { isSshTarget, kindOf } from '../../transport/kinds.ts';
import { commandLine } from '../../transport/quote.ts';
import { type Script, sh } from '../../transport/script.ts';
import { str } from '../../values/python.ts';
import { defineProcedure } from '../changes/opaque.ts';
import { defineModule, type ModuleContext, ModuleFailure, type Outcomes } from '../contract.ts';
import {
  CHANGE_MARK,
  type RsyncArguments,
  remoteProgramOption,
  remoteShellOption,
  rsyncOptions,
  rsyncParameters,
} from './rsync-command.ts';

interface Transfer {
  /** rsync and its options. */
  readonly start: readonly string[];
  readonly paths: readonly string[];
  /** With `login`, on the host but without `become`, which as in Ansible is for the far side when there is one. */
  readonly runsOn: 'controller' | 'login' | 'host';
}

function isSameMachine(a: Target, b: Target): boolean {
  if (!isSshTarget(a) || !isSshTarget(b)) return kindOf(a).isController && kindOf(b).isController;
  return a.address === b.address && a.port === b.port;
}

/** A path on the controller. A final slash, which rsync goes by, is kept. */
async function controllerPath(path: string, context: ModuleContext, isSource: boolean): Promise<string> {
  if (path.startsWith('rsync://')) return path;
  const written = await expandUser(expandVariables(path));
  if (written.startsWith('/')) return written;
  const found = isSource ? await context.templar.findFile('files', written) : undefined;
  return resolve(context.playbookFolder, found ?? written) + (path.endsWith('/') ? '/' : '');
}

/** As on a host, `~` and variables in the options are expanded. */
async function runOnController(
  command: readonly string[],
  paths: readonly string[],
  { signal, environment }: Observer,
): Promise<CommandOutput> {
  const { $ } = await import('zx');
  const options = { nothrow: true, quiet: true, input: '', signal, env: { ...process.env, ...environment } };
  const words = await Promise.all(command.map((word) => expandUser(expandVariables(word, options.env))));
  const { exitCode, stdout, stderr } = await $(options)`${[...words, '--', ...paths]}`;
  return { status: exitCode ?? 1, stdout, stderr };
}

/** As in Ansible, the variables are those of the side that rsync starts on. The far side expands a tilde. */
async function farPathOf(
  written: string,
  args: RsyncArguments,
  { host, warn }: ModuleContext,
  isOnHost: boolean,
): Promise<string> {
  const variables = written.match(/\$(\w+|\{\w+\})/g) ?? [];
  const environment = { ...process.env, ...host.environment };
  const deletes = rsyncOptions(args).some((option) => /^--(del$|delete|remove-(source|sent)-files)/.test(option));
  for (const variable of deletes ? variables : []) {
    const here = expandVariables(variable, environment);
    const there = isOnHost ? (await host.query(sh`printf %s ${expanded(variable)}`)).stdout.toString() : variable;
    if (here === '' || (there !== variable && there !== here)) {
      throw new UserError(
        `${variable} is ${here ? 'not the same on the controller and the host' : 'empty'}, so ${written} may be the wrong folder to delete by.`,
        { hint: 'Write the path in full, or start it with ~.' },
      );
    }
  }
  if (variables.length > 0) warn(`As in Ansible, the variables in ${written} are the controller's, not the host's.`);
  return expandVariables(written, environment);
}

/** rsync runs on the delegate if there is one, and otherwise on the controller. Its far side is the task's own host. */
async function transferOf(args: RsyncArguments, context: ModuleContext): Promise<Transfer> {
  const { host, templar } = context;
  const reached = host.target;
  const delegator = await context.delegator?.();
  const { target: far, become } = delegator ?? { target: reached, become: host.become };
  const fromController = !delegator || kindOf(reached).isController;
  if (!isSshTarget(far) && !kindOf(far).isController) {
    throw new UserError(`synchronize cannot reach ${kindOf(far).describe(far)}: rsync needs SSH.`);
  }
  const isRemote = isSshTarget(far) && !(delegator && isSameMachine(far, reached));
  const push = args.mode === 'push';
  const nearPath = push ? args.src : args.dest;
  const near = fromController ? await controllerPath(nearPath, context, push) : nearPath;
  const written = push ? args.dest : args.src;
  const farPath = isRemote && fromController ? await farPathOf(written, args, context, !delegator) : written;
  const address =
    isRemote && !farPath.startsWith('rsync://')
      ? `${far.address.includes(':') ? `[${far.address}]` : far.address}:`
      : '';
  const start = [
    str((await templar.variable('ansible_rsync_path')) ?? 'rsync'),
    ...(isRemote ? [remoteShellOption(far, args, fromController)] : []),
    ...remoteProgramOption(args, isRemote ? become : undefined),
    ...rsyncOptions(args),
  ];
  const paths = push ? [near, address + farPath] : [address + farPath, near];
  return { start, paths, runsOn: !isRemote ? 'host' : fromController ? 'controller' : 'login' };
}

function commandOf({ start, paths }: Transfer): string {
  return commandLine([...start, ...paths]);
}

/** What rsync changed, or would change, one item a line. `run` takes it to a host. */
async function itemsOf<H extends Observer>(
  transfer: Transfer,
  extra: readonly string[],
  host: H,
  run: (host: H, script: Script) => Promise<CommandOutput>,
): Promise<string> {
  const { start, paths, runsOn } = transfer;
  const runner = runsOn === 'login' ? (host.with({ become: undefined }) as H) : host;
  const { status, stdout, stderr } = await (runsOn === 'controller'
    ? runOnController([...start, ...extra], paths, host)
    : run(runner, sh`exec ${start.map(expanded)} ${extra} -- ${paths.map(expanded)}`));
  if (status !== 0) throw new ModuleFailure(stderr, { rc: status, cmd: commandOf(transfer) });
  return stdout;
}

const synchronizing = defineProcedure('synchronize', (transfer: Transfer, host) =>
  itemsOf(transfer, [], host, (runner, script) => runner.run(script)),
);

export default defineModule({
  name: 'ansible.posix.synchronize',
  summary: 'Copies a tree with rsync, from the controller or the delegate to the host, or back.',
  notes: ['Both sides need rsync, and the near side needs ssh.', 'A rollback cannot undo it.'],
  parameters: rsyncParameters,
  returns: { cmd: 'The rsync command.', msg: 'What rsync changed, one item a line; also as stdout_lines.' },
  async plan(args, context) {
    if (args.rsync_opts.includes('')) context.warn("An empty item of 'rsync_opts' is left out.");
    const transfer = await transferOf(args, context);
    // Outside check mode, a dry run that fails is left to the real one, which may make what it missed.
    const dryRun = itemsOf(transfer, ['--dry-run'], context.host, (runner, script) => runner.probe(script));
    const foreseen = await dryRun.catch((error: unknown) => {
      if (context.checkMode || !(error instanceof ModuleFailure)) throw error;
      return CHANGE_MARK;
    });
    const diff = { subject: args.dest, before: '', after: foreseen.replaceAll(CHANGE_MARK, '') };
    const change = synchronizing({ summary: `synchronize ${args.dest}`, diff }, transfer);
    const itemsIn = (outcomes: Outcomes): string => (outcomes.of(change) ?? foreseen).replaceAll(CHANGE_MARK, '');
    return {
      // rsync may make `dest` without naming it as an item.
      changes: foreseen.includes(CHANGE_MARK) || /^created directory /m.test(foreseen) ? [change] : [],
      registeredDiff: (outcomes) => (context.diffMode ? { prepared: itemsIn(outcomes) } : undefined),
      result(outcomes) {
        const items = itemsIn(outcomes);
        const changed = (outcomes.of(change) ?? foreseen).includes(CHANGE_MARK);
        return {
          changed,
          rc: 0,
          cmd: commandOf(transfer),
          msg: items,
          stdout_lines: items.split('\n').filter(Boolean),
        };
      },
    };
  },
});
