# shellcheck shell=sh
# shellcheck disable=SC2154 # dc_undo_locate sets _keeping.
# The steps of a rollback. Each leaves the undo copy as it is, so that one that is cut short can be run again.

# RUN NAME: makes the private folder for what is kept under NAME, and prints that of the run.
dc_open_keeping() {
  dc_undo_locate
  _to=$_keeping/$1/$2
  (umask 077 && mkdir -p "${_to%/*}") && printf %s "$_keeping/$1"
}

# RUN NAME, with the text as input.
dc_keep_text() {
  dc_open_keeping "$1" "$2" && (umask 077 && cat >"$_to")
}

# RUN NAME PATH link|copy. A file with other names may yet be changed through them, so it is copied.
dc_keep_path() {
  [ -L "$3" ] || [ -e "$3" ] || return 0
  dc_open_keeping "$1" "$2" || return
  if [ "$4" = link ] && [ ! -L "$3" ] && [ "$(stat -c %h "$3")" = 1 ] && ln "$3" "$_to" 2>/dev/null; then return; fi
  dc_remove_at_exit "$_to"
  dc_copy_exactly -a "$3" "$_to" && { [ ! -f "$_to" ] || [ -L "$_to" ] || sync "$_to"; } && trap - EXIT
}

# COPY TEMPORARY PATH UID:GID MODE [INODE TWIN]. Where it can, it puts the very file back, which has all its attributes.
dc_restore_file() {
  dc_remove_at_exit "$2"
  rm -f "$2"
  { [ -n "$6" ] && { dc_link_if_alike "$7" "$1" "$2" || dc_link_to_sibling "$6" "$1" "$2"; }; } 2>/dev/null ||
    ln "$1" "$2" 2>/dev/null || { cp -a "$1" "$2" && sync "$2"; } || return
  dc_restore_permissions "$2" "$4" "$5" && dc_move_into_place "$2" "$3"
}

# PATH UID:GID MODE. Even a chown that changes nothing clears capabilities.
dc_restore_permissions() {
  [ "$(stat -c %u:%g "$1")" = "$2" ] || chown "$2" "$1" || return
  [ "$(stat -c %a "$1")" = "$3" ] || chmod "$3" "$1"
}

# INODE COPY LINK: looks ever farther from LINK for another name of the old file, and links to that.
dc_link_to_sibling() {
  dc_undo_locate
  _around=${3%/*}
  _device=$(stat -c %d "$_around/")
  until
    _sibling=$(find "$_around/" -xdev -path "$_keeping" -prune -o -type f -inum "$1" -print | head -n 1)
    [ -n "$_sibling" ]
  do
    [ -n "$_around" ] && _around=${_around%/*} && [ "$(stat -c %d "$_around/")" = "$_device" ] || return
  done
  dc_link_if_alike "$_sibling" "$2" "$3"
}

# FILE COPY LINK
dc_link_if_alike() {
  [ -f "$1" ] && [ "$(stat -c %u:%g:%a "$1")" = "$(stat -c %u:%g:%a "$2")" ] &&
    [ "$(sha1sum <"$1")" = "$(sha1sum <"$2")" ] && ln "$1" "$3"
}

# COPY TEMPORARY PATH: puts a directory in the place of a file, a link or nothing.
dc_restore_directory() {
  dc_remove_at_exit "$2"
  dc_remove_scratch "$2"
  dc_link_tree "$1" "$2" 2>/dev/null || { dc_remove_scratch "$2" && dc_copy_exactly -a "$1" "$2"; } || return
  rm -f "$3" && mv -T "$2" "$3"
}

# SAVED PATH. cp may not open a program that is running, and setcap need not.
dc_restore_capabilities() {
  [ -f "$1" ] || return 0
  cp --attributes-only --preserve=xattr "$1" "$2" 2>/dev/null && return
  _capabilities=$(getcap "$1" 2>/dev/null)
  [ -z "$_capabilities" ] || setcap "${_capabilities#"$1 "}" "$2"
}
