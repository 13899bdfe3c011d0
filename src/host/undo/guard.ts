import { posix } from 'node:path';
import { isWithin } from '../../controller/paths.ts';
import { sh } from '../../transport/script.ts';
import { listTree } from '../tree.ts';
import { FIRST_CHANGE, type Obstacle, type Stop, type Verdict } from './contract.ts';
import { needsCopy, noCopyOf, type PathJudge, pathOf } from './paths.ts';
import type { PathRecord } from './record.ts';
import { serviceName } from './services.ts';
import { copyOf, type StoredRecord } from './store.ts';

/** The records that replaced or removed something of which there is no copy. */
export async function findLosses(records: readonly StoredRecord[]): Promise<StoredRecord[]> {
  const needy = records.filter((record) => needsCopy(record) && !(record.data as PathRecord).isSecretCopy);
  const copies = await Promise.all(needy.map((record) => record.host.observe(copyOf(record), { literal: true })));
  return needy.filter((_, index) => !copies[index]?.facts);
}

/** Where the run moved something that has been changed in its new place, going back would mean going back to stale data. */
export async function findMovedData(records: readonly StoredRecord[], judge: PathJudge): Promise<Obstacle[]> {
  const paths = records.filter(({ type }) => type === 'path');
  const removals = paths.filter((record) => needsCopy(record) && (record.data as PathRecord).after.kind !== 'file');
  const moves = paths.filter(({ data, sequence }) => {
    const { source } = data as PathRecord;
    return source && removals.some((removal) => removal.sequence > sequence && isWithin(source, pathOf(removal)));
  });
  if (moves.length === 0) return [];
  for (const record of paths) {
    const verdict = await judge.judge(record);
    if (verdict.outcome !== 'skipped') continue;
    const move = moves.find((each) => isWithin(pathOf(each), pathOf(record)));
    if (!move) continue;
    const reason = `the run moved ${(move.data as PathRecord).source} to ${pathOf(move)}, and ${verdict.reason}`;
    return [{ sequence: FIRST_CHANGE, reason }];
  }
  return [];
}

/** The checksums of what the record's copy holds. */
async function contentsOf(record: StoredRecord): Promise<string[]> {
  const options = { literal: true, sha1: true };
  const [{ facts }, { entries }] = await Promise.all([
    record.host.observe(copyOf(record), options),
    listTree(record.host, copyOf(record), options),
  ]);
  return [facts, ...entries.map((entry) => entry.facts)].flatMap((each) => (each?.size && each.sha1) || []);
}

/** Decides where a rollback stops. It is shown each record with its verdict, latest first. */
export class Guard {
  private readonly obstacles: Obstacle[];
  /** What the run took away and the rollback does not put back, by checksum, with the path that had it. */
  private readonly missing = new Map<string, string>();
  /** The files and links that stay, because they have been changed since. */
  private readonly staying = new Map<string, StoredRecord>();

  constructor(
    obstacles: readonly Obstacle[],
    private readonly losses: readonly StoredRecord[],
    private readonly paths: PathJudge,
    /** What the runs made for their own use and removed again. */
    private readonly scratch: readonly string[],
  ) {
    this.obstacles = obstacles.toSorted(
      (a, b) => Number(b.isFinal ?? 0) - Number(a.isFinal ?? 0) || a.sequence - b.sequence,
    );
  }

  async stopAt(record: StoredRecord, verdict: Verdict): Promise<Stop | undefined> {
    if (verdict.outcome === 'irreversible') return verdict.isHarmless ? undefined : { reason: verdict.reason };
    if (verdict.outcome === 'unchanged') return undefined;
    const obstacle = this.obstacles.find((each) => concerns(each, record));
    if (obstacle) return { reason: obstacle.reason, advice: obstacle.advice };
    if (verdict.outcome === 'skipped') return void (await this.noteSkipped(record));
    if (verdict.loss) return { reason: verdict.loss };
    return record.type === 'path' ? this.stopAtPath(record) : undefined;
  }

  private async stopAtPath(record: StoredRecord): Promise<Stop | undefined> {
    const path = pathOf(record);
    const loss = this.losses.find((each) => each.sequence < record.sequence && isWithin(path, pathOf(each)));
    if (loss) return { reason: `what was there before cannot be restored, since ${noCopyOf(loss)}` };
    const holders = isRemoval(record) ? [...this.staying.values()] : [];
    const naming = await Promise.all(holders.map((holder) => names(holder, path)));
    const holder = holders[naming.indexOf(true)];
    if (holder) return { reason: `${pathOf(holder)} stays, as it has been changed since, and it names ${path}` };
    const original = this.missing.get((record.data as PathRecord).after.sha1 ?? '') ?? (await this.lostSource(record));
    return original ? { reason: `${path} holds what ${original} did, and that is not restored` } : undefined;
  }

  /** The file that the path was copied from, if it has gone or changed in a way that left no record. */
  private async lostSource({ host, data }: StoredRecord): Promise<string | undefined> {
    const { source, after } = data as PathRecord;
    if (source === undefined || this.scratch.some((path) => isWithin(source, path))) return undefined;
    return (await this.paths.checksumAt(host, source)) === after.sha1 ? undefined : source;
  }

  private async noteSkipped(record: StoredRecord): Promise<void> {
    if (record.type !== 'path') return;
    const path = pathOf(record);
    if ((record.data as PathRecord).after.kind !== 'directory') this.staying.set(path, record);
    if (!needsCopy(record)) return;
    if (this.losses.includes(record)) this.obstacles.push({ sequence: record.sequence, reason: noCopyOf(record) });
    else for (const sha1 of await contentsOf(record)) this.missing.set(sha1, path);
  }
}

/** Whether undoing the record takes a path away. */
function isRemoval({ type, data }: StoredRecord): boolean {
  return type === 'path' && (data as PathRecord).before.kind === 'absent';
}

/** A service's own files are named after it, or lie in a folder that is. */
function concerns({ sequence, service, isForUnitOnly, vacated }: Obstacle, record: StoredRecord): boolean {
  if (vacated !== undefined)
    return sequence < record.sequence && isRemoval(record) && isWithin(pathOf(record), vacated);
  if (sequence <= record.sequence) return false;
  if (service === undefined) return true;
  if (!isRemoval(record) || (record.data as PathRecord).after.kind === 'directory') return false;
  if (isForUnitOnly) return posix.basename(pathOf(record)) === `${serviceName(service)}.service`;
  return pathOf(record).split('/').map(serviceName).includes(serviceName(service));
}

/** Whether the file or link of `holder` names the path: in full, by a pattern for its folder, or by a name with a suffix. */
async function names(holder: StoredRecord, path: string): Promise<boolean> {
  const { dir, base, ext } = posix.parse(path);
  const file = pathOf(holder);
  const texts = [path, `${dir}/*`, ...(ext ? [base] : [])].flatMap((text) => ['-e', text]);
  const showing = sh`readlink ${file}; [ ! -f ${file} ] || cat ${file}`;
  return (await holder.host.query(sh`{ ${showing}; } | grep -qF ${texts}`)).status === 0;
}
