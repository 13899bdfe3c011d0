# shellcheck shell=sh
# The private folder that holds module code on a host for as long as one shell lives.

# Sets _dir to a new folder. A watcher, which is $!, removes it once the connection's shell has ended, in case neither the
# run nor the shell gets to.
dc_modules_create() {
  for _base in "${TMPDIR:-/tmp}" /var/tmp "$HOME"; do
    _dir=$(mktemp -d "$_base/.deployctl-modules.XXXXXXXXXX") && break
  done || return
  # shellcheck disable=SC2016
  $(command -v setsid) /bin/sh -c 'trap : HUP INT TERM; while kill -0 "$1"; do sleep 1; done; rm -rf "$2"' \
    watch $$ "$_dir" </dev/null >/dev/null 2>&1 &
}

# FOLDER WATCHER
dc_modules_remove() {
  rm -rf "$1" && { kill -KILL "-$2" || kill -KILL "$2"; } 2>/dev/null
}

# CODE: has the kept shell run it as it ends. A hang-up or a closed channel may skip or interrupt the first trap.
# shellcheck disable=SC2064
dc_modules_at_exit() {
  trap "$1" EXIT
  trap "trap '' HUP PIPE; $1; exit" HUP PIPE
}

# FOLDER WATCHER: for the folder's shell as it ends, since a watcher would make `userdel` and `umount` refuse. A module
# that another shell is running gets the watcher's delay.
dc_modules_leave() {
  for _fifo in "$1"/.python.*.calls; do
    case $_fifo in "$1/.python.$$."*) ;; *) [ ! -p "$_fifo" ] || return 0 ;; esac
  done
  ! dc_modules_usable "$1" $$ || dc_modules_remove "$@"
}

# FOLDER SHELL: whether the folder can still be used. Another user could have made one of that name since, and one whose
# shell has ended is about to be removed by its watcher.
dc_modules_usable() {
  [ ! -L "$1" ] && [ -O "$1" ] || return
  kill -0 "$2" 2>/dev/null || { rm -rf "$1" 2>/dev/null; return 1; }
}

# FOLDER COMMAND...: runs the command with, as its last argument, a file that holds the request's input meanwhile.
dc_modules_run_on_input() {
  _input=$(mktemp "$1/input.XXXXXXXX") && cat >"$_input" || return
  shift
  "$@" "$_input"
  _status=$?
  rm -f "$_input"
  return $_status
}

# NAME...: prints the first that starts. A version manager's shim is on PATH even for versions that are not active.
dc_find_python() {
  for _name; do
    if _python=$(command -v "$_name") && "$_python" -S -c '' 2>/dev/null; then
      printf '%s\n' "$_python"
      return
    fi
  done
}
