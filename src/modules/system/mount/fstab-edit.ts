import type { Observer } from '../../../host/contract.ts';
import type { WriteChange } from '../../../host/files/write.ts';
import { linesOf } from '../../../host/text.ts';
import { planTextEdit } from '../../files/edit-text.ts';
import { type FstabEntry, findEntries, withEntry, withoutEntry } from './fstab.ts';

export type NumberedLine = { at: number; text: string };

/** What a rollback needs to put one mount point's lines back, whatever has happened to the others. */
export type FstabRecord = {
  file: string;
  path: string;
  src: string | null;
  before: NumberedLine[];
  after: NumberedLine[];
  /** The file had no final line feed, and got one. */
  closed: boolean;
};

export interface FstabEdit {
  readonly file: string;
  readonly path: string;
  readonly src: string | undefined;
  /** Without it, the mount point's lines are removed. */
  readonly entry?: FstabEntry;
  readonly backup: boolean;
  /** The options are secret, so there is no diff. */
  readonly quiet: boolean;
}

export function linesFor(text: string, path: string, src: string | undefined): NumberedLine[] {
  return linesOf(text).flatMap((line, at) => (findEntries(line, path, src).length > 0 ? [{ at, text: line }] : []));
}

/** The mount point's entry as it is, and the change to fstab if one is needed. */
export async function planFstabEdit(
  host: Observer,
  edit: FstabEdit,
): Promise<{ previous?: FstabEntry; change?: WriteChange }> {
  const { file, path, src, entry, backup } = edit;
  const rewrite = (before = ''): { before: string; text: string | undefined } => {
    const text = entry ? withEntry(before, entry) : withoutEntry(before, path, src);
    return { before, text: text === before ? undefined : text };
  };
  const { edited, changes, state } = await planTextEdit(host, file, rewrite, { backup });
  const previous = findEntries(edited.before, path, src).at(-1);
  const [write] = changes;
  if (write?.type !== 'write') return { previous };

  const before = linesFor(edited.before, path, src);
  const after = linesFor(edited.text ?? '', path, src);
  const closed = before.length === 0 && /[^\n]$/.test(edited.before);
  const data: FstabRecord = { file: state.absolutePath, path, src: src ?? null, before, after, closed };
  const summary = `${entry ? 'set' : 'remove'} the line for ${path} in ${state.path}`;
  return {
    previous,
    change: { ...write, summary, hidesDiff: edit.quiet, undoRecord: { type: 'fstab', summary, data } },
  };
}
