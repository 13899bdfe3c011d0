# shellcheck shell=sh

# STATUS COMMAND...: has policy-rc.d answer STATUS while the command runs. A policy left aside by a killed run is kept.
dc_apt_with_policy() {
  _policy=/usr/sbin/policy-rc.d
  _aside=$_policy.deployctl
  if ! grep -qsx '# temporary' $_policy && { [ -e $_policy ] || [ -L $_policy ]; }; then mv $_policy $_aside || return; fi
  trap 'rm -f $_policy; if [ -e $_aside ] || [ -L $_aside ]; then mv $_aside $_policy; fi' EXIT
  trap 'exit 1' HUP INT TERM
  printf '#!/bin/sh\n# temporary\nexit %d\n' "$1" >$_policy && chmod 755 $_policy || return
  shift
  "$@"
}

# Prints when the package lists were last updated: in seconds, and as exactly as the host tells it.
dc_apt_lists_stamp() {
  stat -c '%Y %y' /var/lib/apt/periodic/update-success-stamp || stat -c '%Y %y' /var/lib/apt/lists
}

# Whether a process holds the lock on the package lists. /proc/locks names files by device and inode.
dc_apt_lists_locked() {
  _inode=$(stat -c %i /var/lib/apt/lists/lock) && grep -qE " [0-9a-f]+:[0-9a-f]+:$_inode " /proc/locks
}

# NAME VERSION
dc_apt_has_at_least() {
  # shellcheck disable=SC2016
  dpkg --compare-versions "$(dpkg-query -W -f '${Version}' "$1")" ge "$2"
}

# NAME VERSION
dc_apt_offers_at_least() {
  dpkg --compare-versions "$(apt-cache policy "$1" | sed -n 's/^  Candidate: \([0-9]\)/\1/p')" ge "$2"
}

dc_apt_codename() {
  # shellcheck disable=SC1091
  . /etc/os-release
  printf %s "${UBUNTU_CODENAME:-$VERSION_CODENAME}"
}

# 'PROGRAM...' ARGUMENT...: runs the first of the programs that the host has.
dc_exec_first() {
  for _program in $1; do
    ! command -v "$_program" >/dev/null || break
  done
  shift
  exec "$_program" "$@"
}

# PROGRAMS: whether the first of them that the host has is dnf5, under whatever name.
dc_is_dnf5() {
  for _program in $1; do
    ! _program=$(command -v "$_program") || break
  done
  case $(readlink -f "$_program") in *dnf5) ;; *) return 1 ;; esac
}
