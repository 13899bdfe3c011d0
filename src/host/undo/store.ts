import { sh } from '../../transport/script.ts';
import type { Host, PathFacts } from '../contract.ts';
import { perform } from '../files/perform.ts';
import { newBoundary, Sections } from '../sections.ts';
import { HostError, textOutput } from '../shell.ts';
import { parseStat } from '../stat-format.ts';
import { recording, runName, type UndoRecord, undoLibrary } from './record.ts';

/*
 * A run's folder holds N.record, with one line of JSON for each record from number N on, the last followed by a tab and
 * what `stat` said of the new file; N.copy, what was replaced or removed; N.attributes, the extended attributes of
 * programs that got other owners; and `undone`, the numbers of undone records. `.pruned` beside the folders names the
 * runs whose folders were removed.
 */

const STATUS_PRUNED = 92;

export interface StoredRecord extends UndoRecord {
  readonly sequence: number;
  readonly run: string;
  /** Reaches the host as the user who made the change. */
  readonly host: Host;
  readonly folder: string;
  /** The file that was about to take the path's place. */
  readonly made: PathFacts | undefined;
}

/** Stores a record for a rollback. Call it just before the step that it describes; it does nothing if undo is off. */
export async function recordUndo(host: Host, record: UndoRecord): Promise<void> {
  const step = recording(host.access.undo, [record]);
  if (step) await perform(host, record.summary, [step]);
}

/** The records that one user has of a run and that are not yet undone, or `undefined` if there is no trace of it. */
export async function readRecords(host: Host, run: string): Promise<StoredRecord[] | 'pruned' | undefined> {
  const boundary = newBoundary();
  const reply = await host.query(undoLibrary.call('dc_undo_read', runName(run), boundary, STATUS_PRUNED));
  if (reply.status === STATUS_PRUNED) return 'pruned';
  if (reply.status !== 0) throw new HostError(`read the undo records of run ${run}`, textOutput(reply));
  const sections = new Sections(reply.stdout, boundary);
  if (sections.exhausted) return undefined;
  const folder = sections.text();
  const undone = new Set(sections.text().split('\n').map(Number));
  return sections
    .text()
    .split('\n')
    .flatMap((line) => {
      const record = parseLine(line);
      return record && !undone.has(record.sequence) ? [{ ...record, run, host, folder }] : [];
    });
}

/** A line that a full disk cut short is no record; the run was told so at the time. */
function parseLine(line: string): Omit<StoredRecord, 'run' | 'host' | 'folder'> | undefined {
  const [json = '', made] = line.split('\t');
  try {
    return { ...JSON.parse(json), made: made ? parseStat(made) : undefined };
  } catch {
    return undefined;
  }
}

export function copyOf({ folder, sequence }: StoredRecord): string {
  return `${folder}/${sequence}.copy`;
}

/**
 * A mark that cannot be written is no failure: the step is then judged by the state of the host alone. The copy may
 * be the same file as the one in use, so it goes.
 */
export async function markUndone(record: StoredRecord): Promise<void> {
  const { host, folder, sequence, summary } = record;
  const dropping = sh`rm -rf ${copyOf(record)}`;
  await perform(host, summary, [sh`{ echo ${sequence} >> ${folder}/undone && ${dropping}; } 2>/dev/null || :`]);
}
