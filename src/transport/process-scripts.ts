/** Identifies a long-lived shell among the host's processes. */
export interface ShellIdentity {
  readonly pid: number;
  /** A random word in the shell's command line, so that no other process with its id is ever taken for it. */
  readonly tag: string;
}

/** `_dc_descendants PID SPARED` prints `pid name` for every process below PID, but not for SPARED or those below it. */
const DESCENDANTS = `
_dc_processes() {
  [ -r /proc/self/stat ] || { ps -A -o pid= -o ppid= -o comm=; return; }
  for file in /proc/[0-9]*/stat; do
    read -r line <"$file" || continue
    name=\${line#*\\(}
    set -- \${line##*\\) }
    echo "\${line%% *} $2 \${name%%\\)*}"
  done
}
_dc_descendants() {
  table=$(_dc_processes) parents=$1
  while [ -n "$parents" ]; do
    children=$(printf '%s\\n' "$table" | while read -r pid parent name; do
      case " $parents " in (*" $parent "*) [ "$pid" = "$2" ] || printf '%s %s\\n' "$pid" "\${name##*/}";; esac
    done)
    [ -z "$children" ] || printf '%s\\n' "$children"
    parents=$(printf '%s\\n' "$children" | while read -r pid name; do printf '%s' "\${pid:+$pid }"; done)
  done
}
`;

/**
 * `_dc_stop PID SPARED` ends a shell and all below it. They are frozen first, so that none forks away or acts on the
 * death of another, and then get a second for their traps.
 */
export const STOP_FUNCTION = `${DESCENDANTS}
_dc_stop() {
  kill -STOP "$1"
  frozen=
  for round in 1 2 3 4 5; do
    found=$(_dc_descendants "$1" "$2" | while read -r pid name; do echo "$pid"; done)
    [ "$found" = "$frozen" ] && break
    frozen=$found
    kill -STOP $frozen
  done
  kill -TERM $frozen
  kill -CONT $frozen
  kill -KILL "$1"
  for round in 1 2 3 4 5 6 7 8 9 10; do
    alive=
    for pid in $frozen; do kill -0 "$pid" && alive="$alive $pid"; done
    [ -n "$alive" ] || return 0
    sleep 0.1
  done
  kill -KILL $alive
  return 0
}
`;

function requireShell({ pid, tag }: ShellIdentity): string {
  return `[ ! -r /proc/self/stat ] || grep -q ${tag} /proc/${pid}/cmdline || exit 1`;
}

/** Ends another shell and the request that it is running. */
export function stopScript(shell: ShellIdentity): string {
  return `${requireShell(shell)}${STOP_FUNCTION}_dc_stop ${shell.pid}`;
}

/** Ends the `cat` relays of another shell, which a daemon keeps open. The daemon is no longer below that shell. */
export function releaseScript(shell: ShellIdentity): string {
  return `${requireShell(shell)}${DESCENDANTS}
_dc_descendants ${shell.pid} | { while read -r pid name; do [ "$name" != cat ] || relays="$relays $pid"; done; kill -KILL $relays; }`;
}
