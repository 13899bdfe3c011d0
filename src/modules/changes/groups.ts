// A plan's changes, in groups that cost one request each.
import type { Host } from '../../host/contract.ts';
import { FILE_EXECUTORS, type FileChange } from '../../host/files/changes.ts';
import { applyTogether, FileGroup } from '../../host/files/together.ts';
import type { ExecutorContext } from '../contract.ts';
import { applyChange, type Change } from './executors.ts';

function isFileChange(change: Change): change is FileChange {
  return change.type in FILE_EXECUTORS;
}

/** In the plan's order. The first change of each type goes alone, so that what is wrong with all of them stops the rest. */
export function groupsOf(changes: readonly Change[]): (readonly Change[])[] {
  const groups: (readonly Change[])[] = [];
  const tried = new Set<Change['type']>();
  let open: FileGroup | undefined;
  for (const change of changes) {
    const mayJoin = tried.has(change.type) && isFileChange(change);
    tried.add(change.type);
    if (mayJoin && open?.add(change)) continue;
    open = mayJoin ? FileGroup.startingWith(change) : undefined;
    groups.push(open?.changes ?? [change]);
  }
  return groups;
}

/** How far a group has come, also if it fails. */
interface Progress {
  /** A change is taken out before anything is done to its path. */
  readonly untouched: Set<Change>;
  readonly outcomes: Map<object | undefined, unknown>;
}

/** Makes one of those groups. What its request leaves undone is done singly, which tells why if it fails again. */
export async function applyChanges(
  group: readonly Change[],
  host: Host,
  context: ExecutorContext,
  { untouched, outcomes }: Progress,
): Promise<void> {
  for (const change of group) await host.access.announce?.(change, host.observer);
  // If the reply is lost, any of them may have been made.
  untouched.clear();
  const settled = group.length > 1 ? await applyTogether(group.filter(isFileChange), host, context) : undefined;
  for (const change of group) if (!settled?.has(change)) untouched.add(change);
  for (const change of group) {
    untouched.delete(change);
    const outcome = settled?.get(change) ?? (await applyChange(change, host, context));
    if (outcome instanceof Error) throw outcome;
    outcomes.set(change, outcome);
  }
}
