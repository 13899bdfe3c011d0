import type { ChangeOf, HostAccess, Observer, UndoOptions } from '../host/contract.ts';
import type { Barrier } from '../host/undo/contract.ts';
import { nextSequence } from '../host/undo/record.ts';
import { str, truthy } from '../values/python.ts';
import { neverChanges } from './mode.ts';
import type { TaskOnHost } from './module-context.ts';
import { commandsOf, removedPaths } from './removed-paths.ts';
import type { ModuleCall } from './run-module.ts';
import { maskMessage } from './secrecy/outcomes.ts';

const MARK = 'deployctl_point_of_no_return';
/** Whole command lines that only have a service read its files again. The group is its name, if they give one. */
const RELOADS = [
  /^systemctl (?:daemon-reload|(?:restart|reload|try-restart|reload-or-restart) ([\w@.-]+))$/,
  /^(?:service|rc-service) ([\w@.-]+) (?:restart|reload)$/,
  /^(nginx) -s reload$/,
];
/** Whole command lines that only check a configuration. */
const CHECKS =
  /^((sshd|nginx|httpd|apache2?ctl) (-t|configtest)|(haproxy|visudo) -c\w?|named-checkconf|systemd-analyze verify|promtool check)( [\w ./=-]*)?$/;

function commandLineOf({ module, args }: ModuleCall): string {
  const isCommand = /^ansible\.builtin\.(command|shell|raw)$/.test(module.name);
  return isCommand ? [args.get('cmd') ?? args.get('argv') ?? ''].flat().map(str).join(' ') : '';
}

/** What is there now, of the paths that the call's command is about to remove or move away. */
async function doomedPaths(call: ModuleCall, host: Observer): Promise<string[]> {
  const argv = call.args.get('argv');
  const commands = Array.isArray(argv) ? [argv.map(str)] : commandsOf(commandLineOf(call));
  const paths = removedPaths(commands, str(call.args.get('chdir') ?? ''));
  // A path that cannot be examined is for the command to fail on.
  const states = await Promise.all(paths.map((path) => host.observe(path, { literal: true }).catch(() => undefined)));
  return paths.filter((_, index) => states[index]?.facts);
}

/** What a step is to a rollback. A command that restarts a service counts as the `service` module would. */
function describe(call: ModuleCall, summary: string): Pick<Barrier, 'module' | 'text'> {
  const bare = commandLineOf(call)
    .trim()
    .replace(/^(\/usr)?\/s?bin\//, '');
  if (CHECKS.test(bare)) return { module: 'ansible.builtin.service', text: summary };
  // The restart of a service that is down is a start, but not one that the run's files are to blame for.
  if (/^(restarted|reloaded)$/.test(str(call.args.get('state') ?? '')))
    return { module: call.module.name, text: summary.replace(/^start service /, 'restart service ') };
  const reload = RELOADS.map((pattern) => pattern.exec(bare)).find(Boolean);
  if (!reload) return { module: call.module.name, text: summary };
  return { module: 'ansible.builtin.service', text: reload[1] ? `restart service ${reload[1]}` : summary };
}

export function barrierPlace(on: TaskOnHost): Pick<Barrier, 'task' | 'host' | 'delegate' | 'sequence'> {
  return { task: on.info.id, host: on.host, delegate: on.delegate?.name, sequence: nextSequence() };
}

/** Has the journal note, before it is taken, each step of a call that a rollback could not take back. */
export function notingBarriers(
  call: ModuleCall,
  on: TaskOnHost,
  undo: UndoOptions | undefined,
): Pick<HostAccess, 'announce' | 'undo'> {
  const { journal, task, variables, noLog } = on;
  if (!journal) return {};
  const note = (cause: Barrier['cause'], summary: string): void => {
    const { module, text } = cause === 'change' ? describe(call, summary) : { module: call.module.name, text: summary };
    // An action plugin may report no change whatever its steps did.
    const isHiddenByAction = on.byAction && !call.module.program && !call.module.action;
    const isCertain = neverChanges(task) || (isHiddenByAction && !task.written.has('changed_when')) || undefined;
    journal.barrier({
      cause,
      ...barrierPlace(on),
      module,
      text: noLog && cause !== 'mark' ? '' : maskMessage(text, on),
      isCertain,
    });
  };
  const announce = async ({ kind, summary }: ChangeOf<string, unknown>, host: Observer): Promise<void> => {
    // Advice that cannot be rendered does not fail the task, as it would not under Ansible.
    const advice = (await variables.templar.variable(MARK).catch(() => true)) ?? false;
    if (truthy(advice)) note('mark', advice === true ? '' : str(advice));
    // Only of a command does the playbook know better than the module whether it changes anything.
    if (kind === 'system' || (kind === 'command' && !neverChanges(task))) note('change', summary);
    if (kind === 'command' && undo && !noLog) for (const path of await doomedPaths(call, host)) note('removal', path);
  };
  const onUnkept = (summary: string): void => {
    note('unkept', summary);
    const problem = `A rollback cannot undo '${summary}': no copy was kept, as it was too large or there was no room.`;
    if (!noLog) variables.environment.warn(maskMessage(problem, on), task.position);
  };
  const onUnrecorded = (summary: string): void => {
    undo?.onUnrecorded?.(summary);
    const problem =
      "A rollback cannot undo this task's change: the user has no home of its own to keep a record in, or no room.";
    variables.environment.warn(problem, task.position);
  };
  return { announce, undo: undo && { ...undo, onUnkept, onUnrecorded } };
}
