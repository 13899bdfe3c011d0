import { linesOf, withFinalNewline } from '../../../host/text.ts';

/** One line of fstab, with its escapes undone. */
export interface FstabEntry {
  readonly src: string;
  readonly path: string;
  readonly fstype: string;
  readonly opts: string;
  readonly dump: string;
  readonly passno: string;
}

const FIELDS = ['src', 'path', 'fstype', 'opts', 'dump', 'passno'] as const;

/** Undoes the octal escapes of fstab and of the kernel's mount tables. */
export function unescapeField(field: string): string {
  return field.replace(/\\([01][0-7]{2})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));
}

export function escapeField(field: string): string {
  return field.replace(/[ \t\r\n\\]|^#/g, (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`);
}

/** `/mnt/data/` and `/mnt//data` are the mount point `/mnt/data`. */
export function samePath(one: string, other: string): boolean {
  const tidy = (path: string): string => path.replace(/\/+/g, '/').replace(/(.)\/$/, '$1');
  return tidy(one) === tidy(other);
}

/** A line's entry, and what follows it: a comment and the line's ending. */
function splitLine(line: string): { entry: FstabEntry; rest: string; isWhole: boolean } | undefined {
  const [, body = '', rest = ''] = /^\uFEFF?(.*?)((?:(?:^|[ \t]+)#.*)?\r?\n?)$/s.exec(line) ?? [];
  const fields = body
    .split(/[ \t]+/)
    .filter(Boolean)
    .map(unescapeField);
  const [src, path, fstype, opts = 'defaults', dump = '0', passno = '0'] = fields;
  if (!src || !path || !fstype || /^[ \t]*#/.test(body)) return undefined;
  return { entry: { src, path, fstype, opts, dump, passno }, rest, isWhole: fields.length >= FIELDS.length };
}

/** Swap entries share a mount point that is none, so their source tells them apart. */
function isFor(entry: FstabEntry, path: string, src: string | undefined): boolean {
  const byPathAlone = src === undefined || entry.fstype !== 'swap' || !['none', 'swap'].includes(entry.path);
  return samePath(entry.path, path) && (byPathAlone || entry.src === src);
}

export function findEntries(text: string, path: string, src?: string): FstabEntry[] {
  return linesOf(text).flatMap((line) => {
    const entry = splitLine(line)?.entry;
    return entry && isFor(entry, path, src) ? [entry] : [];
  });
}

/** The text with this entry for its mount point. Every other line stays byte for byte. */
export function withEntry(text: string, wanted: FstabEntry): string {
  const written = FIELDS.map((field) => escapeField(wanted[field])).join(' ');
  if (findEntries(text, wanted.path, wanted.src).length === 0) {
    return `${withFinalNewline(text)}${written}\n`;
  }
  const rewrite = (line: string): string => {
    const found = splitLine(line);
    if (!found || !isFor(found.entry, wanted.path, wanted.src)) return line;
    const same = FIELDS.every((field) => field === 'path' || found.entry[field] === wanted[field]);
    return same && found.isWhole ? line : withFinalNewline(written + found.rest);
  };
  return linesOf(text).map(rewrite).join('');
}

/** Ansible finds a mount point only letter for letter, and removes only a line of exactly six fields. */
export function hasUnusualLine(text: string, path: string, src: string | undefined, removes: boolean): boolean {
  return linesOf(text)
    .flatMap((line) => splitLine(line) ?? [])
    .filter(({ entry }) => isFor(entry, path, src))
    .some(({ entry, isWhole, rest }) => entry.path !== path || (removes && (!isWhole || rest.includes('#'))));
}

export function withoutEntry(text: string, path: string, src?: string): string {
  return linesOf(text)
    .filter((line) => findEntries(line, path, src).length === 0)
    .join('');
}
