#!/bin/sh
# Ends the containers of the pods in kube-system whose whole name matches: stop-pods.sh PATTERN
set -eu
export CONTAINERD_NAMESPACE=k8s.io
in_system='labels."io.cri-containerd.kind"==container,labels."io.kubernetes.pod.namespace"==kube-system'
containers=$(ctr containers list --quiet "$in_system,labels.\"io.kubernetes.pod.name\"~=\"^($1)\$\"")
[ -n "$containers" ] || exit 0

running() {
  ctr tasks list | awk '$3 == "RUNNING" { print $1 }' | grep -xF -e "$containers"
}

# An API server would wait a minute for its watchers to leave.
for signal in TERM KILL; do
  for container in $(running); do ctr tasks kill --signal "SIG$signal" "$container" 2>/dev/null || true; done
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    running >/dev/null || exit 0
    sleep 1
  done
done
echo "These containers do not end: $(running)" >&2
exit 1
