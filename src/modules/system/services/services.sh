# shellcheck shell=sh

# ARGUMENT... A session that sudo made does not say where the user's own manager listens.
dc_user_systemctl() {
  XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-/run/user/$(id -u)} exec systemctl --user "$@"
}

# list-units|list-unit-files
dc_systemd_services() {
  [ ! -d /run/systemd/system ] || systemctl "$1" --no-pager --no-legend --plain --type service --all
}

# END: prints the unit files and then the aliases among them, such as sshd.service on Debian, each with its unit's state.
dc_systemd_unit_files() {
  _files=$(dc_systemd_services list-unit-files)
  printf '%s\n%s' "$_files" "$1"
  printf '%s\n' "$_files" | while read -r _name _state _; do
    case $_state:$_name in
      *@.service) ;;
      alias:*) echo "$_name $(systemctl is-active -- "$_name")" ;;
    esac
  done
}

dc_sysv_services() {
  command -v rc-status >/dev/null || command -v chkconfig >/dev/null || service --status-all 2>&1 </dev/null
}
