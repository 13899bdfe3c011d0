import { join } from 'node:path';
import { loadAdHoc } from '../engine/ad-hoc.ts';
import type { RunEvent } from '../engine/events.ts';
import { EXIT } from '../engine/exit-codes.ts';
import { runPlaybooks } from '../engine/plays.ts';
import type { Run } from '../engine/run.ts';
import type { Secrets } from '../engine/secrets.ts';
import { OptionError } from '../errors.ts';
import { JournalKeeper } from '../journal/keeper.ts';
import type { Playbook } from '../playbook/model.ts';
import { AdHocReport } from '../report/ad-hoc.ts';
import { jsonDocument } from '../report/json.ts';
import { standardScreen } from '../report/screen.ts';
import type { PlainObject } from '../values/plain.ts';
import { Callbacks } from './callbacks.ts';
import { lockIfAsked } from './lock-option.ts';
import { openRun } from './open-run.ts';
import { jsonIndent, type OutputFlags, wantsJson } from './output-options.ts';
import { watchedPlay } from './play-output.ts';
import { playbookFolder } from './playbook-folder.ts';
import { rememberFlags } from './remembered-flags.ts';
import type { PlayFlags } from './run-options.ts';

export interface ExecFlags extends PlayFlags, OutputFlags {
  readonly moduleName?: string;
  readonly args?: string;
  readonly background?: number;
  readonly poll?: number;
  readonly taskTimeout?: number;
  readonly oneLine?: boolean;
  readonly listHosts?: boolean;
  readonly playbookDir?: string;
  readonly lock?: boolean;
  /** False with `--no-undo`. */
  readonly undo?: boolean;
}

const NEEDS_ARGUMENTS = /^(ansible\.(builtin|legacy)\.)?(command|shell|raw|script)$/;

function callOf(pattern: string, flags: ExecFlags, { settings }: Run): { module: string; args: string } {
  const { moduleName: module = settings.moduleName, args = settings.moduleArgs } = flags;
  if (!/^[\w.-]+$/.test(module))
    throw new OptionError(`'${module}' is not the name of a module.`, { hint: 'Give its arguments with -a.' });
  const hint = /\.ya?ml$/.test(pattern)
    ? `To play a playbook: deployctl run ${pattern}`
    : "Give one with -a, as in -a 'uptime'.";
  if (NEEDS_ARGUMENTS.test(module) && !args.trim())
    throw new OptionError(`No argument was passed to the ${module} module.`, { hint });
  return { module, args };
}

/** Someone who deletes files at night is often after the space. */
function removes(event: RunEvent): boolean {
  return (
    'changes' in event && event.changes.some(({ kind, summary }) => kind === 'file' && summary.startsWith('remove'))
  );
}

export function hostList(hosts: readonly string[]): string {
  return [`  hosts (${hosts.length}):`, ...hosts].join('\n    ');
}

interface LoadedCall {
  readonly playbooks: readonly Playbook[];
  readonly subject: string;
}

export async function loadCall(run: Run, pattern: string, folder: string, flags: ExecFlags): Promise<LoadedCall> {
  const call = callOf(pattern, flags, run);
  const background = flags.background ? { async: flags.background, poll: flags.poll } : {};
  const playbooks = await loadAdHoc(run, { pattern, folder, ...call, timeout: flags.taskTimeout, ...background });
  return { playbooks, subject: `${pattern} -m ${call.module}` };
}

export function playCall(
  run: Run,
  { playbooks, subject }: LoadedCall,
  flags: ExecFlags,
  journal: JournalKeeper,
  callbacks: Callbacks,
): Promise<number> {
  const play = async (): Promise<number> => {
    await lockIfAsked(run, playbooks, `exec ${subject}`, flags);
    const keepsUndo = flags.undo !== false;
    const description = { command: 'exec', playbooks: [], subject, keepsUndo, ...rememberFlags(flags) };
    return journal.keep(run, description, () => runPlaybooks(run, playbooks));
  };
  return run.settings.adHocCallbacks ? callbacks.around(run, [], play) : play();
}

export async function execCommand(pattern: string, flags: ExecFlags, secrets: Secrets): Promise<number> {
  const folder = playbookFolder(flags.playbookDir);
  const journal = new JournalKeeper();
  const callbacks = new Callbacks(flags);
  const results: PlainObject[] = [];
  let hasRemoved = false;
  const wiring = watchedPlay(flags, secrets, (screen, { diffContext }) => [
    journal,
    callbacks.before([
      new AdHocReport(screen, { diffContext, oneLine: flags.oneLine, collect: wantsJson(flags) ? results : undefined }),
    ]),
    { hear: (event) => (hasRemoved ||= removes(event)) },
  ]);
  const run = await openRun(flags, { ...wiring, journal, playbook: join(folder, 'exec') });
  const screen = standardScreen(secrets);
  const printJson = (fields: PlainObject): void =>
    screen.print(jsonDocument({ type: 'exec', ...fields }, jsonIndent(flags)));
  const hosts = run.setup.limit.apply(run.inventory.match(pattern));
  if (hosts.length === 0) run.events.warn('No hosts matched, nothing to do.');
  if (flags.listHosts) {
    if (wantsJson(flags)) printJson({ exitCode: EXIT.ok, hosts, results });
    else screen.print(screen.paint(hostList(hosts)));
    return EXIT.ok;
  }
  const exitCode = await playCall(run, await loadCall(run, pattern, folder, flags), flags, journal, callbacks);
  if (wantsJson(flags)) printJson({ run: journal.id, exitCode, hosts, results });
  if (hasRemoved && flags.undo !== false && !flags.check)
    screen.printError(
      'What was removed may be kept on the host for a rollback. To free disk space, use --no-undo.',
      'cyan',
    );
  return exitCode;
}
