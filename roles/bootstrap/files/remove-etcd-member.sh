#!/bin/sh
# On a control plane that stays: removes another host's etcd member, and prints "removed" if there was one.
set -eu
server=$1 own_node=$2 leaving_node=$3 leaving_address=$4
pki=/etc/kubernetes/pki/etcd

etcdctl() {
  kubectl --server="$server" --namespace kube-system exec "etcd-$own_node" -- \
    etcdctl --cacert $pki/ca.crt --cert $pki/healthcheck-client.crt --key $pki/healthcheck-client.key \
    --endpoints https://127.0.0.1:2379 "$@"
}

# A member that never started has no name yet, only its peer URL.
members=$(etcdctl member list)
for id in $(echo "$members" | awk -F ', ' -v name="$leaving_node" -v url="https://$leaving_address:2380" '$3 == name || $4 == url { print $1 }'); do
  etcdctl member remove "$id" >/dev/null
  echo removed
done
