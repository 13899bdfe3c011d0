import type { Observer } from '../../../host/contract.ts';
import type { WriteChange } from '../../../host/files/write.ts';
import { linesOf } from '../../../host/text.ts';
import { planTextEdit } from '../../files/edit-text.ts';
import { warnOfByteOrderMark } from '../unusual-files.ts';
import { type FstabEntry, findEntries, hasUnusualLine, withEntry, withoutEntry } from './fstab.ts';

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
  warn: (message: string) => void,
): Promise<{ previous?: FstabEntry; change?: WriteChange }> {
  const { file, path, src, entry, backup } = edit;
  const rewrite = (before = ''): { before: string; text: string | undefined } => {
    const text = entry ? withEntry(before, entry) : withoutEntry(before, path, src);
    return { before, text: text === before ? undefined : text };
  };
  const planned = await planTextEdit(host, file, rewrite, { backup });
  const { edited, changes, state } = planned;
  warnOfByteOrderMark(warn, planned.named.path, planned.before);
  if (hasUnusualLine(edited.before, path, src, !entry))
    warn(`The line for ${path} in ${state.path} counts, though Ansible overlooks it for its spelling.`);
  const previous = findEntries(edited.before, path, src).at(-1);
  const [write] = changes;
  if (!write && !state.facts) warn(`${state.path} does not exist. Ansible would make an empty one.`);
  if (write?.type !== 'write') return { previous };

  const before = linesFor(edited.before, path, src);
  const after = linesFor(edited.text ?? '', path, src);
  if (/\r\n|[^\n]$/.test(edited.text ?? '') || after.some(({ text }) => /\s#/.test(text)))
    warn(`${state.path} keeps its comments and line ends, some of which Ansible drops.`);
  const closed = before.length === 0 && /[^\n]$/.test(edited.before);
  const data: FstabRecord = { file: state.absolutePath, path, src: src ?? null, before, after, closed };
  const summary = `${entry ? 'set' : 'remove'} the line for ${path} in ${state.path}`;
  return {
    previous,
    change: { ...write, summary, hidesDiff: edit.quiet, undoRecord: { type: 'fstab', summary, data } },
  };
}
