import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { stateFolder } from '../controller/state-folder.ts';
import { UserError } from '../errors.ts';
import { didYouMean } from '../suggest.ts';
import { type Ending, type EndRecord, type Header, JOURNAL_FORMAT, type JournalRecord } from './format.ts';

export const MAX_RUNS = 50;
export const MAX_TOTAL_BYTES = 512 * 2 ** 20;
const EXTENSION = '.jsonl';
/** Ends the ids of `exec`. They are counted apart, so that a night of looking around does not push out the failed run. */
const AD_HOC = '-exec';

export function journalPath(id: string): string {
  return join(stateFolder(), 'runs', id + EXTENSION);
}

/** Ids sort by their time, which is UTC. */
export function newRunId(started: number, command = 'run'): string {
  const [day, time, milliseconds] = new Date(started).toISOString().replace(/[-:Z]/g, '').split(/[T.]/);
  return `${day}-${time}-${milliseconds}${randomBytes(2).toString('hex')}${command === 'exec' ? AD_HOC : ''}`;
}

/** Oldest first. */
export function runIds(): string[] {
  const folder = join(stateFolder(), 'runs');
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  return names.flatMap((name) => (name.endsWith(EXTENSION) ? [name.slice(0, -EXTENSION.length)] : [])).sort();
}

/** Makes the private folder, and room in it for one more run. */
export function prepareStore(): void {
  fs.mkdirSync(join(stateFolder(), 'runs'), { recursive: true, mode: 0o700 });
  let bytes = 0;
  const counts = { adHoc: 0, other: 0 };
  for (const id of runIds().reverse()) {
    const rank = ++counts[id.endsWith(AD_HOC) ? 'adHoc' : 'other'];
    bytes += fs.statSync(journalPath(id), { throwIfNoEntry: false })?.size ?? 0;
    if ((rank >= MAX_RUNS || bytes > MAX_TOTAL_BYTES) && !isRunning(id)) fs.rmSync(journalPath(id), { force: true });
  }
}

/** Many jobs may run on one controller at once, and a long one outlasts many short ones. */
function isRunning(id: string): boolean {
  try {
    return readJournal(id)?.state === 'running';
  } catch {
    // Another run has just removed it, or it is from a later deployctl.
    return false;
  }
}

/** Keys the digests in journals, so that a journal alone is no means to guess a password. */
export function digestKey(): Buffer {
  const path = join(stateFolder(), 'key');
  if (!fs.existsSync(path)) {
    const draft = `${path}.${process.pid}`;
    fs.writeFileSync(draft, randomBytes(32), { mode: 0o600 });
    // Linking fails if another run has just made the key, and then that one counts.
    try {
      fs.linkSync(draft, path);
    } catch (error) {
      if (!fs.existsSync(path)) throw error;
    } finally {
      fs.rmSync(draft);
    }
  }
  return fs.readFileSync(path);
}

export type RunState = Ending | 'running' | 'killed' | 'rolled-back';

export class Journal {
  constructor(
    readonly header: Header,
    readonly records: readonly JournalRecord[],
  ) {}

  all<Type extends JournalRecord['type']>(type: Type): (JournalRecord & { readonly type: Type })[] {
    return this.records.filter((record): record is JournalRecord & { readonly type: Type } => record.type === type);
  }

  get end(): EndRecord | undefined {
    return this.all('end')[0];
  }

  /** The hosts that a resume with `--limit` has left for another. */
  get waitingHosts(): readonly string[] {
    return this.all('inventory')[0]?.waiting ?? [];
  }

  get state(): RunState {
    if (this.all('rolled-back').length > 0) return 'rolled-back';
    return this.end?.ending ?? (isWriting(this.header) ? 'running' : 'killed');
  }
}

function isWriting({ machine, pid, id }: Header): boolean {
  if (machine !== hostname() || pid === process.pid) return false;
  try {
    process.kill(pid, 0);
    // Another program may have the id by now. Where the system can tell, the run's own holds the journal open.
    const folder = `/proc/${pid}/fd`;
    const leadsToJournal = (fd: string): boolean =>
      fs.existsSync(join(folder, fd)) && fs.readlinkSync(join(folder, fd)).endsWith(id + EXTENSION);
    return process.platform !== 'linux' || fs.readdirSync(folder).some(leadsToJournal);
  } catch {
    return false;
  }
}

/** A line that a kill cut short is no record. */
function parseLine(line: string): JournalRecord[] {
  try {
    return [JSON.parse(line)];
  } catch {
    return [];
  }
}

/** Nothing if the run was killed before it wrote anything. */
export function readJournal(id: string): Journal | undefined {
  const [header, ...records] = fs.readFileSync(journalPath(id), 'utf8').split('\n').flatMap(parseLine);
  if (header?.type !== 'run') return undefined;
  if (header.format <= JOURNAL_FORMAT) return new Journal(header, records);
  throw new UserError(`The journal of run ${id} has format ${header.format}, from a later deployctl.`, {
    hint: 'Upgrade deployctl.',
  });
}

/** Newest first, each read only when it is reached. */
export function* journals(): Generator<Journal> {
  for (const id of runIds().reverse()) {
    const journal = readJournal(id);
    if (journal) yield journal;
  }
}

/** The run whose id starts with `id` or, without one, the latest that is `wanted`. */
export function findJournal(id: string | undefined, wanted: (journal: Journal) => boolean = () => true): Journal {
  const hint = "See the runs with 'deployctl runs'.";
  if (id === undefined) {
    for (const journal of journals()) if (wanted(journal)) return journal;
    throw new UserError(`There is no such run on record in ${stateFolder()}.`, { hint });
  }
  const matching = runIds().filter((known) => known.startsWith(id));
  const journal = matching.length === 1 && matching[0] ? readJournal(matching[0]) : undefined;
  if (journal) return journal;
  const problem = matching.length > 1 ? `${matching.length} runs start with '${id}'.` : `There is no run '${id}'.`;
  throw new UserError(problem, { hint: didYouMean(id, runIds()) ?? hint });
}

/** Adds to the journal of a run that is over. */
export function appendRecord(id: string, record: JournalRecord): void {
  // The line break first closes a line that a kill cut short.
  if (fs.existsSync(journalPath(id))) fs.appendFileSync(journalPath(id), `\n${JSON.stringify(record)}\n`);
}
