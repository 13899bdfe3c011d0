import { posix } from 'node:path';
import { UserError } from '../../errors.ts';
import { type Step, sh } from '../../transport/script.ts';
import type { Diff, Host, PathState, UndoOptions } from '../contract.ts';
import {
  droppingSecretCopies,
  type PathRecord,
  pathRecord,
  recording,
  type Snapshot,
  snapshotOf,
  type UndoRecord,
  undoLibrary,
} from '../undo/record.ts';
import { filesLibrary, type PathChange, perform, propertyDiff } from './perform.ts';

export type RemoveChange = PathChange<'remove'>;

/** Removes a path, and all that a directory holds. There is no change if nothing is there. */
export function planRemoval(state: PathState): RemoveChange | undefined {
  if (!state.facts) return undefined;
  if (posix.normalize(state.absolutePath) === '/') {
    throw new UserError('Refusing to remove the root directory.', { hint: 'Look for an empty variable in the path.' });
  }
  return { type: 'remove', kind: 'file', summary: `remove ${state.path}`, expects: state };
}

export function removalDiff({ expects }: RemoveChange): Diff {
  return propertyDiff(expects.path, { state: expects.facts?.kind }, { state: 'absent' });
}

/** A secret that is removed must not live on in an undo copy. */
function recordingSteps({ summary, expects: { facts } }: RemoveChange, path: string, undo: UndoOptions): Step[] {
  const secrets = (undo.secretsWritten?.(path) ?? []).map((secret) => posix.relative(path, secret));
  const removal = (at: string, before: Snapshot, withheld?: PathRecord['withheld']): UndoRecord =>
    pathRecord(at === path ? summary : `remove ${at}`, { path: at, before, after: { kind: 'absent' }, withheld });
  if (secrets.includes('')) return [recording(undo, [removal(path, snapshotOf(facts), 'written')])];
  if (undo.noLog && facts?.kind !== 'link') {
    undo.onUnkept?.(summary);
    return [recording(undo, [removal(path, snapshotOf(facts), 'no_log')])];
  }
  return [
    recording(
      undo,
      secrets.map((name) => removal(`${path}/${name}`, { kind: 'file' }, 'written')),
    ),
    recording(undo, [removal(path, snapshotOf(facts))], { keep: facts && { path, facts } }),
    secrets.length > 0 && undoLibrary.call('dc_undo_leave_out', secrets),
  ];
}

export async function applyRemoval(change: RemoveChange, host: Host): Promise<undefined> {
  const { absolutePath, facts } = change.expects;
  const { undo } = host.access;
  const path = absolutePath.replace(/\/+$/, '');
  await perform(host, change.summary, [
    path !== absolutePath && filesLibrary.call('dc_refuse_link', path),
    ...(undo ? recordingSteps(change, path, undo) : []),
    sh`rm ${facts?.kind === 'directory' ? '-rf' : '-f'} ${path}`,
    undo && droppingSecretCopies(undo, path),
  ]);
}
