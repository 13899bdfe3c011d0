import { runPlaybooks } from '../engine/plays.ts';
import { loadPlaybooks } from '../engine/preflight.ts';
import type { Secrets } from '../engine/secrets.ts';
import { formatListing, type Listing } from '../report/listing.ts';
import { standardScreen } from '../report/screen.ts';
import { TextReport } from '../report/text.ts';
import { watchInterrupts } from './interrupts.ts';
import { openRun } from './open-run.ts';
import type { PlayFlags } from './run-options.ts';

export interface RunFlags extends PlayFlags, Listing {
  readonly syntaxCheck?: boolean;
}

export async function runCommand(names: readonly string[], flags: RunFlags, secrets: Secrets): Promise<number> {
  const run = await openRun(flags, {
    secrets,
    playbook: names[0],
    ...watchInterrupts((message) => standardScreen(secrets).printError(`\n${message}`, 'yellow')),
    listener(settings) {
      const report = new TextReport(standardScreen(secrets, settings), settings);
      return (event) => report.hear(event);
    },
  });
  const playbooks = await loadPlaybooks(run, names);
  if (!(flags.syntaxCheck || flags.listHosts || flags.listTasks || flags.listTags)) return runPlaybooks(run, playbooks);
  standardScreen(secrets).print(formatListing(run, playbooks, flags));
  return 0;
}
