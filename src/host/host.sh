# shellcheck shell=sh
# What the code for every kind of request shares.

# Our own code finds its programs whatever PATH the task or the login gives. macOS's own stat will not do.
dc_system_path() {
  PATH=${PATH:+$PATH:}/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin
  if [ -d /System/Library ]; then
    PATH=/opt/homebrew/opt/coreutils/libexec/gnubin:/usr/local/opt/coreutils/libexec/gnubin:$PATH
  fi
  export PATH
}

# NAME OTHERWISE: prints an environment variable. The shell's own variables, such as bash's HOSTNAME, do not count.
dc_variable() {
  case $(export -p) in
    *"export $1="* | *"declare -x $1="*) eval "printf %s \"\$$1\"" ;;
    *) printf %s "$2" ;;
  esac
}

# Has the EXIT trap run when the request is stopped, too.
dc_exit_on_signal() {
  trap 'exit 1' HUP INT TERM PIPE
}

# PATH...: one line for each, as stat-format.ts reads it. It replaces the shell, so it is called last or inside $( ).
dc_stat() {
  dc_choose_stat_format
  exec stat -c "$_format" "$@"
}

dc_stat_format() {
  dc_choose_stat_format
  printf %s "$_format"
}

# What GNU coreutils, uutils and BusyBox share. %C is an error where SELinux is off.
dc_choose_stat_format() {
  _format='%f|%u|%g|%s|%i|%d|%h|%b|%o|%t|%T|%X|%x|%Y|%y|%Z|%z|%U|%G|'
  [ ! -e /sys/fs/selinux/enforce ] || _format=$_format%C
}

# [PARENT]: prints the path of a new private folder. /tmp comes last, since it is often kept in memory.
dc_scratch_folder() {
  for _parent in "$@" "${TMPDIR:-/var/tmp}"; do
    case $_parent in /*) ;; *) _parent=$PWD/$_parent ;; esac
    mktemp -d "$_parent/.deployctl.XXXXXX" 2>/dev/null && return
  done
  mktemp -d
}

# -a|-al FROM TO, which are absolute. uutils leaves links and some folders with the copier's owner and mode.
dc_copy_exactly() {
  cp "$@" || return
  if [ ! -d "$2" ] || [ "$(dc_folders_and_links "$2")" = "$(dc_folders_and_links "$3")" ]; then return 0; fi
  # As with cp, whoever may not give files away still gets the copy.
  # shellcheck disable=SC2016
  (cd "$2" && find . -depth \( -type d -o -type l \) -exec sh -c 'for name; do
    chown -h "$(stat -c %u:%g "$name")" "$0/$name"
    [ -L "$name" ] || chmod "00$(stat -c %a "$name")" "$0/$name"
  done' "$3" {} +) 2>/dev/null || :
}

dc_folders_and_links() {
  cd "$1" && find . \( -type d -o -type l \) -exec stat -c '%a %u:%g %n' {} + | sort
}

# FOLDER...: also removes what an archive has left without write permission.
dc_remove_scratch() {
  rm -rf -- "$@" 2>/dev/null || { chmod -R u+rwX "$@"; rm -rf -- "$@"; }
}
