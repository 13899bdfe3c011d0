import { posix } from 'node:path';
import { isWithin } from '../../../controller/paths.ts';
import { FIRST_CHANGE, newForecast, type Surveyor } from '../../../host/undo/contract.ts';
import { pathOf } from '../../../host/undo/paths.ts';
import type { StoredRecord } from '../../../host/undo/store.ts';
import { sh } from '../../../transport/script.ts';
import { decodeText } from '../../../values/bytes.ts';
import type { FstabRecord } from './fstab-edit.ts';
import type { MountRecord } from './mount-changes.ts';
import { inspectMountPoint, type MountPoint } from './mount-point.ts';
import { IN_MEMORY } from './mount-steps.ts';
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

/** A file below the mount point that is newer than the record, and that the runs did not write. */
async function writtenSince(record: StoredRecord, { path, mount }: MountPoint, own: readonly string[]) {
  // What is in memory is kept as a whole.
  if (mount && (VIRTUAL.test(mount.fstype) || IN_MEMORY.includes(mount.fstype))) return undefined;
  const { host, folder, sequence } = record;
  const finding = sh`cd ${path} && find . -xdev -type f -newer ${`${folder}/${sequence}.record`}`;
  const { stdout } = await host.query(sh`{ ${finding}; } 2>/dev/null | head -n ${own.length + 1}`);
  // The runs may have reached a file through the source of a bind mount.
  const isOwn = (name: string): boolean => own.some((each) => each.endsWith(name.slice(1)));
  const name = decodeText(stdout)
    .split('\n')
    .find((each) => each !== '' && !isOwn(each));
  return name && posix.join(path, name);
}

async function findHarm(records: readonly StoredRecord[], own: readonly string[]): Promise<string | undefined> {
  const forecast = newForecast();
  const skipped = new Map<string, string>();
  const switching = new Map<string, StoredRecord>();
  for (const record of records.toReversed()) {
    const { type, data, host } = record;
    const path = posix.join((data as MountRecord | FstabRecord).path, '.');
    const verdict = await mountReversers[type as keyof typeof mountReversers](data, host, forecast);
    // The runs' other edits of fstab are not foreseen here.
    const isForeseen = type === 'mount' || !own.includes((data as FstabRecord).file);
    if (verdict.outcome === 'skipped' && isForeseen) skipped.set(path, verdict.reason);
    if (verdict.outcome === 'undo' && switchesFiles(record)) switching.set(path, record);
  }
  for (const [path, record] of switching) {
    if (skipped.has(path)) return `${skipped.get(path)}, and a mount and its line belong together`;
    const point = await inspectMountPoint(record.host, path);
    if (!point.path.startsWith('/')) continue;
    const pod = podUsing(point);
    if (pod) return `${path} is in use by the pod with the uid ${pod}`;
    const file = await writtenSince(record, point, own);
    if (file) return `${file} has been written since, and would no longer be found there`;
  }
  return undefined;
}

/** A volume that has come into use is not taken from its users, nor is what they wrote hidden under a mount. */
export const surveyMounts: Surveyor = async (all) => ({
  scratch: [],
  async obstacles() {
    const records = all.filter(({ type }) => Object.hasOwn(mountReversers, type));
    const reason = await findHarm(records, all.filter(({ type }) => type === 'path').map(pathOf));
    return reason ? [{ sequence: FIRST_CHANGE, reason }] : [];
  },
});
