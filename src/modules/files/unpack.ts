// The executor that unpacks an archive.
import { posix } from 'node:path';
import type { ChangeOf, PathState } from '../../host/contract.ts';
import { groupedSteps, type Settings } from '../../host/files/attributes.ts';
import { ancestry } from '../../host/files/directory.ts';
import { filesLibrary, perform } from '../../host/files/perform.ts';
import { exporting } from '../../host/shell.ts';
import type { TreeEntry } from '../../host/tree.ts';
import { pathRecord, recording, snapshotOf, type UndoRecord } from '../../host/undo/record.ts';
import { lines, sh } from '../../transport/script.ts';
import type { Executor } from '../changes/executors.ts';
import { archiveInput, archiveLibrary, enteringSteps, unpackingStep } from './archive.ts';
import type { Unpacking } from './archive-contents.ts';

export interface Placement {
  readonly entry: TreeEntry;
  readonly state: PathState;
  readonly settings: Settings;
}

export interface UnpackChange extends ChangeOf<'unpack', void>, Unpacking {
  /** The members that are new or differ, each with what it expects to find in its place. */
  readonly missing: readonly Placement[];
  /** The directories that are there already, and get the archive's time. */
  readonly refilled: readonly Placement[];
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

/** The staged directories that the moves take something out of, each before those in it. */
function parentsOf(moves: readonly (readonly [Placement, ...Placement[]])[]): string[] {
  return [...new Set(moves.flatMap(([{ entry }]) => ancestry(posix.dirname(entry.name)).map((path) => `.${path}`)))];
}

export function listingOf({ missing }: UnpackChange): string {
  return missing.map(({ entry, state }) => `${state.facts ? 'replace' : 'add'} ${entry.name}\n`).join('');
}

/** What is new or differs is unpacked beside its place and renamed into it. */
export const unpackExecutor: Executor<UnpackChange> = {
  diff: (change) => ({ subject: change.dest.path, before: '', after: listingOf(change) }),
  async apply({ summary, archive, selection, dest, missing, refilled }, host) {
    const staged = missing
      .toReversed()
      .map(
        ({ entry, settings }) => [`./${entry.name}`, { ...settings, flags: undefined, context: undefined }] as const,
      );
    const moves = movesOf(missing);
    const moving = moves.flatMap((group) => {
      const [{ entry, state }] = group;
      const { absolutePath: path, facts } = state;
      return [
        recording(host.access.undo, group.map(recordOf), { keep: facts && { path, facts } }),
        archiveLibrary.call('dc_move_member', `./${entry.name}`, path),
        sh`${filesLibrary.call('dc_with_selinux', 'restorecon', '-R', path)} || :`,
      ];
    });
    const placed = missing
      .filter(({ entry }) => entry.facts.kind !== 'link')
      .map(({ state, settings: { context, flags } }) => [state.absolutePath, { context, flags }] as const);
    const steps = [
      ...enteringSteps(archive, dest.absolutePath),
      // As when it was surveyed: a zip file's times, for one, go by TZ.
      sh`(${lines([exporting(host.environment), unpackingStep(archive, selection)])})`,
      archiveLibrary.call('dc_open_staged', parentsOf(moves)),
      ...groupedSteps(staged),
      ...moving,
      ...refilled.map(
        ({ entry, state }) => sh`touch -cm -d @${Math.floor(entry.facts.mtime)} ${state.absolutePath} 2>/dev/null || :`,
      ),
      ...groupedSteps(placed),
    ];
    await perform(host, summary, steps, { stdin: archiveInput(archive) });
  },
};
