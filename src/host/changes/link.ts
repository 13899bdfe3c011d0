import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { quote, sh } from '../../transport/quote.ts';
import type { PathState } from '../contract.ts';
import { pathRecord, type Snapshot, snapshotOf } from '../undo/record.ts';
import { type FileChange, pathChange, propertyDiff } from './apply.ts';
import { attributeSteps, type Settings } from './attributes.ts';
import { recordingScript } from './recording.ts';

export interface Link {
  /** What a symbolic link holds, or the absolute path of the file that a hard link shares. */
  readonly target: string;
  readonly hard?: boolean;
  /** Given to the link itself. */
  readonly attributes?: Omit<Settings, 'mode'>;
}

/** A name beside `path` that programs which read whole folders, such as kubelet, pass over. */
export function temporaryBeside(path: string): string {
  return `${posix.dirname(path)}/.deployctl.${randomUUID().slice(0, 8)}`;
}

/** Puts a link in the place of whatever is at the path, in one step. A directory there must be empty. */
export function makeLink({ path, absolutePath, facts }: PathState, link: Link): FileChange {
  const summary = `link ${path} to ${link.target}`;
  const diff = propertyDiff(
    path,
    { state: facts?.kind ?? 'absent', src: facts?.target },
    { state: link.hard ? 'hard' : 'link', src: link.target },
  );
  const after: Snapshot = link.hard ? { kind: 'file' } : { kind: 'link', target: link.target };
  const record = pathRecord(summary, { path: absolutePath, before: snapshotOf(facts), after });
  return pathChange(summary, absolutePath, diff, ({ access }) => [
    `_new=${quote(temporaryBeside(absolutePath))}; trap 'rm -f "$_new"' EXIT`,
    sh`ln ${link.hard ? [] : ['-s']} -- ${link.target} "$_new"`,
    ...attributeSteps(link.attributes ?? {}, '"$_new"'),
    ...(link.hard && access.undo ? ['_made="$(stat -c "$_format" "$_new")"'] : []),
    recordingScript(access.undo, [record], facts && { path: absolutePath, facts }),
    ...(facts?.kind === 'directory' ? [sh`rmdir ${absolutePath}`] : []),
    sh`mv -fT "$_new" ${absolutePath} && trap - EXIT`,
  ]);
}
