import { posix } from 'node:path';
import { isWithin } from '../../../controller/paths.ts';
import { FIRST_CHANGE, newForecast, type Surveyor } from '../../../host/undo/contract.ts';
import { pathOf } from '../../../host/undo/paths.ts';
import type { PathRecord } from '../../../host/undo/record.ts';
import type { StoredRecord } from '../../../host/undo/store.ts';
import type { FstabRecord } from './fstab-edit.ts';
import type { MountRecord } from './mount-changes.ts';
import { inspectMountPoint, type MountPoint } from './mount-point.ts';
import { IN_MEMORY } from './mount-steps.ts';
import { findNewData } from './new-data.ts';
import { mountReversers } from './reversers.ts';

/** These show the kernel's state, and hold no data. */
const VIRTUAL = /^(proc|sysfs|bpf|cgroup2?|debugfs|tracefs|securityfs|configfs|devpts|devtmpfs|binfmt_misc)$/;
const POD_VOLUME = /\/pods\/([^/]+)\/volume/;

/** Whether undoing the record changes which files the path shows, now or after the next boot. */
function switchesFiles({ type, data }: StoredRecord): boolean {
  if (type === 'mount') return !(data as MountRecord).sourceKept;
  const { before, after } = data as FstabRecord;
  const [was, is] = [before, after].map((lines) => lines.at(-1)?.text.trim().split(/\s+/)[0]);
  // A device has many names, and a folder one.
  const isBind = [...before, ...after].some(({ text }) => /[\s,]r?bind[\s,]/.test(text));
  return was !== is && (isBind || was === undefined || is === undefined);
}

/** kubelet mounts a local volume once more for each pod that has it. */
function podUsing({ mount, table }: MountPoint): string | undefined {
  if (!mount) return undefined;
  const shows = (root: string): boolean => mount.root === '/' || isWithin(root, mount.root);
  const volumes = table.filter(({ device, root }) => device === mount.device && shows(root));
  return volumes.map(({ path }) => POD_VOLUME.exec(path)?.[1]).find(Boolean);
}

/** What is in memory is kept as a whole. */
function holdsData({ mount }: MountPoint): boolean {
  return !mount || !(VIRTUAL.test(mount.fstype) || IN_MEMORY.includes(mount.fstype));
}

/** Whether a later edit of the whole fstab is undone first, after which the line may be as its record expects. */
async function isRestoredFirst({ host, data, sequence }: StoredRecord, own: readonly StoredRecord[]): Promise<boolean> {
  const { file } = data as FstabRecord;
  const edits = own.filter((record) => record.sequence > sequence && pathOf(record) === file);
  const { facts } = await host.observe(file, { literal: true, sha1: true });
  return edits.some((edit) => (edit.data as PathRecord).after.sha1 === facts?.sha1);
}

async function findHarm(records: readonly StoredRecord[], own: readonly StoredRecord[]): Promise<string | undefined> {
  const forecast = newForecast();
  const skipped = new Map<string, string>();
  const switching = new Map<string, StoredRecord>();
  for (const record of records.toReversed()) {
    const { type, data, host } = record;
    const path = posix.join((data as MountRecord | FstabRecord).path, '.');
    const verdict = await mountReversers[type as keyof typeof mountReversers](data, host, forecast);
    if (verdict.outcome === 'skipped' && (type === 'mount' || !(await isRestoredFirst(record, own))))
      skipped.set(path, verdict.reason);
    if (verdict.outcome === 'undo' && switchesFiles(record)) switching.set(path, record);
  }
  for (const [path, record] of switching) {
    if (skipped.has(path)) return `${skipped.get(path)}, and a mount and its line belong together`;
    const point = await inspectMountPoint(record.host, path);
    if (!point.path.startsWith('/')) continue;
    const pod = podUsing(point);
    if (pod) return `${path} is in use by the pod with the uid ${pod}`;
    const file = holdsData(point) && (await findNewData(record, point.path, own));
    if (file) return `${file} has been written since, and would no longer be found there`;
  }
  return undefined;
}

/** A volume that has come into use is not taken from its users, nor is what they wrote hidden under a mount. */
export const surveyMounts: Surveyor = async (all) => ({
  scratch: [],
  async obstacles() {
    const records = all.filter(({ type }) => Object.hasOwn(mountReversers, type));
    const reason = await findHarm(
      records,
      all.filter(({ type }) => type === 'path'),
    );
    return reason ? [{ sequence: FIRST_CHANGE, reason }] : [];
  },
});
