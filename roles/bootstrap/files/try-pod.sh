#!/bin/sh
# On a control plane: sees that a node can still start a pod, which those that run already do not show.
# try-pod.sh NODE IMAGE SECONDS HOST_NETWORK
set -eu
node=$1 image=$2 deadline=$(($(date +%s) + $3))
pod=rollout-trial-$node

api() {
  kubectl --namespace kube-system --request-timeout=10s "$@"
}

remove() {
  api delete pod "$pod" --ignore-not-found --force >/dev/null 2>&1 || true
}

warnings() {
  api get events --field-selector "involvedObject.uid=$uid,type=Warning" --output "jsonpath={range .items[*]}$1{\"\\n\"}{end}"
}

trap remove EXIT
remove
uid=$(
  api create --filename - --output 'jsonpath={.metadata.uid}' <<POD
apiVersion: v1
kind: Pod
metadata: {name: "$pod"}
spec:
  nodeName: "$node"
  hostNetwork: $4
  automountServiceAccountToken: false
  activeDeadlineSeconds: $3
  terminationGracePeriodSeconds: 1
  tolerations: [{operator: Exists}]
  containers: [{name: pause, image: "$image", imagePullPolicy: IfNotPresent}]
POD
)

while [ "$(date +%s)" -lt $deadline ] && [ "$(warnings '{.count}' | awk '{ sum += $1 } END { print sum + 0 }')" -lt 3 ]; do
  # A node that is full proves nothing. One that only lacks the image has made the sandbox.
  case $(api get pod "$pod" --output 'jsonpath={.status.containerStatuses[0].ready} {.status.reason} {.status.containerStatuses[0].state.waiting.reason}') in
    true* | *OutOf* | *ImagePull*) exit 0 ;;
  esac
  sleep 1
done
echo "a new pod does not start. kubelet says: $(warnings '{.message}' | tail -n 1)" >&2
exit 1
