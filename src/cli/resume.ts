import { resolve } from 'node:path';
import { UserError } from '../errors.ts';
import { type Journal, journals, readJournal, runIds } from '../journal/store.ts';

const OBSTACLES: Readonly<Record<string, string>> = {
  ok: 'succeeded, so there is nothing to resume',
  running: 'is still running',
  'rolled-back': 'has been rolled back',
};

function obstacleOf(journal: Journal): string | undefined {
  if (journal.all('full').length > 0) return 'outgrew its journal';
  const isUndone = (id: string): boolean => runIds().includes(id) && readJournal(id)?.state === 'rolled-back';
  const undone = journal.header.resumes.find(isUndone);
  return OBSTACLES[journal.state] ?? (undone && `continues run ${undone}, which has been rolled back`);
}

/** The last real run of these playbooks or, if none are named, the last that failed or was interrupted in this folder. */
export function runToResume(playbooks: readonly string[]): Journal {
  const wanted = playbooks.map((name) => resolve(name)).join();
  const superseded = new Set<string>();
  for (const journal of journals()) {
    const { command, checkMode, folder, id } = journal.header;
    const played = journal.header.playbooks.map((name) => resolve(folder, name)).join();
    if (command !== 'run' || checkMode || (wanted ? played !== wanted : folder !== process.cwd())) continue;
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
