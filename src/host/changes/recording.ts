import { quote } from '../../transport/quote.ts';
import type { UndoOptions } from '../contract.ts';
import {
  KEPT_RUNS,
  type Keeping,
  MAX_COPY_KIB,
  MAX_RUN_KIB,
  numbered,
  runName,
  UNRECORDED,
  type UndoRecord,
} from '../undo/record.ts';

const SET_STORE = '_store=${XDG_STATE_HOME:-$HOME/.local/state}/deployctl/undo-v1';

/**
 * Shell code that stores the records, to be run just before the change takes effect. It never fails. If `$_made` holds
 * what `stat` said of the file that is about to take the path's place, that is stored too.
 */
export function recordingScript(undo: UndoOptions | undefined, records: readonly UndoRecord[], keep?: Keeping): string {
  if (!undo || records.length === 0) return ':';
  const { first, texts } = numbered(records);
  const lines = texts.map(quote);
  return `${SET_STORE}; _run="$_store"/${runName(undo.run)}; _copy=$_run/${first}.copy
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
