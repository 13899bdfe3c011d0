import type { TaskMark } from './format.ts';
import { hostOf } from './progress.ts';
import { type Journal, readJournal, runIds } from './store.ts';

/** A file, object or service that a task has changed. What a command changes is not known. */
export interface Footprint {
  readonly machine: string;
  readonly subject: string;
  readonly isRemoval: boolean;
}

const keyOf = ({ task, text, host }: TaskMark): string => `${task} ${text} ${host}`;

function subjectOf(summary: string): string {
  const words = summary.split(' ');
  return words.find((word) => word.startsWith('/')) ?? words.at(-1) ?? '';
}

export function covers(later: Footprint, earlier: Footprint): boolean {
  const isInside = later.isRemoval && earlier.subject.startsWith(`${later.subject}/`);
  return later.machine === earlier.machine && (later.subject === earlier.subject || isInside);
}

/** What each task of a run, and of those that it resumed, has changed. */
export function footprintsIn(latest: Journal): (work: TaskMark) => readonly Footprint[] {
  const known = new Map<string, Footprint[]>();
  const earlier = runIds().flatMap((id) => (latest.header.resumes.includes(id) && readJournal(id)) || []);
  for (const journal of [...earlier, latest]) {
    const results = new Map(journal.all('result').map((result) => [`${result.task} ${result.host}`, result]));
    for (const record of journal.all('changing')) {
      const { changes = [], delegate = hostOf(record) } = results.get(`${record.task} ${hostOf(record)}`) ?? {};
      if (known.has(keyOf(record)) && record.item !== undefined) continue;
      const footprints = changes
        .filter(({ kind }) => kind !== 'command')
        .map(({ summary }) => ({
          machine: delegate,
          subject: subjectOf(summary),
          isRemoval: summary.startsWith('remove'),
        }));
      known.set(keyOf(record), footprints);
    }
  }
  return (work) => known.get(keyOf(work)) ?? [];
}
