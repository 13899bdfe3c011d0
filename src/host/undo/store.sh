# shellcheck shell=sh
# The undo records of one user on one host. store.ts says what a run's folder holds.

# The format's version is part of the folder's name.
dc_undo_locate() {
  _store=${XDG_STATE_HOME:-$HOME/.local/state}/deployctl/undo-v1
  _keeping=${_store%/*}/kept
}

dc_undo_store() {
  dc_undo_locate
  printf %s "$_store"
}

# RUN NUMBER KEPT_RUNS MAX_COPY_KIB MAX_RUN_KIB SOURCE SOURCE_KIB link|copy MADE RECORD...
# SOURCE, unless it is empty, is kept too; without SOURCE_KIB it is a directory.
dc_undo_record() {
  dc_undo_locate
  _run=$_store/$1 _stem=$_store/$1/$2 _stat=$9 _source=$6
  dc_undo_open "$3" || return
  {
    [ -z "$6" ] || dc_undo_keep "$6" "$7" "$8" "$4" "$5"
    shift 9
    printf '\n%s' "$@" && printf '\t%s\n' "$_stat"
  } >>"$_stem.record" || return
  [ -z "$_source" ] || [ -e "$_stem.copy" ] || echo deployctl:unkept
}

# KEPT_RUNS. A home that belongs to someone else, as under sudo without -H, is not written to.
dc_undo_open() {
  if [ -d "$_run" ] && [ -O "$_run" ]; then return; fi
  [ -n "$XDG_STATE_HOME" ] || [ -O "$HOME" ] || return
  (umask 077 && mkdir -p "$_run") && [ -O "$_store" ] || return
  echo deployctl:opened
  # shellcheck disable=SC2012 # The names are ids of runs.
  ls -t "$_store" | {
    _runs=0
    while read -r _old; do
      _runs=$((_runs + 1))
      [ $_runs -le "$1" ] || { echo "$_old" >>"$_store/.pruned"; rm -rf "${_store:?}/$_old"; }
    done
    :
  }
}

# SOURCE KIB link|copy MAX_COPY_KIB MAX_RUN_KIB
dc_undo_keep() {
  case $_run/ in "$1"/*) return ;; esac
  _kib=${2:-$(du -sk "$1")} _used=0
  _kib=${_kib%%[!0-9]*}
  [ ! -f "$_run/used" ] || read -r _used <"$_run/used"
  _used=$((_used + _kib))
  [ "$_kib" -le "$4" ] && [ $_used -le "$5" ] || return
  case $3:$2 in
    link:) dc_link_tree "$1" "$_stem.copy.part" && mv "$_stem.copy.part" "$_stem.copy" ;;
    link:*) ln "$1" "$_stem.copy" ;;
    *) false ;;
  esac || dc_undo_copy "$1"
  echo $_used >"$_run/used"
}

# FOLDER COPY. uutils chowns each link, which would clear the capabilities of the file itself.
dc_link_tree() {
  case $(cp --version 2>/dev/null) in
    '' | *GNU*) dc_copy_exactly -al "$1" "$2" ;;
    *) dc_copy_exactly -al "$1" "$2" --no-preserve=ownership ;;
  esac
}

dc_undo_copy() {
  rm -rf "$_stem.copy.part"
  { dc_copy_exactly -a "$1" "$_stem.copy.part" && mv "$_stem.copy.part" "$_stem.copy"; } || rm -rf "$_stem.copy.part"
}

# NAME...: takes files out of the copy that was just made of a directory. A link in it may lead to files that are in use.
dc_undo_leave_out() {
  [ -d "$_stem.copy" ] || return 0
  _copy=$(readlink -f "$_stem.copy")
  for _name; do
    case $(readlink -f "$_copy/$_name") in "$_copy/$_name") rm -f "$_copy/$_name" ;; esac
  done
}

# RUN NUMBER...
dc_undo_drop_copies() {
  dc_undo_locate
  _run=$_store/$1
  shift
  for _number; do rm -f "$_run/$_number.copy"; done
}

# RUN NUMBER PATH...: keeps the files' extended attributes, on empty files. Only root can give capabilities back.
dc_undo_keep_attributes() {
  dc_undo_locate
  _saved=$_store/$1/$2.attributes
  [ -O / ] && [ -O "$_store/$1" ] && shift 2 || return 0
  # uutils does not make the parents itself.
  for _program; do [ -d "$_saved${_program%/*}" ] || mkdir -p "$_saved${_program%/*}" || return 0; done
  cp --parents --attributes-only --preserve=xattr "$@" "$_saved" 2>/dev/null || :
}

# RUN END PRUNED: prints the run's folder, the numbers of its undone records, and its records; or nothing if there is no
# folder. It ends with the status PRUNED if the folder had to make room.
dc_undo_read() {
  dc_undo_locate
  if [ -O "$_store" ] && grep -qsxF "$1" "$_store/.pruned"; then return "$3"; fi
  [ -O "$_store/$1" ] && cd "$_store/$1" || return 0
  printf %s "$_store/$1$2"
  [ ! -f undone ] || cat undone || return
  printf %s "$2"
  find . -maxdepth 1 -name '*.record' -exec cat {} + && printf %s "$2"
}
