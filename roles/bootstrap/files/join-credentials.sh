#!/bin/sh
# On a control plane: `issue [with-certificates]` prints what joining hosts need, as JSON; `withdraw` ends its use.
set -eu
description='Joins by the bootstrap role'

issue() {
  token=$(kubeadm token create --ttl 30m --description "$description")
  key=
  if [ "${1:-}" = with-certificates ]; then
    # Without a configuration kubeadm would ask the internet for a version.
    config=$(mktemp)
    trap 'rm -f "$config"' EXIT
    kubectl --namespace kube-system get configmap kubeadm-config --output 'jsonpath={.data.ClusterConfiguration}' >"$config"
    uploaded=$(kubeadm init phase upload-certs --upload-certs --config "$config")
    key=$(echo "$uploaded" | tail -n 1)
  fi
  printf '{"token": "%s", "certificate_key": "%s", "authority": "%s"}\n' \
    "$token" "$key" "$(base64 </etc/kubernetes/pki/ca.crt | tr -d '\n')"
}

# Also withdraws what a killed run left.
withdraw() {
  tokens=$(kubeadm token list)
  echo "$tokens" | grep -F -e "$description" -e kubeadm-certs | cut -d. -f1 | xargs -r kubeadm token delete
  kubectl --namespace kube-system delete secret kubeadm-certs --ignore-not-found
}

"$@"
