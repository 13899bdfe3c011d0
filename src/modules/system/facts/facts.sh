# shellcheck shell=sh
# What the collectors of facts ask. One grep reads every file and one ls every link, because starting processes is what
# gathering costs. PATTERNs are wildcards of our own, which hold no spaces.

# SECONDS: how long dc_facts_bounded waits. The task's own PATH is kept for dc_facts_environment.
dc_facts_begin() {
  _facts_limit=$1 _facts_path=$PATH
  dc_system_path
}

# COMMAND...: runs a program that might hang. uutils cannot send KILL first, and an old BusyBox has no -k.
dc_facts_bounded() {
  if timeout -k 1 9 true 2>/dev/null; then
    timeout -k 1 "$_facts_limit" "$@"
  elif command -v timeout >/dev/null; then
    timeout -s KILL "$_facts_limit" "$@"
  else
    "$@"
  fi
}

# PATTERN...
dc_facts_files() {
  # shellcheck disable=SC2048,SC2086
  [ $# = 0 ] || LC_ALL=C grep -asH '' $*
}

# PATTERN...
dc_facts_links() {
  # shellcheck disable=SC2048,SC2086
  [ $# = 0 ] || LC_ALL=C QUOTING_STYLE=literal TIME_STYLE=locale ls -ldn $*
}

# PATTERN...
dc_facts_paths() {
  # shellcheck disable=SC2048
  for _path in $*; do
    [ ! -e "$_path" ] || printf '%s\n' "$_path"
  done
}

# NAME...
dc_facts_programs() {
  for _name; do
    ! command -v "$_name" >/dev/null || echo "$_name"
  done
}

dc_facts_environment() {
  for _env in /usr/bin/env /bin/env; do
    [ ! -x $_env ] || break
  done
  PATH=$_facts_path $_env -0
}

dc_facts_account() {
  _name=${LOGNAME:-${USER:-$(id -un)}}
  grep "^$_name:" /etc/passwd || dc_facts_bounded getent passwd "$_name"
}

dc_facts_chroot() {
  # shellcheck disable=SC3013 # Every shell of a Linux host has -ef.
  if [ -n "${debian_chroot-}" ] || { [ -e /proc/1/root/. ] && [ ! / -ef /proc/1/root/. ]; }; then echo yes; fi
}

# SECONDS: asks the resolver only about a name that /etc/hosts lacks, and then about the address it gave.
dc_facts_own_name() {
  read -r _name </proc/sys/kernel/hostname || return
  ! grep -qsiE "^[^#]*[[:space:]]$_name([[:space:]]|\$)" /etc/hosts || return 0
  _found=$(timeout "$1" getent ahosts "$_name")
  [ -z "$_found" ] || timeout "$1" getent hosts "${_found%%[[:space:]]*}"
}

# Whatever is not a plain disk may hang, so it is measured apart and within a time limit.
dc_facts_mount_sizes() {
  sed -nE 's/\\/\\0/g; /^([/\\]|[^ ]*:\/)/p' /proc/mounts | {
    _sizes='%S %s %b %a %c %d %n'
    set --
    while read -r _source _path _type _; do
      case $_path in *\\*) _path=$(printf %b "$_path") ;; esac
      case $_source:$_type in
        /dev/*:ext? | /dev/*:xfs | /dev/*:btrfs | /dev/*:vfat | /dev/*:squashfs) set -- "$@" "$_path" ;;
        *) { dc_facts_bounded stat -f -c "$_sizes" "$_path" || [ $? -lt 124 ] || echo timeout; } & ;;
      esac
    done
    [ $# = 0 ] || stat -f -c "$_sizes" "$@"
    wait
  }
}

# IPV4 IPV6: the addresses, the routes to these two, and the local routes. One process answers all, except with BusyBox,
# whose ip has no batch mode.
dc_facts_ip() {
  _said=$(printf '%s\n' 'addr show' "route get $1" "route get $2" 'route show table all type local' | ip -o -force -batch -)
  printf '%s\n' "$_said"
  [ -z "$_said" ] || return 0
  ip -o addr show
  ip -o route get "$1"
  ip -o route get "$2"
  ip -4 route show table local
  ip -6 route show table local
}

# PROGRAM COLUMNS
dc_facts_lvm() {
  command -v "$1" >/dev/null && dc_facts_bounded "$1" --noheadings --nosuffix --units g --separator , -o "$2"
}

# FOLDER: prints the name, the content or output, and the status of each *.fact, each followed by NUL.
dc_facts_local() {
  for _file in "$1"/*.fact; do
    if [ -L "$_file" ] && [ ! -e "$_file" ]; then printf '%s\000\000dangling\000' "$_file"; fi
    [ -f "$_file" ] || continue
    printf '%s\000' "$_file"
    if [ -x "$_file" ]; then dc_facts_bounded "$_file" </dev/null; else cat "$_file"; fi
    printf '\000%s\000' $?
  done
}

# Prints the output, NUL and the status, or nothing on a host without facter. Without Puppet, --puppet may fail.
dc_facts_facter() {
  _tool=/opt/puppetlabs/bin/facter
  ! command -v facter >/dev/null || _tool=facter
  [ $_tool = facter ] || [ -x $_tool ] || return 0
  _said=$(dc_facts_bounded $_tool --puppet --json </dev/null) || case $? in
    124 | 125 | 137 | 143) (exit 124) ;;
    *) _said=$(dc_facts_bounded $_tool --json </dev/null) ;;
  esac
  printf '%s\000%s' "$_said" $?
}

# Likewise.
dc_facts_ohai() {
  command -v ohai >/dev/null || return 0
  dc_facts_bounded ohai </dev/null
  printf '\000%s' $?
}

# NAME...: the path and the version of the first that answers. -V costs next to nothing, as Python does not start up.
dc_facts_python() {
  for _name; do
    if _python=$(command -v "$_name") && _version=$("$_python" -V 2>&1); then
      printf '%s\n' "$_python" "$_version"
      return
    fi
  done
}
