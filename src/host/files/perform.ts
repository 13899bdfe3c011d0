import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { UserError } from '../../errors.ts';
import type { Request } from '../../transport/contract.ts';
import { inOrder, lines, type Script, ShellLibrary, type Step, type Word } from '../../transport/script.ts';
import type { ChangeOf, CommandOutput, Diff, Host, PathFacts, PathState } from '../contract.ts';
import { HostError, hostLibrary, OWN_CODE, textOutput } from '../shell.ts';
import { parseStat } from '../stat-format.ts';
import { OPENED, UNKEPT, UNRECORDED } from '../undo/record.ts';

export const filesLibrary = new ShellLibrary('host/files/files.sh', [hostLibrary]);

/** A change to one path. Its outcome is what the path became, which comes with the change's own reply. */
export interface PathChange<Type extends string> extends ChangeOf<Type, PathFacts | undefined> {
  /** The path as it was observed. */
  readonly expects: PathState;
}

/** The path is no longer as it was observed, and nothing was done to it. */
export class StaleObservation extends UserError {}

/** What a change's script exits with to say so. */
export const STATUS_STALE = 91;

type Input = Pick<Request, 'stdin' | 'wellBehaved'>;

/** Runs steps in one request, up to the first that fails. */
export async function sendSteps({ access }: Host, steps: readonly Step[], input?: Input): Promise<CommandOutput> {
  const { connection, become, signal } = access;
  const script = lines([OWN_CODE, inOrder(steps)]);
  return textOutput(await connection.request({ script, wellBehaved: true, signal, ...input }, become));
}

/** Passes on what a change's steps said of its undo record, and gives the rest of what they printed. */
export function takeUndoNotes({ access: { undo } }: Host, summary: string, stdout: string): string {
  if (stdout.includes(OPENED)) undo?.onOpened?.();
  if (stdout.includes(UNRECORDED)) undo?.onUnrecorded?.(summary);
  if (stdout.includes(UNKEPT)) undo?.onUnkept?.(summary);
  return stdout.replaceAll(UNRECORDED, '').replaceAll(UNKEPT, '').replaceAll(OPENED, '');
}

/** Runs the steps of one change. The caller judges the status. */
export async function attempt(
  host: Host,
  summary: string,
  steps: readonly Step[],
  input?: Input,
): Promise<CommandOutput> {
  const output = await sendSteps(host, steps, input);
  if (output.status === STATUS_STALE) throw new StaleObservation(`Could not ${summary}: the path keeps changing.`);
  return { ...output, stdout: takeUndoNotes(host, summary, output.stdout) };
}

export async function perform(host: Host, summary: string, steps: readonly Step[], input?: Input): Promise<string> {
  const output = await attempt(host, summary, steps, input);
  if (output.status !== 0) throw new HostError(summary, output);
  return output.stdout;
}

/** Performs steps that leave something at the change's path, and gives what that is. */
export async function performAt(host: Host, change: PathChange<string>, steps: readonly Step[]): Promise<PathFacts> {
  return parseStat(await perform(host, change.summary, [...steps, describing(change.expects.absolutePath)]));
}

/** Prints what `parseStat` reads, and ends the shell that runs it. */
export function describing(path: Word): Script {
  return hostLibrary.call('dc_stat', path);
}

/** A name beside `path` that programs which read whole folders, such as kubelet, pass over. */
export function temporaryBeside(path: string): string {
  return `${posix.dirname(path)}/.deployctl.${randomUUID().slice(0, 8)}`;
}

type Properties = Readonly<Record<string, string | number | undefined>>;

/** Shows a change of state, mode or owner the way Ansible does. */
export function propertyDiff(path: string, before: Properties, after: Properties): Diff {
  const show = (properties: Properties): string => {
    const all = { ...properties, path };
    return `${JSON.stringify(all, Object.keys(all).sort(), 4)}\n`;
  };
  return { subject: path, before: show(before), after: show(after) };
}
