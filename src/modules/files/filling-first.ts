// In a copy within a host, Ansible gives a directory its mode, ACL and flags once it is filled. We give them at once,
// so that a run which is cut short leaves none without, but not where that would show in what the directory holds.
import { posix } from 'node:path';
import type { Observer, PathState } from '../../host/contract.ts';
import type { AttributesChange } from '../../host/files/attributes.ts';
import type { FileChange } from '../../host/files/changes.ts';
import { ancestry, finishedLater } from '../../host/files/directory.ts';
import { type Mode, resolveMode, SETGID } from '../../host/mode.ts';
import { type Script, sh } from '../../transport/script.ts';

const OWNERS_BITS = 0o700;

interface Copying {
  readonly source: string;
  /** The directory that gets the task's attributes. */
  readonly holder: PathState;
  /** The mode that a directory has while it is filled, if it is not the copy of one. */
  readonly firstMode: Mode | undefined;
}

function showsInContents({ adjustments: [{ facts, settings }] }: AttributesChange): boolean {
  const changedBits = (settings.mode ?? facts.mode) ^ facts.mode;
  return settings.flags !== undefined || (changedBits & (SETGID | OWNERS_BITS)) !== 0;
}

/** The same changes, with what must wait moved to the end, innermost first. */
export async function fillingFirst(
  host: Observer,
  changes: readonly FileChange[],
  { source, holder, firstMode }: Copying,
): Promise<FileChange[]> {
  const made = changes.filter(({ type }) => type === 'directory').map(({ expects }) => ancestry(expects.absolutePath));
  const parents = [...new Set(made.flatMap((paths) => paths.slice(0, -1)))];
  const isSo = async (test: Script): Promise<boolean> => made.length > 0 && (await host.query(test)).status === 0;
  const [isRoot, hasAcls, ...states] = await Promise.all([
    isSo(sh`[ "$(id -u)" = 0 ]`),
    isSo(sh`find ${source}/ -type d -exec ls -ld {} + | grep -q '^d.........+'`),
    ...parents.map((path) => host.observe(path, { literal: true, follow: true })),
  ]);
  const setgidOf = new Map(states.map(({ facts }, index) => [parents[index], facts && facts.mode & SETGID]));

  const last: FileChange[] = [];
  const first = changes.flatMap((change): FileChange[] => {
    if (change.type === 'attributes' && change.expects === holder && showsInContents(change)) {
      last.unshift(change);
      return [];
    }
    if (change.type !== 'directory') return [change];
    const { expects, attributes, origin } = change;
    const paths = ancestry(expects.absolutePath);
    const inherited = paths.map((path) => setgidOf.get(path)).findLast((bit) => bit !== undefined) ?? 0;
    const usual = (0o777 & ~expects.umask) | inherited;
    const whileFilled = resolveMode((origin ? undefined : firstMode) ?? usual, usual, true, expects.umask);
    setgidOf.set(posix.normalize(paths.at(-1) ?? '/'), whileFilled & SETGID);
    if (!origin && expects !== holder) return [change];
    const mode = resolveMode(
      (attributes.mode === firstMode && !origin ? undefined : attributes.mode) ?? whileFilled,
      whileFilled,
      true,
      expects.umask,
    );
    const interimMode = mode | (whileFilled & (isRoot ? SETGID : SETGID | OWNERS_BITS));
    if (interimMode === mode && attributes.flags === undefined && !(origin && hasAcls)) return [change];
    const [making, finishing] = finishedLater({ ...change, attributes: { ...attributes, mode } }, interimMode);
    last.unshift(finishing);
    return [making];
  });
  return [...first, ...last];
}
