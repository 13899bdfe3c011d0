import { applyFileChange } from '../../../host/files/changes.ts';
import { linesOf } from '../../../host/text.ts';
import type { Reverser } from '../../../host/undo/contract.ts';
import { succeeded } from '../../changes/command.ts';
import { planTextEdit } from '../../files/edit-text.ts';
import { type FstabRecord, linesFor, type NumberedLine } from './fstab-edit.ts';
import type { MountRecord } from './mount-changes.ts';
import { inspectMountPoint, inspectSource, type MountSpec, specOf } from './mount-point.ts';
import { changeOptions, IN_MEMORY, mount, replaceMount, unmount } from './mount-steps.ts';

/** A remount keeps a tmpfs's size unless it is given one, and the mount table does not show the default. */
function withSize(spec: MountSpec): MountSpec {
  return spec.fstype === 'tmpfs' && !/(^|,)size=/.test(spec.opts) ? { ...spec, opts: `${spec.opts},size=50%` } : spec;
}

const reverseMount: Reverser = async (data, host, forecast) => {
  const { path, before, after, sourceKept } = data as MountRecord;
  const [point, isBefore, isAfter] = await Promise.all([
    inspectMountPoint(host, path),
    before && inspectSource(host, path, before),
    after && inspectSource(host, path, after),
  ]);
  const live = point.mount;
  const note = `mount ${path}`;
  // In a preview, a later step on this mount point has not been undone yet, and it will leave what this one made.
  const followsUndo = forecast.notes.has(note);
  // A replacement that was cut short, in the run or in a rollback, has left nothing mounted.
  const isHalfway = !followsUndo && !live && before !== null && !sourceKept;
  const asLeft = followsUndo || isHalfway || (live ? isAfter?.(live) : !after);
  if (!asLeft) {
    if (live ? isBefore?.(live) : !before) return { outcome: 'unchanged' };
    return { outcome: 'skipped', reason: `what is mounted on ${path} has changed since the run` };
  }
  const current = live ? specOf(live, point.table) : undefined;
  if (!followsUndo && sourceKept && current?.opts === before?.opts) return { outcome: 'unchanged' };
  forecast.notes.set(note, true);
  const displaces = !sourceKept && IN_MEMORY.includes(after?.fstype ?? '') ? { path, needsOwnCopy: true } : undefined;
  if (!before) {
    forecast.vacated.add(path);
    return { outcome: 'undo', action: `unmount ${path}`, displaces, apply: () => unmount(host, path) };
  }
  const apply = async (): Promise<void> => {
    if (current) return (sourceKept ? changeOptions : replaceMount)(host, path, current, withSize(before));
    if (point.missing.length > 0) succeeded(await host.run(['mkdir', '-p', '--', path]), `Error making ${path}`);
    await mount(host, path, before);
  };
  const wasEmptied = !sourceKept && IN_MEMORY.includes(before.fstype);
  const loss = wasEmptied ? `what the ${before.fstype} on ${path} held went when the run unmounted it` : undefined;
  return { outcome: 'undo', action: `mount ${before.src} on ${path} as it was`, displaces, loss, apply };
};

const sameLines = (one: readonly NumberedLine[], other: readonly NumberedLine[]): boolean =>
  one.length === other.length && one.every((line, index) => line.text.trimEnd() === other[index]?.text.trimEnd());

/** Puts the old lines where the run's lines are now or, if the run removed them, where they were. */
export function restoreLines(text: string, record: FstabRecord): string {
  const current = linesFor(text, record.path, record.src ?? undefined);
  const lines = linesOf(text).filter((_, at) => !current.some((line) => line.at === at));
  record.before.forEach((line, index) => {
    lines.splice(current[index]?.at ?? line.at, 0, line.text);
  });
  const restored = lines
    .map((line, at) => (at < lines.length - 1 && !line.endsWith('\n') ? `${line}\n` : line))
    .join('');
  return record.closed && current[0]?.at === lines.length ? restored.slice(0, -1) : restored;
}

const reverseFstabLine: Reverser = async (data, host, forecast) => {
  const record = data as FstabRecord;
  const { file, path, src, before, after } = record;
  const note = `fstab ${file} ${path.startsWith('/') ? path : src}`;
  const restore = (text = ''): { text: string; found: NumberedLine[] } => ({
    text: restoreLines(text, record),
    found: linesFor(text, path, src ?? undefined),
  });
  const { state, edited, changes } = await planTextEdit(host, file, restore);
  const found = (forecast.notes.get(note) as NumberedLine[] | undefined) ?? edited.found;
  if (sameLines(found, before)) return { outcome: 'unchanged' };
  if (!sameLines(found, after)) return { outcome: 'skipped', reason: `the line for ${path} has changed since the run` };
  forecast.notes.set(note, before);
  const action = `${before.length > 0 ? 'restore' : 'remove'} the line for ${path} in ${file}`;
  return {
    outcome: 'undo',
    action,
    displaces: { path: state.absolutePath },
    apply: async () => void (changes[0] && (await applyFileChange(changes[0], host))),
  };
};

/** By the type of the records that the mount module leaves. */
export const mountReversers = { mount: reverseMount, fstab: reverseFstabLine };
