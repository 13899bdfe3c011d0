import { UserError } from '../../errors.ts';
import { ShellLibrary, type Step, sh, type Word } from '../../transport/script.ts';
import type { Json } from '../../values/plain.ts';
import type { PathFacts, PathKind, UndoOptions } from '../contract.ts';
import { hostLibrary } from '../shell.ts';

export const KEPT_RUNS = 10;
export const MAX_COPY_KIB = 128 * 1024;
export const MAX_RUN_KIB = 512 * 1024;

export const undoLibrary = new ShellLibrary('host/undo/store.sh', [hostLibrary]);

/** What a change's script prints when the host could keep no record. */
export const UNRECORDED = 'deployctl:unrecorded\n';
/** What it prints when the host kept the record, but no copy. */
export const UNKEPT = 'deployctl:unkept\n';
/** What it prints when it has made the run's folder. */
export const OPENED = 'deployctl:opened\n';

/** A path at one moment. What is left out is not known, or not part of the change. */
export type Snapshot = {
  readonly kind: PathKind | 'absent';
  readonly mode?: number;
  /** A name, or an id in digits. */
  readonly owner?: string;
  readonly group?: string;
  readonly sha1?: string;
  readonly target?: string;
  readonly inode?: string;
  /** The file had other names. */
  readonly isShared?: boolean;
  /** Before a change, the letters that `lsattr` showed; after it, what `chattr` was given. */
  readonly flags?: string;
  readonly context?: string;
};

export type PathRecord = {
  readonly path: string;
  readonly before: Snapshot;
  readonly after: Snapshot;
  /** Only attributes changed. */
  readonly inPlace?: boolean;
  /** Names the folder with the file's extended attributes, since a new owner clears its capabilities. */
  readonly savedAttributes?: number;
  readonly unsafeWrites?: boolean;
  /** The file on the host that it was copied from. */
  readonly source?: string;
  /** Why a removal kept no copy: its task was under `no_log`, or the run had `written` a secret there. */
  readonly withheld?: 'no_log' | 'written';
  /** The copy is of a secret that the run had written. It goes if the run removes the file. */
  readonly isSecretCopy?: boolean;
};

export interface UndoRecord {
  /** Chooses the `Reverser`. It is stored on hosts, so it never changes; nor does the meaning of `data`. */
  readonly type: string;
  /** What was done. */
  readonly summary: string;
  /** The words of the summary that a rollback must not show. */
  readonly secretWords?: readonly string[];
  readonly data: Json;
}

export function snapshotOf(facts: PathFacts | undefined): Snapshot {
  if (!facts) return { kind: 'absent' };
  const { kind, mode, uid, gid, sha1, target } = facts;
  const file = kind === 'file' && { inode: String(facts.inode), isShared: facts.links > 1 || undefined };
  // A file or directory takes its label along into its copy, but a link is made anew.
  const context = kind === 'link' ? facts.context : undefined;
  return { kind, mode, owner: String(uid), group: String(gid), sha1, target, context, ...file };
}

export function pathRecord(summary: string, data: PathRecord): UndoRecord {
  return { type: 'path', summary, data };
}

export function runName(run: string): string {
  if (!/^\w[\w.-]*$/.test(run)) throw new UserError(`'${run}' is not the id of a run.`);
  return run;
}

let lastSequence = 0;

/** The sequence numbers of a moment, given in milliseconds since the epoch, start here. */
export function sequenceAt(time: number): number {
  return time * 1000;
}

/** A clock that never repeats. It numbers the records of all users of a host, so that they can be undone in one order. */
export function nextSequence(): number {
  lastSequence = Math.max(lastSequence, sequenceAt(Date.now())) + 1;
  return lastSequence;
}

/** How to keep what is about to be replaced or removed. */
export interface Keeping {
  readonly path: string;
  readonly facts: PathFacts;
  /** The file may be overwritten in place, which would change a hard link to it too. */
  readonly needsOwnCopy?: boolean;
}

/** What `dc_undo_keep` needs to know, or nothing if there is no content to keep. */
function keepingWords(keep: Keeping | undefined): Word[] {
  if (keep?.facts.kind !== 'file' && keep?.facts.kind !== 'directory') return ['', '', ''];
  const { path, facts, needsOwnCopy } = keep;
  const isFile = facts.kind === 'file';
  return [
    path,
    isFile ? Math.ceil(facts.size / 1024) : '',
    needsOwnCopy || (isFile && facts.links > 1) ? 'copy' : 'link',
  ];
}

function withSecrecy(record: UndoRecord, undo: UndoOptions, isSecretCopy: boolean): UndoRecord {
  const words = undo.secretWords?.(record.summary) ?? [];
  const data = isSecretCopy ? { ...(record.data as PathRecord), isSecretCopy } : record.data;
  return { ...record, data, secretWords: words.length > 0 ? words : undefined };
}

/** The step that drops the copies of the secrets that the run had written at or below a path. */
export function droppingSecretCopies(undo: UndoOptions, path: string): Step {
  const numbers = (undo.secretsWritten?.(path) ?? []).flatMap((each) => undo.secretCopies?.(each)?.splice(0) ?? []);
  return numbers.length > 0 && undoLibrary.call('dc_undo_drop_copies', runName(undo.run), numbers);
}

function numbered(records: readonly UndoRecord[]): { first: number; texts: string[] } {
  const first = nextSequence();
  lastSequence += records.length - 1;
  return { first, texts: records.map((record, index) => JSON.stringify({ sequence: first + index, ...record })) };
}

/**
 * The step that stores the records, to be run just before the change takes effect. It never fails. `made` is what
 * `stat` said of the file that is about to take the path's place.
 */
export function recording(
  undo: UndoOptions | undefined,
  records: readonly UndoRecord[],
  { keep, made = '' }: { readonly keep?: Keeping; readonly made?: Word } = {},
): Step {
  if (!undo || records.length === 0) return undefined;
  const secretCopies = keep?.facts.kind === 'file' ? undo.secretCopies?.(keep.path) : undefined;
  const { first, texts } = numbered(records.map((record) => withSecrecy(record, undo, secretCopies !== undefined)));
  secretCopies?.push(first);
  const limits = [KEPT_RUNS, MAX_COPY_KIB, MAX_RUN_KIB];
  const storing = undoLibrary.call('dc_undo_record', runName(undo.run), first, limits, keepingWords(keep), made, texts);
  return sh`${storing} 2>/dev/null || printf %s ${UNRECORDED}`;
}
