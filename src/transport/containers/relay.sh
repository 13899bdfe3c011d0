# shellcheck shell=sh
# A TCP connection made from inside a container, on standard input and output. A first line tells how it went.

# The socket is on 5, the controller on 3 and 4. Either side ends both.
# BusyBox's cat would splice, which keeps the pipe locked, with the first line in it, while the socket is silent.
dc_relay_copy() {
  echo connected >&4
  dd bs=65536 <&3 >&5 &
  up=$!
  dd bs=65536 <&5 >&4 &
  down=$!
  while kill -0 "$up" && kill -0 "$down"; do sleep 0.1 || sleep 1; done
  kill "$up" "$down"
  wait
  return 0
}

# THIS_FILE ADDRESS PORT
# shellcheck disable=SC2016 # The inner shells expand them.
dc_relay() {
  exec 3<&0 4>&1
  if command -v bash >/dev/null; then
    exec bash -c "$1"'
      exec 5<>"/dev/tcp/$1/$2" && dc_relay_copy' bash "$2" "$3"
  elif busybox nc --help 2>&1 | grep -q -e '-e PROG'; then
    exec busybox nc "$2" "$3" -e /bin/sh -c "$1
      exec 5<&0; dc_relay_copy"
  fi
  echo unable
}
