import type { Request } from '../../transport/contract.ts';
import { quote } from '../../transport/quote.ts';
import type { Change, CommandOutput, Diff, Host, PathFacts } from '../contract.ts';
import { StaleObservation } from '../files/perform.ts';
import { HostError, PLAIN_MESSAGES, SYSTEM_PATH, textOutput } from '../shell.ts';
import { parseStat, SET_STAT_FORMAT } from '../stat-format.ts';
import { UNRECORDED, type UndoRecord } from '../undo/record.ts';
import { recordingScript } from './recording.ts';

/** A change to one path. */
export interface FileChange extends Change {
  /** What the path became, once the change has been applied. It comes with the change's own reply. */
  outcome?: PathFacts;
  /** Where the old content is, once a change with `backup` has been applied. */
  backupFile?: string;
}

export { StaleObservation };

/** What a change's script exits with to say so. */
export const STATUS_STALE = 91;

type Input = Pick<Request, 'stdin' | 'wellBehaved'>;

/** Runs a change's shell code, in which `$_format` is set for `stat -c`. The caller judges the status. */
export async function attemptChange(host: Host, summary: string, code: string, input?: Input): Promise<CommandOutput> {
  const { connection, become, signal, undo } = host.access;
  const script = [SYSTEM_PATH, PLAIN_MESSAGES, SET_STAT_FORMAT, '_made=', code].join('\n');
  const output = textOutput(await connection.request({ script, wellBehaved: true, signal, ...input }, become));
  if (output.stdout.includes(UNRECORDED)) undo?.onUnrecorded?.(summary);
  return { ...output, stdout: output.stdout.replaceAll(UNRECORDED, '') };
}

export async function performChange(host: Host, summary: string, code: string, input?: Input): Promise<string> {
  const output = await attemptChange(host, summary, code, input);
  if (output.status === STATUS_STALE) throw new StaleObservation(`Could not ${summary}: the path keeps changing.`);
  if (output.status !== 0) throw new HostError(summary, output);
  return output.stdout;
}

/** Stores a record for a rollback. Call it just before the step that it describes; it does nothing if undo is off. */
export async function recordUndo(host: Host, record: UndoRecord): Promise<void> {
  const { undo } = host.access;
  if (undo) await performChange(host, record.summary, recordingScript(undo, [record]));
}

/** Shell code that stops at the first step that fails. */
export function inOrder(steps: readonly string[]): string {
  return steps.map((step) => `{ ${step}\n} || exit`).join('\n');
}

/** A change whose steps leave something at `path`. A last step that has what `stat` says of it leaves that in `$_made`. */
export function pathChange(summary: string, path: string, diff: Diff, steps: (host: Host) => string[]): FileChange {
  const change: FileChange = {
    kind: 'file',
    summary,
    diff: () => diff,
    async apply(host) {
      const code = inOrder([
        ...steps(host),
        `if [ -n "$_made" ]; then printf %s "$_made"; else stat -c "$_format" ${quote(path)}; fi`,
      ]);
      change.outcome = parseStat(await performChange(host, summary, code));
    },
  };
  return change;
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
