import { posix } from 'node:path';
import { UserError } from '../../errors.ts';
import type { ChangeOf, Observer, PathState } from '../../host/contract.ts';
import {
  type Attributes,
  changesHands,
  groupedSteps,
  modeAfterChown,
  planAttributes,
  type Settings,
} from '../../host/files/attributes.ts';
import { filesLibrary, perform } from '../../host/files/perform.ts';
import { resolveMode, SETGID } from '../../host/mode.ts';
import type { TreeEntry } from '../../host/tree.ts';
import { pathRecord, recording, snapshotOf, type UndoRecord } from '../../host/undo/record.ts';
import { sh } from '../../transport/script.ts';
import type { Change, Executor } from '../changes/executors.ts';
import type { ModuleContext } from '../contract.ts';
import { archiveInput, stagingSteps } from './archive.ts';
import { type Contents, observePlace, type Unpacking } from './archive-contents.ts';

interface Placement {
  readonly entry: TreeEntry;
  readonly state: PathState;
  readonly settings: Settings;
}

export interface UnpackChange extends ChangeOf<'unpack', void>, Unpacking {
  /** The members that are new or differ, each with what it expects to find in its place. */
  readonly missing: readonly Placement[];
}

async function settingsOf(
  host: Observer,
  { name, facts }: TreeEntry,
  { attributes, dest }: Unpacking,
  members: ReadonlySet<string>,
  isRootsTar: boolean,
): Promise<Settings> {
  // As in Ansible, a directory that the archive only implies gets the attributes only at the top.
  if (facts.kind === 'directory' && (name.includes('/') || members.has('.')) && !members.has(name)) return {};
  // Root's tar gives a member exactly its mode, without the setgid bit of its parent.
  const inherits = facts.kind === 'directory' && !(isRootsTar && members.has(name));
  const inherited = inherits ? (dest.facts?.mode ?? 0) & SETGID : 0;
  // Any chown clears setuid and setgid, but only other owners are to.
  const hasSetId = facts.kind === 'file' && (facts.mode & 0o6000) !== 0;
  const startingMode =
    hasSetId && (await changesHands(host, facts, attributes)) ? modeAfterChown(facts) : facts.mode | inherited;
  const { mode = hasSetId ? startingMode : undefined } = attributes;
  const applies = mode !== undefined && facts.kind !== 'link';
  return {
    ...attributes,
    flags: facts.kind === 'link' ? undefined : attributes.flags,
    mode: applies ? resolveMode(mode, startingMode, facts.kind === 'directory', dest.umask) : undefined,
  };
}

function hasContent({ entry: { facts: wanted }, state: { facts, path } }: Placement): boolean {
  if (facts && (facts.kind === 'directory') !== (wanted.kind === 'directory')) {
    throw new UserError(`${path} is a ${facts.kind}, but the archive has a ${wanted.kind} there.`);
  }
  return facts?.kind === wanted.kind && facts.sha1 === wanted.sha1 && facts.target === wanted.target;
}

function isKept({ entry, state: { facts } }: Placement, keep: Unpacking['keep']): boolean {
  if (!facts || facts.kind === 'directory') return false;
  return keep === 'all' || (keep === 'newer' && facts.mtime > entry.facts.mtime);
}

/** What comes out the same wherever the archive is unpacked. A setgid bit or a default ACL may decide the rest. */
interface Exactness {
  readonly group: boolean;
  readonly mode: boolean;
}

/** A directory that is there already may be a system's own, so it gets only what the task asks for. */
function wantedInPlace({ entry: { facts }, settings }: Placement, exact: Exactness): Attributes {
  if (facts.kind === 'directory') return settings;
  const {
    owner = String(facts.uid),
    group = exact.group ? String(facts.gid) : undefined,
    mode = exact.mode ? facts.mode : undefined,
  } = settings;
  return { ...settings, owner, group, mode };
}

/** Whether tar would have given an existing directory the archive's mode or owners. */
function isSpared({ entry, state: { facts }, settings }: Placement, members: ReadonlySet<string>): boolean {
  if (facts?.kind !== 'directory' || !members.has(entry.name)) return false;
  return (
    (settings.mode === undefined && (facts.mode & 0o777) !== (entry.facts.mode & 0o777)) ||
    (settings.owner === undefined && facts.uid !== entry.facts.uid) ||
    (settings.group === undefined && facts.gid !== entry.facts.gid)
  );
}

export async function planUnpacking(
  { host, warn }: ModuleContext,
  unpacking: Unpacking,
  { entries, names, handler, inPlace, uid, destHasAcl }: Contents,
): Promise<Change[]> {
  const members = new Set(names.filter(Boolean).map((name) => posix.join('.', name, '.')));
  // An archive whose names start with `./` has `dest` itself as its top directory.
  if (names.some((name) => name.startsWith('./'))) members.add('.');
  const isRootsTar = uid === 0 && handler !== 'ZipArchive';
  const all = await Promise.all(
    entries.map(async (entry): Promise<Placement> => {
      const wanted = { isDirectory: entry.facts.kind === 'directory', sha1: true };
      const state = inPlace?.get(entry.name) ?? (await observePlace(host, unpacking, entry.name, wanted));
      return { entry, state, settings: await settingsOf(host, entry, unpacking, members, isRootsTar) };
    }),
  );
  const exact = {
    group: isRootsTar && !unpacking.selection.options.includes('--no-same-owner'),
    mode: uid === 0 || handler === 'ZipArchive' || !destHasAcl,
  };
  const placements = all.filter((placement) => !isKept(placement, unpacking.keep));
  const missing = placements.filter((placement) => !hasContent(placement));
  const adjustments = await Promise.all(
    placements
      .filter(hasContent)
      .map((placement) => planAttributes(host, placement.state, wantedInPlace(placement, exact))),
  );
  // As in Ansible, a file that is newer than a zip file's member is left without the attributes.
  const isLeft = handler === 'ZipArchive' && unpacking.keep === 'newer';
  const kept = isLeft ? [] : all.filter((placement) => isKept(placement, unpacking.keep));
  adjustments.push(...(await Promise.all(kept.map(({ state }) => planAttributes(host, state, unpacking.attributes)))));
  if (members.has('.') || names.includes(''))
    adjustments.push(await planAttributes(host, unpacking.dest, unpacking.attributes));
  const spared =
    missing.length > 0 && placements.find((placement) => handler !== 'ZipArchive' && isSpared(placement, members));
  if (spared) warn(`${spared.state.path} keeps its mode and owners. Ansible would give it those in the archive.`);
  const summary = `unpack ${unpacking.name} in ${unpacking.dest.path}`;
  const extraction: UnpackChange = { type: 'unpack', kind: 'file', summary, ...unpacking, missing };
  return [...(missing.length > 0 ? [extraction] : []), ...adjustments.filter((each) => each !== undefined)];
}

function recordOf({ entry: { facts }, state, settings }: Placement): UndoRecord {
  const { kind, sha1, target } = facts;
  const after = { kind, sha1, target, mode: kind === 'file' ? (settings.mode ?? facts.mode) : undefined };
  return pathRecord(`unpack ${state.path}`, { path: state.absolutePath, before: snapshotOf(state.facts), after });
}

/** What is renamed in one step: a file, or a new directory with all that it holds. */
function movesOf(missing: readonly Placement[]): [Placement, ...Placement[]][] {
  const moves = new Map<string, [Placement, ...Placement[]]>();
  for (const placement of missing) {
    const carrier = moves.get(posix.dirname(placement.entry.name));
    carrier?.push(placement);
    moves.set(placement.entry.name, carrier ?? [placement]);
  }
  return [...new Set(moves.values())];
}

export function listingOf({ missing }: UnpackChange): string {
  return missing.map(({ entry, state }) => `${state.facts ? 'replace' : 'add'} ${entry.name}\n`).join('');
}

/** What is new or differs is unpacked beside its place and renamed into it. */
export const unpackExecutor: Executor<UnpackChange> = {
  diff: (change) => ({ subject: change.dest.path, before: '', after: listingOf(change) }),
  async apply({ summary, archive, selection, dest, attributes: { context, flags }, missing }, host) {
    const staged = missing
      .toReversed()
      .map(
        ({ entry, settings }) => [`./${entry.name}`, { ...settings, flags: undefined, context: undefined }] as const,
      );
    const moving = movesOf(missing).flatMap((group) => {
      const [{ entry, state }] = group;
      const { absolutePath: path, facts } = state;
      return [
        recording(host.access.undo, group.map(recordOf), { keep: facts && { path, facts } }),
        filesLibrary.call('dc_rename', `./${entry.name}`, path),
        sh`${filesLibrary.call('dc_with_selinux', 'restorecon', '-R', path)} || :`,
      ];
    });
    const placed = missing
      .filter(({ entry }) => entry.facts.kind !== 'link')
      .map(({ state }) => [state.absolutePath, { context, flags }] as const);
    const steps = [
      ...stagingSteps(archive, selection, dest.absolutePath),
      ...groupedSteps(staged),
      ...moving,
      ...groupedSteps(placed),
    ];
    await perform(host, summary, steps, { stdin: archiveInput(archive) });
  },
};
