# shellcheck shell=sh

# END (WANTED PATH BELOW)...: describes the paths with one stat and at most one sha1sum, for observation.ts to read.
# WANTED has the words follow, content, sha1, onlyIfSmall and flags. END closes each section of the output.
dc_observe() {
  _end=$1 _count=0 _present='' _summed='' _missing=''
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
  # The last path is surely missing, and shows what this stat says of such a one.
  [ -z "$_present$_missing" ] || (eval "dc_stat $_present $_missing ${_missing:+/${_end#?}}")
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

# PATH. The shell has no arrays, so each path gets a variable, and the lists hold references to them.
dc_observe_keep() {
  _count=$((_count + 1))
  eval "_path$_count=\$1"
  _kept="\"\$_path$_count\""
}

dc_observe_present() {
  dc_observe_keep "$_path"
  _present="$_present $_kept" _state=present
  if [ -L "$_path" ]; then
    readlink -- "$_path"
  elif [ -f "$_path" ]; then
    case $_wanted in
      *content*) cat -- "$_path" 2>&1 || _state=unreadable ;;
      *sha1*) [ ! -r "$_path" ] || dc_observe_is_too_large || _state=summed _summed="$_summed $_kept" ;;
    esac
  fi
  printf %s "$_end$_state$_end"
  case $_wanted in *flags*)
    lsattr -d "$_path" 2>/dev/null
    printf %s "$_end"
    ;;
  esac
}

dc_observe_is_too_large() {
  case $_wanted in *onlyIfSmall*) [ -n "$(find "$_path" -size +8192 2>/dev/null)" ] ;; *) false ;; esac
}

dc_observe_missing() {
  dc_observe_trace
  case $_state in
    missing)
      dc_observe_keep "$_at"
      _missing="$_missing $_kept"
      ;;
    # What stat says is only shown to the user.
    forbidden | unknown) (dc_stat "$_path") 2>&1 ;;
  esac
  printf %s "$_end$_state$_end"
}

# Finds out why the path fails `test -e`: it is absent, below something that is no directory; forbidden; unknown, as in a
# loop of links; or missing, from a directory that can be searched. A mount whose server is gone looks missing too.
dc_observe_trace() {
  _at=$_path _links=0 _state=absent
  while [ -n "$_at" ]; do
    _parent=${_at%/*}
    if [ -L "$_at" ]; then
      _links=$((_links + 1))
      if [ $_links -gt 40 ] || ! _to=$(readlink -- "$_at" && echo .); then _state=unknown && return; fi
      case $_to in /*) _at=${_to%??} ;; *) _at=$_parent/${_to%??} ;; esac
    elif [ -e "${_parent:-/}" ]; then
      if [ -e "$_parent/." ]; then _state=missing; elif [ -d "$_parent/" ]; then _state=forbidden; fi
      return
    else
      _at=$_parent
    fi
  done
}
