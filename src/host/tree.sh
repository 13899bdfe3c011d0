# shellcheck shell=sh

# FOLDER WANTED DEPTH END MARK: describes all that a folder holds, for tree.ts to read. WANTED has the words follow, sha1
# and links; DEPTH may be empty. END closes each section of the output, and MARK each field.
dc_list_tree() {
  _wanted=$2 _depth=$3 _end=$4 _mark=$5 _follow=''
  [ -d "$1" ] || return 0
  case $_wanted in *follow*) _follow=yes ;; esac
  if ! CDPATH='' cd -- "$1"; then
    printf %s "$_end$_end$_end./$_mark$_end"
    return
  fi
  _format=$(dc_stat_format) _spared=$(dc_undo_store)
  _spared=./${_spared#"${PWD%/}"/}
  dc_tree_find -exec stat -c "$_format$_mark%n$_mark" {} +
  _status=$?
  printf %s "$_end"
  case $_wanted in *sha1*) dc_tree_find -type f -exec sha1sum {} + ;; esac
  printf %s "$_end"
  case $_wanted in *links*) dc_tree_links ;; esac
  printf %s "$_end"
  [ $_status = 0 ] || dc_tree_gaps 2>/dev/null
  printf %s "$_end"
}

# Other users' undo copies are spared too, or a recursive change of mode would lay them open.
dc_tree_find() {
  find ${_follow:+-L} . -mindepth 1 ${_depth:+-maxdepth "$_depth"} \( -path "$_spared" -o -path "${_spared%/*}/kept" \
    -o -path '*/deployctl/undo-v1' -o -path '*/state/deployctl/kept' \) -prune -o "$@"
}

dc_tree_links() {
  [ -n "$_follow" ] || set -- -type l
  # shellcheck disable=SC2016
  dc_tree_find "$@" -exec sh -c 'format=$1 mark=$2; shift 2
    for link; do
      [ -L "$link" ] || continue
      printf %s "$link$mark"; readlink "$link"; printf %s "$mark"
      [ ! -e "$link" ] || { readlink -f "$link"; printf %s "$mark"; stat -L -c "$format" "$link"; }
      printf %s "$mark$mark"
    done' sh "$_format" "$_mark" {} +
}

# Names the folders that could not be listed. find also fails at a loop of links, where nothing is missed.
dc_tree_gaps() {
  _gaps=$(
    [ -z "$_depth" ] || _depth=$((_depth - 1))
    # shellcheck disable=SC2016
    dc_tree_find -type d -exec sh -c 'for folder; do
      [ -r "$folder" ] && [ -e "$folder/." ] || printf %s "$folder$0"
    done' "$_mark" {} +
  )
  _follow=''
  [ -n "$_gaps" ] || dc_tree_find -exec stat -c '' {} + >/dev/null || _gaps=./$_mark
  printf %s "$_gaps"
}
