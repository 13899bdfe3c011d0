#!/bin/sh
# On a control plane: prints, as YAML, the settings that are kept in the API. read-cluster-settings.sh PORT [NODE_TO_AWAIT...]
set -eu
own=https://127.0.0.1:$1
shift

# The control plane's own API server answers even while nothing holds the virtual address.
get() {
  kubectl --request-timeout=10s --namespace kube-system --server "$own" --tls-server-name kubernetes get "$@" 2>/dev/null ||
    kubectl --request-timeout=10s --namespace kube-system get "$@"
}

# kubeadm join can return before its Node is registered.
if [ $# -gt 0 ]; then
  for _ in $(seq 60); do
    ! get nodes "$@" >/dev/null 2>&1 || break
    sleep 2
  done
fi

echo 'config_maps:'
get configmaps cluster-bootstrap kubeadm-config kubelet-config kube-proxy --ignore-not-found \
  --output 'jsonpath={range .items[*]}  {.metadata.name}: {.data}{"\n"}{end}'
echo 'nodes:'
get nodes --output 'jsonpath={range .items[*]}  "{.metadata.name}":
    address: "{.status.addresses[?(@.type=="InternalIP")].address}"
    ready: "{.status.conditions[?(@.type=="Ready")].status}"
    labels: {.metadata.labels}
    taints: {.spec.taints}
    managed: {.metadata.annotations.cluster-bootstrap/managed}
{end}'
echo 'proxies:'
get pods --selector k8s-app=kube-proxy --output 'jsonpath={range .items[*]}  - node: "{.spec.nodeName}"
    config: "{.metadata.labels.cluster-bootstrap/config}"
{end}'
