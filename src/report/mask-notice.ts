import type { Listener } from '../engine/events.ts';
import { MASK, type Secrets } from '../engine/secrets.ts';
import { showJson } from './json.ts';
import { formatWarning } from './problems.ts';
import type { Screen } from './text.ts';

const message = `Secrets in the results are shown as ${MASK}, which is not their value. 'ansible-vault view' shows those of a file.`;

/** For output that a script reads, and that Ansible would not have masked. Warns once. */
export function maskNotice(screen: Screen, secrets: Secrets): { readonly hear: Listener } {
  let isGiven = false;
  return {
    hear(event) {
      if (isGiven || secrets.isEmpty || event.type !== 'task-result') return;
      isGiven = showJson(event.result).includes(MASK);
      if (isGiven) screen.printError(formatWarning({ message }), 'purple');
    },
  };
}
