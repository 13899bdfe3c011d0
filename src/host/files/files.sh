# shellcheck shell=sh
# The steps of changes to files, links and directories. Each fails with a message on stderr.

# PATH: has it removed when the request ends, unless dc_move_into_place has moved it by then.
dc_remove_at_exit() {
  _temporary=$1
  trap 'rm -rf "$_temporary"' EXIT
  dc_exit_on_signal
}

# FROM TO. uutils takes a link to a directory for the directory, so there the link has to go first.
dc_rename() {
  if [ -L "$2" ] && [ -d "$2" ]; then
    mv -fT "$1" "$2" 2>/dev/null && return
    [ -e "$1" ] || [ -L "$1" ] && rm -f "$2" || return
  fi
  mv -fT "$1" "$2"
}

# TEMPORARY PATH
dc_move_into_place() {
  dc_rename "$1" "$2" && trap - EXIT
}

# FOLDER [anywhere]: prints the path of a new file that only its owner can read. It replaces the shell.
dc_temporary_file() {
  [ -d "$1" ] || { printf 'the directory %s does not exist\n' "$1" >&2; exit 1; }
  [ -n "$2" ] || exec mktemp "$1/.deployctl.XXXXXX"
  mktemp "$1/.deployctl.XXXXXX" || mktemp
}

# FOLDER...: makes a private folder in each, names them in _stage0 and so on, and has them removed when the request ends.
# What is made there inherits the same group and default ACL as in the FOLDER itself.
dc_open_stages() {
  _count=0 _stages=''
  trap 'eval "rm -rf $_stages"' EXIT
  dc_exit_on_signal
  for _folder; do
    _stages="$_stages \"\$_stage$_count\""
    eval "_stage$_count=\$(mktemp -d \"\$_folder/.deployctl.XXXXXX\") && dc_keep_setgid \"\$_stage$_count\"" || return
    _count=$((_count + 1))
  done
}

# FOLDER: gives back the setgid bit that it had from its parent, and that uutils' mktemp clears.
dc_keep_setgid() {
  [ ! -g "${1%/*}/" ] || [ -g "$1" ] || { chmod g+s "$1" && [ -g "$1" ]; }
}

# FILE...: sets _made0 and so on to what dc_stat says of each.
dc_describe_staged() {
  _described=$(dc_stat "$@") || return
  _count=0 _separators=$IFS IFS='
'
  set -f
  for _line in $_described; do
    eval "_made$_count=\$_line"
    _count=$((_count + 1))
  done
  set +f
  IFS=$_separators
}

# NAME: prints the mode that a new file of this name gets, from the umask or a default ACL.
dc_usual_mode() {
  (set -C && : >"$1") && stat -c %a "$1" && rm "$1"
}

# FILE TEXT. When a write fails, dash does not say why, and cat does.
dc_fill() {
  printf %s "$2" >"$1" 2>/dev/null || printf %s "$2" | cat >"$1"
}

# STAT SIZE, where STAT is a line from dc_stat.
dc_require_size() {
  _size=${1#*|*|*|}
  [ "${_size%%|*}" = "$2" ] || { echo 'the content did not arrive whole' >&2; return 1; }
}

# PATH NEW UID GID. As in Ansible, a user who may not give the file away still gets to replace it.
dc_inherit_owners() {
  if [ -O "$1" ] && [ -G "$1" ] && [ -G "$2" ]; then return; fi
  chown "$3:$4" "$2" 2>/dev/null && return
  echo 'deployctl: owners lost'
  chgrp "$4" "$2" 2>/dev/null || :
}

# PATH NEW CONTEXT: gives NEW the SELinux context that PATH has or, if that is empty, should have.
dc_inherit_context() {
  if [ -n "$3" ]; then
    chcon "$3" "$2" 2>/dev/null || [ "$(stat -c %C "$2")" = "$3" ]
  elif [ -e /sys/fs/selinux/enforce ]; then
    chcon "$(matchpathcon -n "$1")" "$2" 2>/dev/null || :
  fi
}

# PATH NEW, or PATH... STAGE: access control lists and extended attributes, which BusyBox cannot copy.
dc_inherit_extended_attributes() {
  cp --attributes-only --preserve=mode,xattr "$@" 2>/dev/null || :
}

# PATH
dc_has_acl() {
  # shellcheck disable=SC2012
  case $(ls -ld "$1") in ??????????+*) ;; *) return 1 ;; esac
}

# PATH: says what a new file has from its directory that one which was moved there would lack.
dc_tell_inheritance() {
  ! dc_has_acl "$1" || echo 'deployctl: ACL inherited'
  if [ -O / ] || [ -G "$1" ]; then return; fi
  case " $(id -G) " in *" $(stat -c %g "$1") "*) ;; *) echo 'deployctl: group inherited' ;; esac
}

# SOURCE NEW: the extended attributes for a copy, which keeps the list that it has from its directory if the source has none.
dc_copy_extended_attributes() {
  if dc_has_acl "$1"; then
    dc_inherit_extended_attributes "$1" "$2"
  else
    cp --attributes-only --preserve=xattr "$1" "$2" 2>/dev/null || :
  fi
}

# SOURCE NEW. cp does this for no directory without its contents. Of the two lists, NEW keeps the one that SOURCE lacks.
dc_copy_directory_acl() {
  dc_has_acl "$1" && _entries=$(getfacl -cnpE "$1" 2>/dev/null) || return 0
  printf '%s\n' "$_entries" | grep -q '^mask:' || _entries=$(printf '%s\n' "$_entries" | grep '^default:')
  printf '%s\n' "$_entries" | setfacl --set-file=- "$2" 2>/dev/null || :
}

# PATH. Any chown does that, and clears setuid too.
dc_drop_capabilities() {
  chown "$(stat -c %u "$1")" "$1"
}

# PATH BACKUP. As in Ansible, the backup of another user's program grants nothing.
dc_back_up() {
  cp -p "$1" "$2" || return
  dc_inherit_extended_attributes "$1" "$2"
  if [ ! -O "$2" ] || [ ! -G "$2" ]; then dc_drop_capabilities "$2"; fi
  # Not the flags that would make the backup impossible to remove.
  _flags=$(lsattr -d "$1" 2>/dev/null) && _flags=$(printf %s "${_flags%% *}" | tr -dc AcdsSu)
  [ -z "$_flags" ] || chattr "+$_flags" "$2" 2>/dev/null || :
}

# Moves the file that _new names into a private folder, and dc_show_new_file moves it back.
dc_hide_new_file() {
  _shown=$_new _new=$_new.d/new
  trap 'rm -rf "$_shown" "$_shown.d"' EXIT
  mkdir -m 700 "$_shown.d" && mv "$_shown" "$_new"
}

dc_show_new_file() {
  mv "$_new" "$_shown" && rmdir "$_shown.d" && _new=$_shown && dc_remove_at_exit "$_new"
}

# COMMAND...
dc_with_selinux() {
  [ ! -e /sys/fs/selinux/enforce ] || "$@"
}

# PATH SHA1: whether the file has this checksum or, if that is empty, does not exist.
dc_is_unchanged() {
  if [ -n "$2" ]; then [ "$(sha1sum <"$1")" = "$2  -" ]; else [ ! -e "$1" ]; fi
}

# PATH [OPTION...]. Hosts that share a machine may make the same directory at the same moment.
dc_make_directory() {
  _directory=$1
  shift
  mkdir "$@" "$_directory"
  [ -d "$_directory" ]
}

# PATH RAW_MODE MODE: prints what dc_stat says once the directory has the mode. An inherited setgid bit or access control
# list outlasts mkdir's own, and this stat shows whether one did.
dc_stat_with_mode() {
  _described=$(dc_stat "$1") || return
  case $_described in
    "$2|"*) printf %s "$_described" ;;
    *) chmod "$3" "$1" && dc_stat "$1" ;;
  esac
}

# PATH. With a final slash, a link to a directory was observed as that directory, and rm would empty it.
dc_refuse_link() {
  [ ! -L "$1" ] || { echo 'it is a link; leave out the final slash to remove it' >&2; return 1; }
}

# NAME: prints the group's id. BusyBox may have no getent.
dc_group_id() {
  {
    getent -- group "$1" || while read -r _entry; do
      case $_entry in "$1":*) printf '%s\n' "$_entry" ;; esac
    done </etc/group
  } | cut -d: -f3
}
