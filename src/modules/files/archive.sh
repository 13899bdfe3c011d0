# shellcheck shell=sh

# STAGE [ARCHIVE]: enters STAGE/tree, to unpack ../archive there. That is ARCHIVE, or else the request's input.
# The stage, a new private folder, goes when the request ends.
dc_enter_stage() {
  _staged=$1
  trap 'dc_remove_scratch "$_staged"' EXIT
  dc_exit_on_signal
  if [ $# = 2 ]; then ln -s "$2" "$1/archive"; else cat >"$1/archive"; fi && mkdir "$1/tree" && cd "$1/tree" || return
  od -An -tx1 -N2 ../archive >../magic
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

# Leaves the names of what it took in ../names. Only GNU's tar finds out the compression by itself.
dc_untar() {
  if tar --quoting-style=literal --version >/dev/null 2>&1; then
    set -- --show-transformed-names --quoting-style=literal "$@"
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

# Prints a line if a member is stripped of its whole name, which only a listing by GNU's tar shows.
dc_find_nameless() {
  tar -t --show-transformed-names "$@" </dev/null 2>/dev/null | sed -n 's|^/*$|nameless|p'
}

# END: prints the archive's first bytes and the names of what was taken.
dc_describe_archive() {
  cat ../magic && printf %s "$1" && cat ../names && printf %s "$1"
}
