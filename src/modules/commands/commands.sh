# shellcheck shell=sh
# Starting users' commands and scripts.

# ERRNO MESSAGE: reports a command that never started, so that outcome.ts does not take this for its own failure.
dc_not_started() {
  printf 'deployctl: cannot start (%s): %s\n' "$1" "$2" >&2
  exit 126
}

# FOLDER WRITTEN
dc_enter() {
  CDPATH='' cd -P -- "$1" 2>/dev/null || dc_not_started '' "Unable to change directory before execution: cannot enter $2."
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
  dc_choose_locale
  # A status cannot tell SIGKILL from `exit 137`, but of a signal the shell that waited has something to say.
  { { (exec "$@" >&6 2>&7 6>&- 7>&-); echo "$?"; } 2>&1 | dc_pass_status; } 6>&1 7>&2
  exit
}

# Reads what the shell said of a command, and then its status. In $( ) bash would say nothing.
dc_pass_status() {
  _status='' _said=''
  while read -r _line; do _said=$_status _status=$_line; done
  [ -z "$_said" ] || [ "$_status" -le 128 ] || printf 'deployctl: ended by a signal\n' >&2
  return "${_status:-1}"
}

dc_has_c_utf8() {
  for _sign in /usr/lib/locale/C.utf8 /usr/lib/locale/C.UTF-8 /lib/ld-musl-*; do
    [ ! -e "$_sign" ] || return 0
  done
  return 1
}

# Ansible's commands inherit what Python makes of the locale: UTF-8 in place of none, and of one that the host lacks.
dc_choose_locale() {
  _characters=${LC_CTYPE:-${LANG:-C}}
  case ${LC_ALL:-$_characters} in
    C | POSIX) [ -n "$LC_ALL" ] || ! dc_has_c_utf8 || export LC_CTYPE=C.UTF-8 ;;
    C.*) ;;
    *)
      case $(locale 2>&1) in *'Cannot set LC_'*) ;; *) return ;; esac
      dc_has_c_utf8 || { export LANG=C LC_ALL=C LC_MESSAGES=C; return; }
      [ -n "$LC_ALL" ] || export LC_CTYPE=C.UTF-8
      export LANG=C.utf8 LC_ALL=C.utf8 LC_MESSAGES=C.utf8
      ;;
  esac
}

# CODE. As under sshd, $0 is the shell's bare name.
dc_exec_login_shell() {
  _shell=${SHELL:-/bin/sh}
  exec "$_shell" -c "$1" "${_shell##*/}"
}

# PATH
dc_exists() {
  [ -e "$1" ] || [ -L "$1" ]
}

# NAME LINE [FOLDER]: stores the input as a script, and has sh run LINE with the script's path in $0.
dc_run_script() {
  # The home folder comes first because /tmp is often mounted noexec.
  _folder=$({ [ -O "$HOME" ] && mktemp -d "$HOME/.deployctl.XXXXXX" 2>/dev/null; } || mktemp -d) || return
  trap 'rm -rf "$_folder"' EXIT
  trap 'exit 1' HUP INT TERM PIPE
  cat >"$_folder/$1" && chmod u+x "$_folder/$1" || return
  [ $# = 2 ] || CDPATH='' cd -- "$3" || return
  /bin/sh -c "$2" "$_folder/$1" </dev/null
}
