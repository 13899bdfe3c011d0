#!/bin/sh
# On a control plane, with a configuration of kube-proxy on standard input:
#   check NODE      has that node's kube-proxy validate it
#   switch [NODE]   stores it, and replaces that node's pod
# kube-proxy reads its configuration only when it starts. A pod that has an earlier one is labelled with its digest.
set -eu
action=$1 node=${2:-}
label=cluster-bootstrap/config
wanted=$(cat)

api() {
  kubectl --namespace kube-system "$@"
}

digest() {
  printf %s "$1" | sha256sum | cut -c 1-16
}

pods() {
  api get pods --selector k8s-app=kube-proxy --field-selector "spec.nodeName=$node" --output name
}

if [ "$action" = check ]; then
  pod=$(pods | head -n 1)
  # A kube-proxy that is down cannot be asked.
  api exec "$pod" -- kube-proxy --version >/dev/null 2>&1 || exit 0
  printf '%s\n' "$wanted" | api exec --stdin "$pod" -- kube-proxy --config=/dev/stdin --write-config-to=/dev/null
  exit
fi

stored=$(api get configmap kube-proxy --output 'jsonpath={.data.config\.conf}')
if [ "$stored" != "$wanted" ]; then
  api label pods --selector "k8s-app=kube-proxy,!$label" "$label=$(digest "$stored")" >/dev/null
  { printf 'data:\n  config.conf: |-\n' && printf '%s\n' "$wanted" | sed 's/^/    /'; } |
    api patch configmap kube-proxy --patch-file /dev/stdin >/dev/null
fi

if [ -n "$node" ]; then
  pods | xargs -r kubectl --namespace kube-system delete --ignore-not-found --timeout=120s >/dev/null
  for _ in $(seq 60); do
    [ -z "$(pods)" ] || break
    sleep 2
  done
  [ -n "$(pods)" ] || { echo "kube-proxy's DaemonSet has made no new pod for $node" >&2 && exit 1; }
fi
api label pods --selector "k8s-app=kube-proxy,$label=$(digest "$wanted")" "$label-" >/dev/null
