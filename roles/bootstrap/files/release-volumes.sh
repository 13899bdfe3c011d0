#!/bin/sh
# On a control plane: deletes the unclaimed local PersistentVolumes of a node that has left, and names the others.
set -eu
server=$1 node=$2
hosts='.spec.nodeAffinity.required.nodeSelectorTerms[*].matchExpressions[?(@.key=="kubernetes.io/hostname")].values[*]'

volumes=$(kubectl --server="$server" get persistentvolumes \
  --output "jsonpath={range .items[?(@.spec.local)]}{$hosts}|{.metadata.name}|{.spec.claimRef.namespace}/{.spec.claimRef.name}{\"\\n\"}{end}")
echo "$volumes" | while IFS='|' read -r host name claim; do
  [ "$host" = "$node" ] || continue
  if [ "$claim" = / ]; then
    kubectl --server="$server" delete persistentvolume "$name" --ignore-not-found --wait=false >/dev/null
    echo "deleted $name"
  else
    echo "claimed $name ($claim)"
  fi
done
