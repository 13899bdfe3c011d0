# shellcheck shell=sh
node=$1 server=$2 anchor=$3

kubeconfig=$CONFIG_DIR/admin.conf
[ -e "$kubeconfig" ] || kubeconfig=$CONFIG_DIR/kubelet.conf
columns='{.metadata.namespace}|{.metadata.name}|{.metadata.deletionTimestamp}|{.status.conditions[?(@.type=="Ready")].status}'
columns="$columns|{.status.phase}|{.status.containerStatuses[*].state.waiting.reason}"
pods=$(kubectl --kubeconfig="$kubeconfig" ${server:+"--server=$server"} --cache-dir= --request-timeout=8s get pods --all-namespaces \
  --field-selector="spec.nodeName=$node,status.phase!=Succeeded,status.phase!=Failed" \
  --output="jsonpath={range .items[*]}$columns{\"\\n\"}{end}" 2>&1) || {
  unchecked pods "The node's pods could not be listed" "$(echo "$pods" | tail -n 1)" '' settles yes
  exit
}

echo "$pods" | while IFS='|' read -r namespace name deleted ready phase reason; do
  case $name in kube-proxy-* | coredns-* | kube-vip-* | keepalived-* | local-volume-provisioner-* | "$anchor"-anchor-*) ;; *) continue ;; esac
  [ "$ready" = True ] || [ -n "$deleted" ] ||
    problem "$namespace/$name" "The pod $name is not ready" "It is $phase${reason:+, and waits: $reason}." \
      "Read: kubectl -n $namespace describe pod $name; kubectl -n $namespace logs $name" settles yes
done
