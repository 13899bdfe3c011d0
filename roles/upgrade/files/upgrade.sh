#!/bin/sh
# look                         prints as JSON which versions the host's manifests name, and the files that compete with them
# survey                       prints as JSON which versions the cluster's API servers and kubelets run
# images VERSION               prints the images that the cluster will need
# expect PROGRAM VERSION       fails unless that is what has been installed
# control_plane VERSION IGNORED_CHECKS, worker IGNORED_CHECKS    run kubeadm
set -eu
trap '' HUP
manifests=/etc/kubernetes/manifests
# Holds kubeadm's verb from its start to its end.
unfinished=$BOOTSTRAP_FOLDER/upgrading
COMPONENTS='kube-apiserver kube-controller-manager kube-scheduler'

json_list() {
  sed -n 's/["\\]/?/g; s/^..*$/"&"/p' | sort -u | paste -s -d, -
}

# kubelet reads every file whose name does not start with a dot, and may run a copy in place of kubeadm's new manifest.
strays() {
  for file in "$manifests"/*; do
    for name in etcd $COMPONENTS; do
      if [ -f "$file" ] && [ "$file" != "$manifests/$name.yaml" ] && tr -d "\r\"'" <"$file" | grep -qE "(^|[{,]| {2})name: *$name *(\$|[,}])"; then
        echo "$file"
      fi
    done
  done
}

versions() {
  [ -e /etc/kubernetes/pki/apiserver.key ] || return 0
  for name in $COMPONENTS; do
    sed -n 's/^ *image: .*:v\([^@]*\).*/\1/p' "$manifests/$name.yaml" 2>/dev/null | head -n 1 | grep . || echo unknown
  done
}

look() {
  printf '{"versions": [%s], "strays": [%s], "is_unfinished": %s}\n' "$(versions | json_list)" "$(strays | json_list)" \
    "$([ -e "$unfinished" ] && echo true || echo false)"
}

api() {
  kubectl --request-timeout=10s "$@" </dev/null
}

survey() {
  servers=$(api get pods --namespace kube-system --selector component=kube-apiserver,tier=control-plane \
    --output 'jsonpath={range .items[*]}{.spec.nodeName} {.spec.containers[0].image}{"\n"}{end}')
  kubelets=$(api get nodes --output 'jsonpath={range .items[*]}{.metadata.name} :{.status.nodeInfo.kubeletVersion}{"\n"}{end}')
  printf '{"servers": {%s}, "kubelets": {%s}}\n' "$(by_node "$servers")" "$(by_node "$kubelets")"
}

by_node() {
  echo "$1" | sed -n 's/^\([^ ]*\) .*:v\([^@]*\).*/"\1": "\2"/p' | paste -s -d, -
}

configuration() {
  api get configmap kubeadm-config --namespace kube-system --output 'jsonpath={.data.ClusterConfiguration}'
}

images() {
  future=$(mktemp)
  trap 'rm -f "$future"' EXIT
  configuration >"$future"
  sed -i "s/^kubernetesVersion:.*/kubernetesVersion: v$1/" "$future"
  kubeadm config images list --config "$future" </dev/null
}

expect() {
  found=$(if [ "$1" = kubeadm ]; then kubeadm version --output short; else "$1" --version; fi | sed 's/^.*v//')
  [ "$found" = "$2" ] || { echo "$(command -v "$1") is $found, not $2. Supply the programs of kube_version." >&2 && exit 1; }
}

# A killed run's kubeadm may still be at work.
lock() {
  exec 9>"$BOOTSTRAP_FOLDER/lock"
  flock 9
}

run_kubeadm() {
  log=$BOOTSTRAP_FOLDER/kubeadm-upgrade.log
  kubeadm upgrade "$@" --patches "$BOOTSTRAP_FOLDER/patches" </dev/null >"$log" 2>&1 && return
  { grep -E -A 2 '\[ERROR|^error' "$log" || tail -n 5 "$log"; } | grep -v '^To see the stack' | tail -n 8 | cut -c 1-500 >&2
  echo "The whole log is $log." >&2
  exit 1
}

control_plane() {
  lock
  if [ ! -e "$unfinished" ]; then
    [ "$(versions | sort -u)" != "$1" ] || return 0
    current=$(configuration)
    if echo "$current" | grep -qxF "kubernetesVersion: v$1"; then echo node; else echo apply; fi >"$unfinished"
  fi
  # kubeadm refuses a Node that is not Ready, as one is for a moment whose API server a killed run has replaced.
  api --request-timeout=0 wait nodes --selector node-role.kubernetes.io/control-plane --for condition=Ready --timeout=120s >/dev/null 2>&1 || true
  if grep -qx node "$unfinished"; then
    run_kubeadm node --ignore-preflight-errors="$2"
  else
    run_kubeadm apply "v$1" --yes --ignore-preflight-errors="$2"
  fi
  # `deployctl doctor` compares the manifests with these.
  copies=$BOOTSTRAP_FOLDER/manifests/v$1
  mkdir -p "$copies"
  for name in etcd $COMPONENTS; do [ ! -e "$manifests/$name.yaml" ] || cp "$manifests/$name.yaml" "$copies/"; done
  rm "$unfinished"
}

worker() {
  lock
  KUBECONFIG=/etc/kubernetes/kubelet.conf run_kubeadm node --ignore-preflight-errors="$1"
}

"$@"
