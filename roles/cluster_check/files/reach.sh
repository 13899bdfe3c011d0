#!/bin/sh
# From the network of this node's pod, reaches each NODE=ADDRESS, then the Service, then DNS.
# The exit status names the step that failed: 10, 11 or 12.
# shellcheck disable=SC2317,SC2329 # `patiently` calls the functions.
set -u
pod=$1 patience=$2 port=$3 service=$4 service_address=$5
shift 5

# kubectl is the one HTTP client that every node has. An empty environment keeps it from proxies and credentials.
fetch() {
  case $1 in *:*) host="[$1]" ;; *) host=$1 ;; esac
  nsenter --target "$pod" --net env -i "$(command -v kubectl)" --kubeconfig=/dev/null --server="http://$host:$port" \
    --request-timeout=4s get --raw=/ >/dev/null 2>&1
}

# The host's resolver library, with an /etc of its own that holds only the pod's resolv.conf.
resolves() {
  # shellcheck disable=SC2016
  nsenter --target "$pod" --net unshare --mount sh -ec '
    mount -n -t tmpfs none /etc
    cat "/proc/$1/root/etc/resolv.conf" >/etc/resolv.conf
    RES_OPTIONS="timeout:2 attempts:1" getent -s dns ahosts "$2"' sh "$pod" "$service" | grep -qwF "$service_address"
}

patiently() {
  until "$@"; do
    [ "$(date +%s)" -lt "$deadline" ] || return 1
    sleep 1
  done
}

deadline=$(($(date +%s) + patience))
unreached=$(
  for peer; do patiently fetch "${peer#*=}" || echo "unreached ${peer%%=*}" & done
  wait
)
if [ -n "$unreached" ]; then
  echo "$unreached" | sort
  failed=10
elif ! patiently fetch "$service_address"; then
  failed=11
elif ! patiently resolves; then
  failed=12
else
  exit 0
fi

[ -e "/proc/$pod" ] && exit $failed
echo "The check's pod was deleted while it was in use. Check again, with --tags cluster_check." >&2
exit 1
