import { resolve } from 'node:path';
import { UserError } from '../errors.ts';
import { type Journal, journals, readJournal, runIds } from '../journal/store.ts';
import type { ProjectFlags } from './project-options.ts';
import { recallFlags } from './remembered-flags.ts';
import type { PlayFlags } from './run-options.ts';

const OBSTACLES: Readonly<Record<string, string>> = {
  ok: 'succeeded, so there is nothing to resume',
  running: 'is still running',
  'rolled-back': 'has been rolled back',
};

function obstacleOf(journal: Journal): string | undefined {
  if (journal.all('full').length > 0) return 'outgrew its journal, or the room on its disk';
  const isUndone = (id: string): boolean => runIds().includes(id) && readJournal(id)?.state === 'rolled-back';
  const undone = journal.header.resumes.find(isUndone);
  const isPartial = journal.state === 'ok' && journal.waitingHosts.length > 0;
  return (
    (isPartial ? undefined : OBSTACLES[journal.state]) ??
    (undone && `continues run ${undone}, which has been rolled back`)
  );
}

function inventoryOf(folder: string, { inventory, inventoryFile }: ProjectFlags): string {
  return [...(inventory ?? []), ...(inventoryFile ?? [])].map((source) => resolve(folder, source)).join();
}

/** Newest first. A project with several inventories has a last run for each. */
function* candidates(playbooks: string, inventory: string): Generator<Journal> {
  const others: Journal[] = [];
  let isKnown = false;
  for (const journal of journals()) {
    const { command, checkMode, folder, flags } = journal.header;
    const isWanted = playbooks ? playbooksOf(journal) === playbooks : folder === process.cwd();
    if (command !== 'run' || checkMode || !isWanted) continue;
    if (inventory && inventoryOf(folder, flags) !== inventory) others.push(journal);
    else {
      isKnown = true;
      yield journal;
    }
  }
  if (!isKnown) yield* others;
}

function playbooksOf({ header: { folder, playbooks } }: Journal): string {
  return playbooks.map((name) => resolve(folder, name)).join();
}

/** The last real run of these playbooks or, if none are named, the last that failed or was interrupted in this folder. */
export function runToResume(playbooks: readonly string[], flags: ProjectFlags): Journal {
  const wanted = playbooks.map((name) => resolve(name)).join();
  const superseded = new Set<string>();
  for (const journal of candidates(wanted, inventoryOf('.', flags))) {
    const { id } = journal.header;
    const played = playbooksOf(journal);
    const obstacle = obstacleOf(journal);
    if (!obstacle && !superseded.has(played)) return journal;
    if (wanted)
      throw new UserError(`The last run of ${playbooks.join(' ')} (${id}) ${obstacle}.`, {
        hint: 'Run it without --resume.',
      });
    superseded.add(played);
  }
  throw new UserError(
    `There is no failed or interrupted run to resume ${wanted ? `of ${playbooks.join(' ')}` : 'in this folder'}.`,
    {
      hint: "See the runs with 'deployctl runs'.",
    },
  );
}

/** An attempt that was refused before it changed anything leaves no flags behind. */
function lastAttempt(journal: Journal): Journal {
  const id = journal.header.resumes.at(-1) ?? '';
  const wasRefused = journal.state === 'error' && !journal.all('result').some(({ status }) => status === 'changed');
  const earlier = wasRefused && runIds().includes(id) ? readJournal(id) : undefined;
  return earlier ? lastAttempt(earlier) : journal;
}

/** Once the hosts of a narrower `--limit` are through, the turn comes to those that it left out. */
export function resumedFlags<Flags extends PlayFlags>(journal: Journal, typed: Flags): Flags {
  const { header, state, waitingHosts } = lastAttempt(journal);
  const flags = recallFlags(header, typed);
  return state === 'ok' ? { ...flags, limit: typed.limit ?? waitingHosts.join() } : flags;
}

export function selectsOtherTasks(journal: Journal, flags: PlayFlags): boolean {
  const earlier = lastAttempt(journal).header.flags;
  return (['tags', 'skipTags', 'startAtTask'] as const).some((name) => String(flags[name]) !== String(earlier[name]));
}
