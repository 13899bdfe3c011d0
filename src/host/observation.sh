# shellcheck shell=sh

# END (WANTED PATH BELOW)...: describes the paths with one stat and at most one sha1sum, for observation.ts to read.
# WANTED has the words follow, content, sha1 and flags. END closes each section of the output.
dc_observe() {
  _end=$1 _count=0 _present='' _summed=''
  shift
  umask
  printf %s "$_end$PWD$_end"
  while [ $# -gt 0 ]; do
    _wanted=$1 _path=$2
    [ -z "$3" ] || _path=${_path%/}$3
    shift 3
    case $_wanted in *follow*) dc_observe_follow ;; esac
    printf %s "$_path$_end"
    case $_path in /* | '') ;; *) _path=$PWD/$_path ;; esac
    if [ -L "$_path" ] || [ -e "$_path" ]; then dc_observe_present; else dc_observe_missing; fi
  done
  if [ -n "$_summed" ]; then
    command -v sha1sum >/dev/null || { echo 'sha1sum: not found' >&2; exit 127; }
    eval "sha1sum $_summed 2>/dev/null"
  fi
  printf %s "$_end"
  [ -z "$_present" ] || (eval "dc_stat $_present")
  printf %s "$_end"
  printf %s "$_end" >&2
}

# Replaces a link by where it leads, also when nothing is there.
dc_observe_follow() {
  [ -L "$_path" ] || return 0
  if _to=$(readlink -f -- "$_path" && echo .); then
    _path=${_to%??}
  elif _to=$(readlink -- "$_path" && echo .); then
    case $_to in
      /*) _path=${_to%??} ;;
      *) case $_path in */*) _path=${_path%/*}/${_to%??} ;; *) _path=${_to%??} ;; esac ;;
    esac
  fi
}

dc_observe_present() {
  # The shell has no arrays, so each path gets a variable and the lists hold references to them.
  _count=$((_count + 1)) _state=present
  eval "_path$_count=\$_path"
  _present="$_present \"\$_path$_count\""
  if [ -L "$_path" ]; then
    readlink -- "$_path"
  elif [ -f "$_path" ]; then
    case $_wanted in
      *content*) cat -- "$_path" 2>&1 || _state=unreadable ;;
      *sha1*) [ ! -r "$_path" ] || _state=summed _summed="$_summed \"\$_path$_count\"" ;;
    esac
  fi
  printf %s "$_end$_state$_end"
  case $_wanted in *flags*)
    lsattr -d "$_path" 2>/dev/null
    printf %s "$_end"
    ;;
  esac
}

dc_observe_missing() {
  dc_is_absent "$_path"
  case $? in 0) _state=absent ;; 1) _state=forbidden ;; *) _state=unknown ;; esac
  # What stat says is only shown to the user.
  [ $_state = absent ] || (dc_stat "$_path") 2>&1
  printf %s "$_end$_state$_end"
}

# PATH, which is absolute and fails `test -e`: 0 if nothing is there, 1 if we may not look, and 2 if it cannot be told,
# as with a loop of links or a mount whose server is gone.
dc_is_absent() {
  _at=$1 _links=0
  while [ -n "$_at" ]; do
    _parent=${_at%/*}
    if [ -L "$_at" ]; then
      _links=$((_links + 1))
      [ $_links -le 40 ] && _to=$(readlink -- "$_at" && echo .) || return 2
      case $_to in /*) _at=${_to%??} ;; *) _at=$_parent/${_to%??} ;; esac
    elif [ -e "${_parent:-/}" ]; then
      [ -d "$_parent/" ] || return 0
      [ -e "$_parent/." ] || return 1
      # An entry that cannot be examined is still listed.
      for _entry in "$_at"*; do
        [ "${_entry##*/}" != "${_at##*/}" ] || return 2
      done
      return 0
    else
      _at=$_parent
    fi
  done
}
