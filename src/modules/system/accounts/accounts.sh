# shellcheck shell=sh

# DATABASE KEY: prints an entry by name or number. A BusyBox host may have no getent, and musl's knows no shadow.
dc_account_entry() {
  getent -- "$1" "$2" || key=$2 awk -F: -v database="$1" \
    '$1 == ENVIRON["key"] || (database != "shadow" && $3 == ENVIRON["key"])' "/etc/$1"
}

# USER [HOME]: whether the home folder exists; by default the one that the account has.
dc_account_has_home() {
  [ -e "${2-$(dc_account_home "$1")}" ]
}

# USER
dc_account_home() {
  _entry=$(dc_account_entry passwd "$1")
  _entry=${_entry%:*}
  printf %s "${_entry##*:}"
}

# NAME: prints the number that login.defs gives the setting.
dc_account_default() {
  sed -n "s/^$1[[:space:]]*\([0-7][0-7]*\).*/\1/p" /etc/login.defs 2>/dev/null || :
}

# USER HOME SKELETON UMASK: makes the home folder of an existing account, as useradd would have.
dc_account_make_home() {
  [ ! -e "$2" ] || return 0
  mkdir -p -- "$2" || return
  [ ! -d "$3" ] || cp -RPp -- "$3/." "$2" || return
  chown -hR -- "$1:$(id -g -- "$1")" "$2" || return
  _mode='' _mask=$4
  [ -n "$_mask" ] || _mode=$(dc_account_default HOME_MODE) _mask=$(dc_account_default UMASK)
  [ -n "$_mode" ] || [ -z "$_mask" ] || _mode=$(printf %o $((0777 & ~0$_mask)))
  [ -z "$_mode" ] || chmod "$_mode" "$2"
}

# USER FILE: finds the home folder and the key file, which may be named from there.
dc_account_locate_key() {
  _home=$(dc_account_home "$1")
  case $2 in /*) _key=$2 ;; *) _key=${_home%/}/$2 ;; esac
}

# USER FILE END: prints the key's path, its public half and its fingerprint, or nothing if there is no key.
dc_account_read_key() {
  dc_account_locate_key "$1" "$2"
  [ -e "$_key" ] || [ -e "$_key.pub" ] || return 0
  printf %s "$_key$3"
  cat "$_key.pub"
  printf %s "$3"
  ssh-keygen -l -f "$_key"
  printf %s "$3"
}

# USER FILE OPTION...
dc_account_make_key() {
  dc_account_locate_key "$1" "$2"
  [ -d "$_home" ] || { echo "User $1 home directory does not exist" >&2; return 1; }
  _owner=$1:$(id -g -- "$1") || return
  shift 2
  [ -d "${_key%/*}" ] || { mkdir -m 700 "${_key%/*}" && chown -- "$_owner" "${_key%/*}"; } || return
  rm -f "$_key" "$_key.pub" &&
    ssh-keygen -q -N '' -C "ansible-generated on $(uname -n)" -f "$_key" "$@" &&
    chown -h -- "$_owner" "$_key" "$_key.pub"
}
