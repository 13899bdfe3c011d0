# shellcheck shell=sh
# A lock is a process, not a file: it needs no disk, every user sees it, and it does not outlive a reboot. Its command
# line holds the claim. It shows itself before it looks for others, so two can never both find the host free. Where
# /proc hides other users' processes, flock on a folder that everyone can open keeps them apart; it may also
# have been taken by this same run, under another name of the host.

# Prints the words of every command line, one a line.
# shellcheck disable=SC2020 # Two characters become the same one.
dc_lock_words() {
  if [ -d /proc/self ]; then cat /proc/[0-9]*/cmdline; else ps -Aww -o args=; fi | tr '\0 ' '\n\n'
}

# MARK CLAIM SHELL FOLDER SECONDS: the lock's own process. It lives while SHELL does and USR1 renews its lease.
dc_lock_hold() {
  mark=$1 own=$1$2 shell=$3 folder=$4 lease=$5 left=$5 taken=
  trap 'left=$lease' USR1
  if [ -n "$folder" ] && [ -r "$folder" ] && command -v flock >/dev/null; then
    exec 9<"$folder"
    flock -n 9 || taken=1
  fi
  others=$(dc_lock_words | grep "^$mark." | grep -v "^$own@")
  [ -z "$others" ] || { echo held "$others"; exit; }
  [ -z "$taken" ] || dc_lock_words | grep "^$own@" | grep -qvxF "$own@$shell" || { echo held; exit; }
  echo "taken $$"
  exec >/dev/null
  while [ $((left -= 1)) -ge 0 ] && kill -0 "$shell" && ! grep -qs '^State:.Z' "/proc/$shell/status"; do
    sleep 1 9<&-
  done
}

# THIS_FILE SCOPE CLAIM SECONDS: prints `taken PID`, or `held` and the other runs' marks and claims.
# An empty SCOPE is the whole machine.
dc_lock_take() {
  PATH=$PATH:/usr/bin:/bin
  cd / || return
  # A machine sees the processes of its containers, whose locks are not its own.
  mark=deployctl-lock:$(readlink /proc/self/ns/pid 2>/dev/null | tr -dc 0-9):$2:
  if [ -z "$2" ]; then folder=/etc; else folder=; fi
  printf '%s\n' "$(sh -c "$1 dc_lock_hold \"\$@\"" "$mark$3@$$" "$mark" "$3" $$ "$folder" "$4" </dev/null 2>/dev/null &)"
}

# SIGNAL PID CLAIM: fails if the process no longer holds the claim.
dc_lock_signal() {
  { [ ! -d /proc/self ] || tr '\0' ' ' <"/proc/$2/cmdline" | grep -qF -e "$3"; } && kill -s "$1" "$2"
}
