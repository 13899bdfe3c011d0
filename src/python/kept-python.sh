# shellcheck shell=sh
# The shell's half of deployctl_host/keeper.py. PLACE is how the paths of one interpreter's three FIFOs begin.
# A FIFO is first opened both ways, which never waits, so that an interpreter that is gone shows as an end of file.

# PLACE CODE: runs in the kept shell itself, and has CODE start an interpreter unless there is one.
dc_python_keep() {
  dc_python_is_new=
  [ ! -p "$1.calls" ] || return 0
  dc_python_is_new=yes
  (dc_system_path && exec mkfifo -m 600 "$1.calls" "$1.replies" "$1.errors") || return
  # shellcheck disable=SC2094
  { (eval "set --; $2") >/dev/null 4>&- 9<&- & } \
    5<&0 6<>"$1.calls" 4<>"$1.replies" 7>"$1.replies" 4<>"$1.errors" 8>"$1.errors" 4>&-
}

# PLACE PROGRAM OUTDATED UNABLE [CALL]: hands the call, or else the request's input, to the interpreter, and ends as the
# module did. If that has not run, it prints one of the two texts. A short call with a short answer starts no program.
dc_python_call() {
  trap '' PIPE
  # shellcheck disable=SC2094
  if [ -p "$1.calls" ] && exec 8<>"$1.calls" 5>"$1.calls" 8<>"$1.replies" 6<"$1.replies" 8<>"$1.errors" 7<"$1.errors" 8<&-; then
    { command -v "$2" || echo; dc_system_path; if [ $# = 5 ]; then printf %s "$5"; else cat; fi; } >&5 2>/dev/null
    ! read -r _ <&6 || dc_python_answer "$1"
  fi
  dc_python_forget "$1"
  if [ -z "$dc_python_is_new" ]; then printf %s "$3"; else printf %s "$4"; fi >&2
  exit 1
}

# PLACE
dc_python_answer() {
  read -r _status _printed _complained _is_last _short <&6 || {
    echo 'the Python process that had started it was killed' >&2
    _status=1 _printed=0 _complained=0 _is_last=1
  }
  printf %b "${_short#=}"
  # What is left unread would be taken for the next call's answer.
  { [ "$_printed" = 0 ] || head -c "$_printed" <&6; } &&
    { [ "$_complained" = 0 ] || head -c "$_complained" <&7 >&2; } || _is_last=1
  [ "$_is_last" = 0 ] || dc_python_forget "$1"
  exit "$_status"
}

# PLACE
dc_python_forget() {
  dc_system_path
  rm -f "$1.calls" "$1.replies" "$1.errors"
}
