// Sets up and looks at the files of lab hosts from outside, with no help from deployctl and without starting a process.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { Host } from '../../lab/host.ts';
import { waitFor } from '../../lab/wait.ts';

/** Plays change nothing outside this folder. */
export const ROOT = '/srv/play';
/** While this file exists, a play's health checks fail. */
export const OUTAGE = '/srv/outage';
/** Holds a secret that only the host knows. */
export const TOKEN_FILE = '/srv/token';
const KEPT_COPIES = ['/root/.local', '/home/ops/.local'];

export type StartEntry =
  | { content: string; mode?: number; owner?: number }
  | { symlinkTo: string }
  | { hardLinkTo: string }
  | { folder: true };

export interface Entry {
  readonly kind: 'file' | 'folder' | 'link';
  /** Of a link, its target. */
  readonly content: string;
  readonly access: string;
  /** An earlier name of the same file. */
  readonly sameAs?: string;
  /** Differs once a file has been rewritten or touched, even to the same content. */
  readonly version: string;
}

/** By `HOST:PATH`, with paths relative to the folder that was read. */
export type Snapshot = Map<string, Entry>;

export function resetHost(host: Host, start: ReadonlyMap<string, StartEntry>, token: string): void {
  for (const path of [ROOT, OUTAGE, ...KEPT_COPIES]) fs.rmSync(host.path(path), { recursive: true, force: true });
  fs.writeFileSync(host.path(TOKEN_FILE), token);
  const root = host.path(ROOT);
  fs.mkdirSync(root);
  for (const [name, entry] of start) {
    const path = join(root, name);
    fs.mkdirSync('folder' in entry ? path : dirname(path), { recursive: true });
    if ('symlinkTo' in entry) fs.symlinkSync(entry.symlinkTo, path);
    if ('hardLinkTo' in entry) fs.linkSync(join(root, entry.hardLinkTo), path);
    if ('content' in entry) {
      fs.writeFileSync(path, entry.content);
      fs.chownSync(path, entry.owner ?? 0, entry.owner ?? 0);
      fs.chmodSync(path, entry.mode ?? 0o644);
    }
  }
}

export function setOutage(host: Host, isOut: boolean): void {
  if (isOut) fs.writeFileSync(host.path(OUTAGE), '');
  else fs.rmSync(host.path(OUTAGE), { force: true });
}

/** What lies below `folder`, each folder before its entries. Links are not followed. */
export function* walk(
  folder: string,
  prefix = '',
  names = new Map<bigint, string>(),
): Generator<[name: string, entry: Entry]> {
  for (const name of fs.existsSync(folder) ? fs.readdirSync(folder).sort() : []) {
    const path = join(folder, name);
    const stats = fs.lstatSync(path, { bigint: true });
    const access = `${(stats.mode & 0o7777n).toString(8)} ${stats.uid}:${stats.gid}`;
    const version = `${stats.ino} ${stats.mtimeNs}`;
    if (stats.isDirectory()) {
      yield [prefix + name, { kind: 'folder', content: '', access, version: '' }];
      yield* walk(path, `${prefix + name}/`, names);
    } else if (stats.isSymbolicLink()) {
      yield [prefix + name, { kind: 'link', content: fs.readlinkSync(path), access, version }];
    } else {
      const sameAs = names.get(stats.ino);
      names.set(stats.ino, sameAs ?? prefix + name);
      yield [prefix + name, { kind: 'file', content: fs.readFileSync(path, 'utf8'), access, sameAs, version }];
    }
  }
}

export function snapshot(hosts: readonly Host[]): Snapshot {
  return new Map(hosts.flatMap((host) => [...walk(host.path(ROOT), `${host.name}:`)]));
}

export function keptCopies(hosts: readonly Host[]): Snapshot {
  return new Map(hosts.flatMap((host) => KEPT_COPIES.flatMap((at) => [...walk(host.path(at), `${host.name}:${at}/`)])));
}

export function splitKey(key: string): [host: string, path: string] {
  const colon = key.indexOf(':');
  return [key.slice(0, colon), key.slice(colon + 1)];
}

export function describeEntry(entry: Entry | undefined): string {
  return entry ? `${entry.kind} ${entry.access} ${JSON.stringify(entry.content)}` : 'absent';
}

export function differingKeys(one: Snapshot, other: Snapshot, describe = describeEntry): string[] {
  const keys = new Set([...one.keys(), ...other.keys()]);
  return [...keys].filter((key) => describe(one.get(key)) !== describe(other.get(key)));
}

/** Also those that were only rewritten or touched. */
export function writtenKeys(before: Snapshot, after: Snapshot): string[] {
  return differingKeys(before, after, (entry) => `${describeEntry(entry)} ${entry?.version}`);
}

/** Someone at a keyboard adds a line to a file, or a file to a folder. Gives the key of that file. */
export function editByHand(host: Host, path: string, line: string): string {
  const file = fs.lstatSync(host.path(join(ROOT, path))).isDirectory() ? join(path, 'by-hand') : path;
  fs.appendFileSync(host.path(join(ROOT, file)), `${line}\n`);
  return `${host.name}:${file}`;
}

/** A request outlives the controller that sent it. An idle host has its first process, that one's sleep, and sshd. */
export async function untilIdle(host: Host): Promise<void> {
  const resting = ['1', fs.readFileSync(host.path('/run/sshd.pid'), 'utf8').trim()];
  const isAtWork = (pid: string) => {
    try {
      return !/\) Z |\(sudo\) T |\(sleep\) . 1 /.test(fs.readFileSync(host.path(`/proc/${pid}/stat`), 'utf8'));
    } catch {
      // It has ended since the listing, and may have started another.
      return true;
    }
  };
  const processes = () => fs.readdirSync(host.path('/proc')).filter((name) => /^\d+$/.test(name));
  const isIdle = () => processes().every((pid) => resting.includes(pid) || !isAtWork(pid));
  await waitFor(`${host.name} to be idle`, isIdle, { intervalMs: 10 });
}
