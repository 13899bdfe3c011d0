import { posix } from 'node:path';
import { isWithin } from '../../controller/paths.ts';
import { sh } from '../../transport/script.ts';
import type { Host, PathFacts } from '../contract.ts';
import { accountId } from '../files/attributes.ts';
import { listTree } from '../tree.ts';
import type { Forecast, Verdict } from './contract.ts';
import { type PathRecord, type Snapshot, snapshotOf } from './record.ts';
import { restore } from './restore.ts';
import { copyOf, type StoredRecord } from './store.ts';

const UNCHANGED: Verdict = { outcome: 'unchanged' };

export function pathOf(record: StoredRecord): string {
  return posix.normalize((record.data as PathRecord).path).replace(/(?<=.)\/$/, '');
}

/** Whether undoing the record takes a copy of what was there. */
export function needsCopy({ type, data }: StoredRecord): boolean {
  if (type !== 'path') return false;
  const { inPlace, before, withheld } = data as PathRecord;
  return !inPlace && withheld !== 'written' && (before.kind === 'file' || before.kind === 'directory');
}

export function noCopyOf(record: StoredRecord): string {
  const cause = (record.data as PathRecord).withheld
    ? 'it was removed under no_log'
    : 'it was too large, or there was no room';
  return `no copy of ${pathOf(record)} was kept: ${cause}`;
}

/** How the path differs from what is expected, in a word. `current` has ids for its owners. */
async function difference(host: Host, current: Snapshot, expected: Snapshot): Promise<string | undefined> {
  if (current.kind !== expected.kind) return current.kind === 'absent' ? 'removed' : 'replaced';
  if (expected.sha1 !== undefined && expected.sha1 !== current.sha1) return 'edited';
  if (expected.target !== undefined && expected.target !== current.target) return 'replaced';
  if (expected.mode !== undefined && expected.mode !== current.mode) return 'given another mode';
  for (const [field, kind] of [
    ['owner', 'user'],
    ['group', 'group'],
  ] as const) {
    const name = expected[field];
    if (name !== undefined && String(await accountId(host, kind, name)) !== current[field])
      return `given another ${field}`;
  }
  return undefined;
}

/** A user who may replace another's file may not give its copy away. */
async function canGiveBack(host: Host, copy: PathFacts, { owner, group }: Snapshot): Promise<boolean> {
  return (
    (String(copy.uid) === owner && String(copy.gid) === group) ||
    (await host.query(sh`[ "$(id -u)" = 0 ]`)).status === 0
  );
}

async function holdTheSame(host: Host, ...folders: [string, string]): Promise<boolean> {
  const listings = folders.map(async (folder) => {
    const { entries } = await listTree(host, folder, { literal: true, sha1: true, links: true });
    return JSON.stringify(entries.map(({ name, facts }) => [name, facts.kind, facts.sha1, facts.target]));
  });
  return new Set(await Promise.all(listings)).size === 1;
}

/** Judges the records of paths, latest first. In a preview it remembers what each step will have left behind. */
export class PathJudge {
  private readonly foreseen = new Map<string, Snapshot>();
  /** Directories that will have been put back, each with the copy that it will be made from. */
  private readonly restoredTrees = new Map<string, string>();
  /** Links that will have been put back, each with where it will lead. */
  private readonly restoredLinks = new Map<string, string>();
  /** By the inodes that they had, so that the names of one file become one file again. */
  private readonly restoredFiles = new Map<string | undefined, string>();
  /** An earlier step must not, for one, loosen the mode of what someone has written since. */
  private readonly skipped = new Map<string, Verdict>();
  /** Secrets that the run wrote and removed. They do not come back, but what they replaced does. */
  private readonly withheld = new Set<string>();

  constructor(private readonly forecast?: Forecast) {}

  async judge(record: StoredRecord): Promise<Verdict> {
    const path = pathOf(record);
    if ((record.data as PathRecord).withheld === 'written') {
      this.withheld.add(path);
      return { outcome: 'irreversible', reason: 'it held a secret, so no copy was kept', isHarmless: true };
    }
    const verdict = this.skipped.get(path) ?? (await this.judgeAfresh(record, path));
    if (verdict.outcome === 'skipped') this.skipped.set(path, verdict);
    return verdict;
  }

  /** Of the file as it is once the steps judged so far have been undone. */
  async checksumAt(host: Host, path: string): Promise<string | undefined> {
    const foreseen = this.foreseen.get(path);
    if (foreseen) return foreseen.sha1;
    return (await host.observe(this.placeOf(path), { literal: true, follow: true, sha1: true })).facts?.sha1;
  }

  private async judgeAfresh(record: StoredRecord, path: string): Promise<Verdict> {
    const { host, made } = record;
    const data = record.data as PathRecord;
    const [{ facts }, copy] = await Promise.all([
      host.observe(this.placeOf(path), { literal: true, sha1: true }),
      needsCopy(record) ? host.observe(copyOf(record), { literal: true, sha1: true }) : undefined,
    ]);
    const current = this.foreseen.get(path) ?? snapshotOf(facts);
    // A program that had the old file open goes on writing to it, and so to the copy.
    const isOldFile = copy?.facts !== undefined && String(copy.facts.inode) === data.before.inode;
    const before = { ...data.before, sha1: (isOldFile ? undefined : data.before.sha1) ?? copy?.facts?.sha1 };
    const isGone = this.withheld.has(path) && current.kind === 'absent';
    if (isGone && (data.inPlace || data.isSecretCopy || before.kind === 'absent')) return UNCHANGED;
    const after = { ...(made && data.after.sha1 !== undefined && snapshotOf(made)), ...data.after };
    const change = isGone
      ? undefined
      : ((await difference(host, current, after)) ?? (await this.foreignData(record, path, facts)));
    if (change) {
      const skipped: Verdict = { outcome: 'skipped', reason: `${path} has been ${change} since` };
      if (await difference(host, current, before)) return skipped;
      if (!copy || before.sha1 !== undefined) return UNCHANGED;
      // Only the copy can tell whether this is what the run removed, or something new in its place.
      if (!copy.facts) return { outcome: 'irreversible', reason: noCopyOf(record) };
      return (await holdTheSame(host, this.placeOf(path), copyOf(record))) ? UNCHANGED : skipped;
    }
    if (!data.inPlace && !['absent', 'link', 'file', 'directory'].includes(before.kind)) {
      return { outcome: 'irreversible', reason: `${path} was a special file`, isHarmless: true };
    }
    if (copy && !copy.facts) return { outcome: 'irreversible', reason: noCopyOf(record) };
    if (copy && before.kind === 'file' && (!copy.facts?.sha1 || copy.facts.sha1 !== before.sha1)) {
      return { outcome: 'irreversible', reason: `the copy of ${path} in ${copyOf(record)} is no longer what was kept` };
    }
    if (this.forecast) this.foresee(record, path, data.inPlace ? { ...current, ...data.before } : before);
    const twin = this.restoredFiles.get(before.inode);
    if (before.inode !== undefined) this.restoredFiles.set(before.inode, path);
    if (!copy?.facts || (await canGiveBack(host, copy.facts, before)))
      return restore(record, { ...data, path, before }, twin);
    const { owner, group, mode } = snapshotOf(copy.facts);
    const step = restore(record, { ...data, path, before: { ...before, owner, group, mode } }, twin);
    return { ...step, action: `${step.action}, but not its owners ${before.owner}:${before.group}` };
  }

  private foresee(record: StoredRecord, path: string, state: Snapshot): void {
    this.foreseen.set(path, state);
    if (state.target === undefined) this.restoredLinks.delete(path);
    else this.restoredLinks.set(path, posix.resolve(posix.dirname(path), state.target));
    if (state.kind === 'directory' && !(record.data as PathRecord).inPlace)
      this.restoredTrees.set(path, copyOf(record));
  }

  private placeOf(named: string): string {
    const [link, target] = [...this.restoredLinks].findLast(([each]) => named.startsWith(`${each}/`)) ?? ['', ''];
    const path = target + named.slice(link.length);
    const [folder, copy] = [...this.restoredTrees].findLast(([each]) => isWithin(path, each)) ?? ['', ''];
    return copy + path.slice(folder.length);
  }

  /** Whether removing what the run made would take data with it that the run did not write. */
  private async foreignData(record: StoredRecord, path: string, facts?: PathFacts): Promise<string | undefined> {
    const { after, inPlace } = record.data as PathRecord;
    if (inPlace) return undefined;
    if (after.kind === 'file' && after.sha1 === undefined) {
      const isStillLink = facts?.inode === record.made?.inode && (facts?.links ?? 0) > 1;
      return isStillLink ? undefined : 'parted from the file that it was a link to';
    }
    if (after.kind !== 'directory' || this.forecast?.vacated.has(path)) return undefined;
    const { entries } = await listTree(record.host, this.placeOf(path), { literal: true, depth: 1 });
    const other = entries.find(({ name }) => this.foreseen.get(`${path}/${name}`)?.kind !== 'absent');
    return other && `filled with other files, such as ${other.name},`;
  }
}
