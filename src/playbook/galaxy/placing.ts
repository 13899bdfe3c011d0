// How collections and roles get to their folders.
import { existsSync, lstatSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf, UserError } from '../../errors.ts';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Lends an empty folder in `root`, which goes when the work ends or a signal ends the process. */
export async function withStagingArea<T>(root: string, work: (area: string) => Promise<T>): Promise<T> {
  const area = makeArea(root);
  const discard = (): void => {
    // A git that the signal has missed may still be writing there.
    rmSync(area, { recursive: true, force: true, maxRetries: 3 });
    for (const signal of ENDING_SIGNALS) process.off(signal, end);
  };
  const end = (signal: NodeJS.Signals): void => {
    discard();
    process.kill(process.pid, signal);
  };
  for (const signal of ENDING_SIGNALS) process.on(signal, end);
  return work(area).finally(discard);
}

function makeArea(root: string): string {
  try {
    mkdirSync(root, { recursive: true });
    return mkdtempSync(join(root, '.install-'));
  } catch (error) {
    throw new UserError(`Nothing can be installed in ${root}: ${messageOf(error)}`, {
      hint: 'Choose a folder with -p.',
    });
  }
}

/** A checkout may hold the only copy of its commits. Of a link to one, only the link would go. */
export function refuseCheckout(path: string): void {
  if (!existsSync(join(path, '.git')) || lstatSync(path).isSymbolicLink()) return;
  throw new UserError(`${path} is a git checkout, which may hold work that is nowhere else.`, {
    hint: 'Move or delete it yourself.',
  });
}

/** What was at `path` goes to the staging area. It blocks, so that no signal is heard between the two moves. */
export function moveIntoPlace(folder: string, path: string, area: string): void {
  mkdirSync(dirname(path), { recursive: true });
  const older = lstatSync(path, { throwIfNoEntry: false }) && join(mkdtempSync(join(area, 'replaced-')), 'older');
  if (older) renameSync(path, older);
  try {
    renameSync(folder, path);
  } catch (error) {
    if (older) renameSync(older, path);
    throw error;
  }
}
