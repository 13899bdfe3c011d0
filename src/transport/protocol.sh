# shellcheck shell=sh
# The host's half of protocol.ts, which explains the words of the marks.
# In the kept shell, 3 and 4 are the real stdout and stderr, and its own remarks are dropped.
# Most functions take TOKEN CODE KIND INPUT. By KIND, INPUT is nothing (none), a printf format (inline) or a size (stream).

# TOKEN WORD
dc_shell_mark() {
  printf '\036%s%s;' "$1" "$2"
}

dc_shell_open() {
  exec 3>&1 4>&2 2>/dev/null
}

# CODE
dc_shell_eval() {
  eval "set --; $1"
}

# TOKEN CODE KIND INPUT FD: runs the code in a subshell, with its stderr on FD and none of the kept shell's descriptors.
# shellcheck disable=SC2059 # A here-document would need a temporary file in bash.
dc_shell_feed() {
  case $3 in
    none) (dc_shell_eval "$2") </dev/null 2>&"$5" 3>&- 4>&- 5>&- 9<&- ;;
    inline) printf "$4" | (dc_shell_eval "$2") 2>&"$5" 3>&- 4>&- 5>&- 9<&- ;;
    stream) dc_shell_copy_input "$1" "$4" | {
      (dc_shell_eval "$2") 2>&"$5" 3>&- 4>&- 5>&- 9<&-
      set -- $?
      cat >/dev/null
      exit "$1"
    } ;;
  esac
}

# TOKEN SIZE: holds the script's stdin open until the input is known to be whole, and otherwise ends the script first.
# Nothing follows the input until it is asked for, so a `head` that reads ahead takes nothing that is not its own.
dc_shell_copy_input() {
  trap '' PIPE HUP
  dc_shell_mark "$1" i >&3
  head -c "$2" && dc_shell_mark "$1" c >&3 && dc_shell_confirmed "$1" && return
  dc_process_stop $$ "$(exec /bin/sh -c 'echo $PPID')"
}

# TOKEN
dc_shell_confirmed() {
  read -r dc_shell_line && [ "$dc_shell_line" = "$1" ]
}

# Outlives the signal that stops a script, whose traps would otherwise die of a broken pipe.
dc_shell_relay() {
  trap '' TERM
  LC_ALL=C exec cat
}

# TOKEN CODE KIND INPUT: for code that leaves no process behind.
dc_shell_run_direct() {
  dc_shell_feed "$@" 4
  printf '\036%ss%d;\036%se;' "$1" $? "$1"
  dc_shell_mark "$1" e >&4
}

# TOKEN CODE KIND INPUT: with pipes of its own, whatever the script leaves running cannot write into a later reply.
dc_shell_run_relayed() {
  { { dc_shell_feed "$@" 5; dc_shell_mark "$1" "s$?"; dc_shell_mark "$1" s >&5; } | dc_shell_relay >&3 5>&-; } 5>&1 |
    dc_shell_relay >&4
  [ "$3" != stream ] || dc_shell_confirmed "$1" || exit
  dc_shell_mark "$1" e
  dc_shell_mark "$1" e >&4
}

# LIMIT TOKEN CODE KIND INPUT: a terminal has one stream, so up to LIMIT bytes of stderr follow stdout.
dc_shell_run_on_terminal() {
  set -- "$2" "$4" "$(
    { { shift; dc_shell_feed "$@" 5; dc_shell_mark "$1" "s$?"; } | dc_shell_relay >&3 5>&-; } 5>&1 |
      dc_shell_relay | head -c "$1" | base64
  )"
  [ "$2" != stream ] || dc_shell_confirmed "$1" || exit
  dc_shell_mark "$1" x
  printf %s "$3"
  dc_shell_mark "$1" e
}
