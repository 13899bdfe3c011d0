# shellcheck shell=sh
# What stat, find and assemble ask about a path beyond an observation. None of it writes.

# PATH WANTED: prints what stat tells beyond an observation. First `below-file`, or those of r, w and x that this user
# may do; then a line for each of mime and flags that WANTED names. The host may lack their programs.
dc_describe() {
  if [ ! -e "$1" ] && [ ! -L "$1" ]; then
    ! dc_is_below_file "$1" || printf below-file
    return 0
  fi
  [ ! -r "$1" ] || printf r
  [ ! -w "$1" ] || printf w
  [ ! -x "$1" ] || printf x
  case $2 in *mime*) printf '\nmime ' && file -b --mime-type --mime-encoding -- "$1" ;; esac 2>/dev/null
  case $2 in *flags*) printf '\nflags ' && exec lsattr -vd -- "$1" ;; esac 2>/dev/null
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
