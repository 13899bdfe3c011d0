# What the anchor keeps on its node: etcd's configuration file, static pod manifest and data.

STOP_SECONDS=60

manifest=/manifests/$CLUSTER_NAME.yaml

is_listening() {
  grep -qsE "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$1") [0:]+ 0A" /proc/net/tcp /proc/net/tcp6
}

# etcd makes the other files even when it fails to start.
has_data() {
  ls /etcd/data/member/wal/*.wal >/dev/null 2>&1
}

# write_file PATH CONTENT, at once and only if it differs. kubelet ignores names that start with a dot.
write_file() {
  [ "$(cat "$1" 2>/dev/null)" != "$2" ] || return 0
  draft=${1%/*}/.${1##*/}.new
  printf '%s\n' "$2" >"$draft" && sync "$draft" && mv "$draft" "$1"
}

# configuration new|existing INITIAL_CLUSTER
configuration() {
  cat <<YAML
$MEMBER_SETTINGS
name: "$NODE_NAME"
listen-client-urls: "$client_url,$(url 127.0.0.1 "$CLIENT_PORT")"
advertise-client-urls: "$client_url"
listen-peer-urls: "$peer_url"
initial-advertise-peer-urls: "$peer_url"
initial-cluster-state: $1
initial-cluster: "$2"
YAML
}

# With this, etcd starts from its data or not at all. Were it to start empty, it would found a second cluster
# or vote as a member that has forgotten its promises.
settled_configuration() {
  configuration existing "$NODE_NAME=$peer_url"
}

# The initial cluster is no part of the revision, so settling restarts nothing. Each fresh start is,
# so that kubelet does not hold the crashes of an earlier member against it.
wanted_manifest() {
  revision=$({ settled_configuration && cat /etcd/state/fresh-start 2>/dev/null; } | sha256sum)
  printf '%s\n' "$POD_MANIFEST" | sed "s/@REVISION@/${revision%% *}/"
}

is_manifest_current() {
  [ "$(cat "$manifest" 2>/dev/null)" = "$(wanted_manifest)" ]
}

stop_etcd() {
  rm -f "$manifest"
  for _ in $(seq $STOP_SECONDS); do
    is_listening "$CLIENT_PORT" || is_listening "$PEER_PORT" || is_listening "$METRICS_PORT" || return 0
    sleep 1
  done
  report "Waiting for ports $CLIENT_PORT, $PEER_PORT and $METRICS_PORT to be free."
  return 1
}

# run_etcd CONFIGURATION. The old process goes first, or its health would let a rolling update move on too early.
run_etcd() {
  write_file /etcd/state/etcd.yml "$1" || return
  is_manifest_current && return
  report 'Starting etcd.'
  stop_etcd && write_file "$manifest" "$(wanted_manifest)"
}

# Only for a node that is not a member: etcd rejects the data of a removed member for good.
clear_node() {
  stop_etcd || return
  if has_data; then
    stale=stale-$(timestamp)
    report "Moving the data of a former member to $stale."
    mv /etcd/data/member "/etcd/data/$stale" || return
  fi
  rm -rf /etcd/data/member && timestamp >/etcd/state/fresh-start
}
