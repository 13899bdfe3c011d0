import { posix } from 'node:path';
import { UserError } from '../../errors.ts';
import { sh } from '../../transport/quote.ts';
import type { Change, PathState } from '../contract.ts';
import { pathRecord, snapshotOf } from '../undo/record.ts';
import { performChange, propertyDiff } from './apply.ts';
import { recordingScript } from './recording.ts';

/** Removes a path, and all that a directory holds. There is no change if nothing is there. */
export function planRemoval({ path, absolutePath, facts }: PathState): Change | undefined {
  if (!facts) return undefined;
  if (posix.normalize(absolutePath) === '/') {
    throw new UserError('Refusing to remove the root directory.', { hint: 'Look for an empty variable in the path.' });
  }
  const summary = `remove ${path}`;
  const name = absolutePath.replace(/\/+$/, '');
  // With a final slash, a link to a directory was observed as that directory, and rm would empty it.
  const refuseLink = sh`[ ! -L ${name} ] || { echo 'it is a link; leave out the final slash to remove it' >&2; exit 1; }`;
  return {
    kind: 'file',
    summary,
    diff: () => propertyDiff(path, { state: facts.kind }, { state: 'absent' }),
    async apply(host) {
      const record = pathRecord(summary, { path: name, before: snapshotOf(facts), after: { kind: 'absent' } });
      const code = [
        ...(name === absolutePath ? [] : [refuseLink]),
        recordingScript(host.access.undo, [record], { path: name, facts }),
        sh`rm ${facts.kind === 'directory' ? '-rf' : '-f'} ${name}`,
      ];
      await performChange(host, summary, code.join('\n'));
    },
  };
}
