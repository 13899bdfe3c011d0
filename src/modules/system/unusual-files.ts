// Warnings for files that Ansible's system modules misread, and ours do not.
import type { PlannedEdit } from '../files/edit-text.ts';

type Warn = (message: string) => void;
type Edit = PlannedEdit<unknown>;

export function warnOfByteOrderMark(warn: Warn, path: string, text: string | undefined): void {
  if (text?.startsWith('\uFEFF'))
    warn(`${path} starts with a byte order mark, which Ansible takes for a part of its first line.`);
}

/** For the modules whose original adds a line without looking how the file ends. */
export function warnOfOpenLastLine(warn: Warn, { before = '', edited, named }: Edit): void {
  const last = /[^\n]+$/.exec(before)?.[0];
  const added = edited.text?.split(`${last}\n`).at(-1);
  if (last && added && added !== edited.text)
    warn(`The last line of ${named.path} gets the line break that it lacks. Ansible joins the new line to it.`);
}
