# shellcheck shell=sh
# Ends what a kept shell has started. Always called in a subshell.

# Prints `pid parent name` for every process.
dc_process_table() {
  [ -r /proc/self/stat ] || { ps -A -o pid= -o ppid= -o comm=; return; }
  for file in /proc/[0-9]*/stat; do
    read -r line <"$file" || continue
    name=${line#*\(} parent=${line##*\) ? }
    echo "${line%% *} ${parent%% *} ${name%%\)*}"
  done
}

# PID SPARED: prints `pid name` for every process below PID, but not for SPARED or those below it.
dc_process_descendants() {
  table=$(dc_process_table) parents=$1
  while [ -n "$parents" ]; do
    children=$(printf '%s\n' "$table" | while read -r pid parent name; do
      case " $parents " in (*" $parent "*) [ "$pid" = "$2" ] || printf '%s %s\n' "$pid" "${name##*/}" ;; esac
    done)
    [ -z "$children" ] || printf '%s\n' "$children"
    parents=$(printf '%s\n' "$children" | while read -r pid name; do printf '%s' "${pid:+$pid }"; done)
  done
}

# PID SPARED SIGNAL: sends it to all below PID, and lists those in `frozen`. They are frozen first, so that none forks
# away or acts on the death of another.
# shellcheck disable=SC2086 # The lists of ids are meant to be split.
dc_process_signal() {
  frozen=
  for _ in 1 2 3 4 5; do
    found=$(dc_process_descendants "$1" "$2" | while read -r pid name; do echo "$pid"; done)
    [ "$found" = "$frozen" ] && break
    frozen=$found
    kill -STOP $frozen
  done
  kill "-$3" $frozen
  kill -CONT $frozen
}

# PID SPARED: ends a shell and all below it, which get a second for their traps.
# shellcheck disable=SC2086
dc_process_stop() {
  kill -STOP "$1"
  starter=$(dc_process_table | while read -r pid parent name; do [ "$pid" != "$1" ] || echo "$parent"; done)
  dc_process_signal "$1" "$2" TERM
  kill -KILL "$1"
  # sudo stops itself when its command is stopped, and would stay so for good.
  kill -CONT "$starter"
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    alive=
    for pid in $frozen; do kill -0 "$pid" && alive="$alive $pid"; done
    [ -n "$alive" ] || return 0
    sleep 0.1
  done
  kill -KILL $alive
  return 0
}

# PID TAG: a kept shell has a random tag in its command line, so that no other process with its id is taken for it.
dc_process_is_shell() {
  [ ! -r /proc/self/stat ] || grep -q "$2" "/proc/$1/cmdline"
}

# PID TAG: ends another kept shell and the request that it is running.
dc_process_stop_shell() {
  dc_process_is_shell "$@" && dc_process_stop "$1" ''
}

# PID TAG: ends the `cat` relays of another kept shell, which a daemon keeps open. The daemon is no longer below it.
dc_process_end_relays() {
  dc_process_is_shell "$@" || return
  dc_process_descendants "$1" '' | {
    set --
    while read -r pid name; do [ "$name" != cat ] || set -- "$@" "$pid"; done
    kill -KILL "$@"
  }
}
