import { UserError } from '../../errors.ts';
import { quote } from '../../transport/quote.ts';
import type { Json } from '../../values/plain.ts';
import type { PathFacts, PathKind, UndoOptions } from '../contract.ts';

export const KEPT_RUNS = 10;
export const MAX_COPY_KIB = 128 * 1024;
export const MAX_RUN_KIB = 512 * 1024;

/** Sets `$_store`. The format's version is part of the folder's name. */
export const SET_STORE = '_store=${XDG_STATE_HOME:-$HOME/.local/state}/deployctl/undo-v1';

/** What a change's script prints when the host could keep no record. */
export const UNRECORDED = 'deployctl:unrecorded\n';

/** A path at one moment. What is left out is not known, or not part of the change. */
export type Snapshot = {
  readonly kind: PathKind | 'absent';
  readonly mode?: number;
  /** A name, or an id in digits. */
  readonly owner?: string;
  readonly group?: string;
  readonly sha1?: string;
  readonly target?: string;
};

export type PathRecord = {
  readonly path: string;
  readonly before: Snapshot;
  readonly after: Snapshot;
  /** Only the mode and the owners changed. */
  readonly inPlace?: boolean;
  readonly unsafeWrites?: boolean;
};

export interface UndoRecord {
  /** Chooses the `Reverser`. It is stored on hosts, so it never changes; nor does the meaning of `data`. */
  readonly type: string;
  /** What was done, without secrets. */
  readonly summary: string;
  readonly data: Json;
}

export function snapshotOf(facts: PathFacts | undefined): Snapshot {
  if (!facts) return { kind: 'absent' };
  const { kind, mode, uid, gid, sha1, target } = facts;
  return { kind, mode, owner: String(uid), group: String(gid), sha1, target };
}

export function pathRecord(summary: string, data: PathRecord): UndoRecord {
  return { type: 'path', summary, data };
}

export function runFolder(run: string): string {
  if (!/^\w[\w.-]*$/.test(run)) throw new UserError(`'${run}' is not the id of a run.`);
  return `"$_store"/${run}`;
}

/** Numbers the records of all users of a host, so that they can be undone in one order. */
let lastSequence = 0;

/** How to keep what is about to be replaced or removed. */
export interface Keeping {
  readonly path: string;
  readonly facts: PathFacts;
  /** The file may be overwritten in place, which would change a hard link to it too. */
  readonly needsOwnCopy?: boolean;
}

/**
 * Shell code that stores the records, to be run just before the change takes effect. It never fails. If `$_made` holds
 * what `stat` said of the file that is about to take the path's place, that is stored too.
 */
export function recordingScript(undo: UndoOptions | undefined, records: readonly UndoRecord[], keep?: Keeping): string {
  if (!undo || records.length === 0) return ':';
  lastSequence = Math.max(lastSequence, Date.now() * 1000);
  const first = lastSequence + 1;
  const lines = records.map((record) => quote(JSON.stringify({ sequence: ++lastSequence, ...record })));
  return `${SET_STORE}; _run=${runFolder(undo.run)}; _copy=$_run/${first}.copy
{ ${OPEN_RUN} && {
${keep ? keepingScript(keep) : ':'}
printf '\\n%s' ${lines.join(' ')} && printf '\\t%s\\n' "$_made"; } >> "$_run/${first}.record"
} 2>/dev/null || printf %s ${quote(UNRECORDED)}`;
}

// A home that belongs to someone else, as under `sudo` without -H, is not written to.
const OPEN_RUN = `{ [ -d "$_run" ] && [ -O "$_run" ] || {
  { [ -n "$XDG_STATE_HOME" ] || [ -O "$HOME" ]; } && (umask 077; mkdir -p "$_run") && [ -O "$_store" ] && {
    ls -t "$_store" | { _count=0; while read -r _old; do
      [ $((_count += 1)) -le ${KEPT_RUNS} ] || rm -rf "$_store/$_old"
    done; :; }
  }
}; }`;

function keepingScript({ path, facts, needsOwnCopy }: Keeping): string {
  if (facts.kind !== 'file' && facts.kind !== 'directory') return ':';
  const source = quote(path);
  const isFile = facts.kind === 'file';
  const size = isFile ? `_size=${Math.ceil(facts.size / 1024)}` : `_size=$(du -sk ${source}); _size=\${_size%%[!0-9]*}`;
  const link = isFile ? `ln ${source} "$_copy"` : `cp -al ${source} "$_copy.part" && mv "$_copy.part" "$_copy"`;
  const copy = `rm -rf "$_copy.part"; cp -a ${source} "$_copy.part" && mv "$_copy.part" "$_copy" || rm -rf "$_copy.part"`;
  const shared = needsOwnCopy || (isFile && facts.links > 1);
  return `${size}; _used=0; [ ! -f "$_run/used" ] || read -r _used < "$_run/used"; _used=$((_used + _size))
case $_run/ in ${source}/*) ;; *) if [ "$_size" -le ${MAX_COPY_KIB} ] && [ $_used -le ${MAX_RUN_KIB} ]; then
  ${shared ? copy : `${link} || { ${copy}; }`}; echo $_used > "$_run/used"
fi;; esac`;
}
