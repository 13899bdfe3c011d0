# shellcheck shell=sh

# PATH ESCAPED END: prints the path, where it really is, and those of its ancestors that are missing.
# The mount table is asked first, because touching a network mount whose server is gone would hang.
dc_mount_point() {
  printf %s "$1$3"
  if cut -d' ' -f5 /proc/self/mountinfo | grep -qxF -- "$2"; then
    printf %s "$3$3"
    return
  fi
  readlink -f -- "$1"
  printf %s "$3"
  _missing=$1
  while [ ! -e "${_missing:-/}" ]; do
    printf '%s\000' "$_missing"
    _missing=$(dirname -- "$_missing")
  done
  printf %s "$3"
}

# SOURCE: prints the path that a source such as UUID=... stands for and, on a second line, its device's numbers.
dc_mount_device() {
  _device=$(findfs "$1" || printf %s "$1")
  readlink -f "$_device" || echo
  # shellcheck disable=SC2046,SC2183 # Two words.
  [ ! -b "$_device" ] || printf '%d:%d' $(stat -L -c '0x%t 0x%T' "$_device")
}
