# shellcheck shell=sh
# What stat, find and assemble ask about a path beyond an observation. None of it writes.

# PATH: prints those of r, w and x that this user may do.
dc_access() {
  [ ! -r "$1" ] || printf r
  [ ! -w "$1" ] || printf w
  [ ! -x "$1" ] || printf x
}

# PATH: whether a part of it that must be a directory is something else.
dc_is_below_file() {
  _above=$1
  while [ "$_above" != "${_above%/*}" ]; do
    _above=${_above%/*}
    [ ! -e "$_above" ] || { [ ! -d "$_above" ]; return; }
  done
  return 1
}

# PATH COMMAND...: runs the command on the path, if something is there. The host may lack the program.
dc_describe_with() {
  _described=$1
  shift
  [ -e "$_described" ] || [ -L "$_described" ] || return 0
  "$@" -- "$_described" 2>/dev/null || :
}

# PATH ALGORITHM
dc_checksum() {
  [ ! -f "$1" ] || [ ! -r "$1" ] || "$2sum" <"$1"
}

# FOLDER END: prints the name, the content and cat's status for each file.
dc_fragments() {
  if [ ! -d "$1" ] || [ ! -r "$1" ] || [ ! -x "$1" ]; then
    echo 'it is not a directory that can be read' >&2
    return 1
  fi
  for _file in "$1"/* "$1"/.*; do
    [ -f "$_file" ] || continue
    printf %s "${_file##*/}$2"
    cat -- "$_file"
    printf %s "$2$?$2"
  done
}
