import { posix } from 'node:path';
import { UserError } from '../../errors.ts';
import { sh } from '../../transport/script.ts';
import type { Diff, Host, PathState } from '../contract.ts';
import { pathRecord, recording, snapshotOf } from '../undo/record.ts';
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

export async function applyRemoval({ summary, expects }: RemoveChange, host: Host): Promise<undefined> {
  const { absolutePath, facts } = expects;
  const path = absolutePath.replace(/\/+$/, '');
  const record = pathRecord(summary, { path, before: snapshotOf(facts), after: { kind: 'absent' } });
  await perform(host, summary, [
    path !== absolutePath && filesLibrary.call('dc_refuse_link', path),
    recording(host.access.undo, [record], { keep: facts && { path, facts } }),
    sh`rm ${facts?.kind === 'directory' ? '-rf' : '-f'} ${path}`,
  ]);
}
