# shellcheck shell=sh
# Starting users' commands and scripts.

# ERRNO MESSAGE: reports a command that never started, so that outcome.ts does not take this for its own failure.
dc_not_started() {
  printf 'deployctl: cannot start (%s): %s\n' "$1" "$2" >&2
  exit 126
}

# FOLDER WRITTEN
dc_enter() {
  CDPATH='' cd -- "$1" 2>/dev/null || dc_not_started 2 "Unable to change directory before execution: cannot enter $2."
}

dc_is_on_path() {
  _rest=$PATH:
  while [ -n "$_rest" ]; do
    [ ! -f "${_rest%%:*}/$1" ] || return 0
    _rest=${_rest#*:}
  done
  [ -f "$1" ]
}

# PROGRAM ARGUMENT...: runs a program from PATH, never one of the shell's own commands.
dc_exec() {
  case $1 in
    */*) [ -e "$1" ] ;;
    *) dc_is_on_path "$1" ;;
  esac || dc_not_started 2 "Error executing command: there is no program '$1'."
  case $1 in */*)
    if [ ! -x "$1" ] || [ -d "$1" ]; then dc_not_started 13 "Error executing command: '$1' is not executable."; fi
    ;;
  esac
  exec "$@"
}

# CODE
dc_exec_login_shell() {
  exec "${SHELL:-/bin/sh}" -c "$1"
}

# PATH...: whether any is there. The caller's shell has expanded the wildcards.
dc_any_exists() {
  for _candidate; do
    if [ -e "$_candidate" ] || [ -L "$_candidate" ]; then return 0; fi
  done
  return 1
}

# NAME LINE [FOLDER WRITTEN]: stores the input as a script, and has sh run LINE with the script's path in $0.
dc_run_script() {
  # The home folder comes first because /tmp is often mounted noexec.
  _folder=$({ [ -O "$HOME" ] && mktemp -d "$HOME/.deployctl.XXXXXX" 2>/dev/null; } || mktemp -d) || return
  trap 'rm -rf "$_folder"' EXIT
  trap 'exit 1' HUP INT TERM PIPE
  cat >"$_folder/$1" && chmod u+x "$_folder/$1" || return
  [ $# = 2 ] || dc_enter "$3" "$4"
  /bin/sh -c "$2" "$_folder/$1" </dev/null
}
