#!/bin/sh
# Starts a web server in the network of this node's pod, and prints the id of one of the pod's processes.
set -u
uid=$1 port=$2

fail() {
  echo "$1" >&2
  exit 1
}

for program in kubectl nsenter unshare setsid getent ss systemd-socket-activate; do
  command -v $program >/dev/null || fail "The cluster check needs $program on each node. Install it, or set cluster_check_enabled to false."
done

# The systemd cgroup driver writes the dashes of a pod's UID as underscores.
pattern=pod$(echo "$uid" | sed 's/-/[-_]/g')
find_pod() {
  grep -ls "$pattern" /proc/[0-9]*/cgroup | cut -d / -f 3 | while read -r process; do
    network=$(readlink "/proc/$process/ns/net") || continue
    if [ "$network" != "$(readlink /proc/self/ns/net)" ] && [ -e "/proc/$process/root/etc/resolv.conf" ]; then
      echo "$process"
      break
    fi
  done
}
pod=$(find_pod)
[ -n "$pod" ] || fail "The pod of this host's Node does not run on this host. If the Node has another name, set kube_override_hostname."

# The answer fills several packets, so that a wrong MTU shows.
answer='sed -n "/^.\{0,1\}$/q"; printf "HTTP/1.0 200 OK\r\nContent-Length: 8192\r\n\r\n%8192s" ""'
# In the pod's PID namespace, the server ends with the pod, whatever becomes of this run.
trap '' HUP
setsid nsenter --target "$pod" --net --pid --wd=/ --setuid 65534 --setgid 65534 \
  systemd-socket-activate --listen="$port" --accept --inetd /bin/sh -c "$answer" </dev/null >/dev/null 2>&1 &

tries=300
until nsenter --target "$pod" --net ss -Hltn "sport = :$port" | grep -q .; do
  [ $((tries -= 1)) -gt 0 ] || fail "systemd-socket-activate did not listen on port $port in the pod's network."
  sleep 0.1
done
echo "$pod"
