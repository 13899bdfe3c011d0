#!/bin/sh
# Prints, as JSON, what this host has of the cluster: probe.sh CONFIG_DIR DATA_DIR MANIFEST PORT...
set -eu
PATH=$PATH:/usr/local/bin
config=$1 data=$2 manifest=$3
shift 3

holds() {
  if "$@" >/dev/null 2>&1; then echo true; else echo false; fi
}

authorities=''
if [ -e "$config/ca/client.pem" ] && [ -e "$config/ca/peer.pem" ]; then
  authorities=$(sed -n '/BEGIN CERTIFICATE/,/END CERTIFICATE/p' "$config/ca/client.pem" "$config/ca/peer.pem" | cksum)
fi

taken=''
for port; do
  if grep -qsE "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$port") [0:]+ 0A" /proc/net/tcp /proc/net/tcp6; then
    taken=${taken:+$taken, }$port
  fi
done

cat <<JSON
{
  "has_openssl": $(holds command -v openssl),
  "has_data": $(holds ls "$data"/member/wal/*.wal),
  "has_manifest": $(holds test -e "$manifest"),
  "is_anchored": $(holds test -e "$config/state/etcd.yml"),
  "is_marked": $(holds test -e "$config/state/bootstrap"),
  "authorities": "$authorities",
  "taken_ports": [$taken]
}
JSON
