# shellcheck shell=sh

# STAGE [ARCHIVE]: enters STAGE/tree, to unpack ../archive there. That is ARCHIVE, or else the request's input.
# The stage, a new private folder, goes when the request ends.
dc_enter_stage() {
  _staged=$1
  trap 'dc_remove_scratch "$_staged"' EXIT
  dc_exit_on_signal
  dc_keep_setgid "$1" || :
  if [ $# = 2 ]; then ln -s "$2" "$1/archive"; else cat >"$1/archive"; fi && mkdir "$1/tree" && cd "$1/tree" || return
  od -An -tx1 -N2 ../archive >../magic
}

# DEST: has what is unpacked here inherit the group and the default ACL that it would inherit there.
dc_stand_in_for() {
  if [ -g "$1/" ] && chgrp "$(stat -c %g "$1/")" . 2>/dev/null; then chmod g+s .; fi
  ! dc_has_acl "$1/" || getfacl -dcnp "$1/" 2>/dev/null | setfacl -d --set-file=- . 2>/dev/null || :
}

# NAME PATH. Only who may write to a directory may give it another parent.
dc_move_member() {
  if [ -L "$1" ] || [ ! -d "$1" ] || [ -w "$1" ]; then dc_rename "$1" "$2"; else
    chmod u+w "$1" && dc_rename "$1" "$2" && chmod u-w "$2"
  fi
}

# NAME...: lets members be taken out of these directories, which stay behind.
dc_open_staged() {
  for _name; do
    if [ ! -w "$_name" ] || [ ! -x "$_name" ]; then chmod u+wx "$_name" || return; fi
  done
}

# BYTES: whether the archive starts with these two, in hexadecimal.
dc_archive_starts_with() {
  read -r _magic <../magic
  [ "$_magic" = "$1" ]
}

dc_unzip() {
  command -v unzip >/dev/null || { echo "Unable to find required 'unzip' on the host" >&2; return 127; }
  unzip -q -o "$@" </dev/null >&2
}

# Leaves the names of a zip file's members in ../names. BusyBox cannot tell them.
dc_name_members() {
  unzip -Z1 "$@" >../names 2>/dev/null || : >../names
}

# Prints the members of a zip file that have setuid, setgid or the sticky bit.
dc_find_special_bits() {
  ! dc_archive_starts_with '50 4b' || unzip -Z ../archive 2>/dev/null | grep '^[-d][-rwx]*[sStT]'
}

# Leaves the names of what it took in ../names. Only GNU's tar finds out the compression by itself.
dc_untar() {
  if tar --quoting-style=c --version >/dev/null 2>&1; then
    set -- --show-transformed-names --quoting-style=c "$@"
  elif dc_archive_starts_with '1f 8b'; then
    set -- -z "$@"
  elif dc_archive_starts_with '42 5a'; then
    set -- -j "$@"
  elif dc_archive_starts_with 'fd 37'; then
    set -- -J "$@"
  elif dc_archive_starts_with '28 b5'; then
    set -- --zstd "$@"
  fi
  tar -xv "$@" </dev/null >../names
}

# DEST TAR_WORD...: has GNU's tar compare the archive with what is in DEST, and list it meanwhile. It writes nothing, and
# stops at the first member whose content or time is not there. The last line has tar's status, if it came to the end.
dc_compare_archive() {
  [ -z "$TAR_OPTIONS" ] && ! dc_archive_starts_with '50 4b' || return 0
  _dest=$1
  shift
  # Inflating is most of the work, and zlib, which zstd has, takes half the time of gzip.
  if dc_archive_starts_with '1f 8b'; then
    case $(zstd -vV 2>/dev/null) in *gzip*) set -- --use-compress-program=zstd "$@" ;; esac
  fi
  {
    tar -dvv --utc --full-time --quoting-style=c --show-transformed-names -C "$_dest" "$@" </dev/null 2>&1
    echo "status $?"
  } | sed -E -e '/^[-dlh][-rwxsStT]{9} /b' -e '/": (Mode|Uid|Gid) differs$/b' -e '/^tar: "": Warning: /b' -e q
}

# Has ../names include the members that are stripped of their whole names, which only a listing by GNU's tar shows.
dc_name_stripped() {
  tar -t --show-transformed-names --quoting-style=c "$@" </dev/null >../listed 2>/dev/null || return 0
  mv ../listed ../names
}

# END: prints the archive's first bytes and the names of what was taken.
dc_describe_archive() {
  cat ../magic && printf %s "$1" && cat ../names && printf %s "$1"
}
