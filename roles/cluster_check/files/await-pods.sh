#!/bin/sh
# Waits for the check's pods, and prints a line of JSON for each node. Its state is running, unschedulable or stuck.
set -u
namespace=$1 name=$2 deadline=$(($(date +%s) + $3))
shift 3

get() {
  kubectl --namespace="$namespace" --request-timeout=30s get "$@"
}

# A DaemonSet names the node here before the pod is scheduled.
node='.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchFields[0].values[0]'
scheduled='.status.conditions[?(@.type=="PodScheduled")]'
ready='.status.conditions[?(@.type=="Ready")]'
columns="pod|{$node}|{.metadata.name}|{.metadata.uid}|{.status.podIP}|{$ready.status}|{$scheduled.reason}"

until nodes=$(get nodes --output='jsonpath={range .items[*]}node|{.metadata.name}{"\n"}{end}'); do
  [ "$(date +%s)" -lt "$deadline" ] || exit 1
  sleep 1
done
wanted=$(printf 'wanted|%s\n' "$@")
expected=$(printf '%s\n' "$nodes" "$wanted" | awk -F '|' '$1 == "node" { is[$2] = 1 } $1 == "wanted" && is[$2]-- > 0 { n++ } END { print n + 0 }')

while :; do
  pods=$(get pods --selector="app.kubernetes.io/instance=$name" --output="jsonpath={range .items[*]}$columns{\"\\n\"}{end}")
  settled=$(echo "$pods" | grep -cE '[|]True[|]$|[|]Unschedulable$')
  if [ "$settled" -ge "$expected" ] || [ "$(date +%s)" -ge "$deadline" ]; then break; fi
  sleep 1
done

events=
[ "$(echo "$pods" | grep -c '|True|$')" -ge "$expected" ] ||
  events=$(get events --field-selector=type=Warning --output='jsonpath={range .items[*]}event|{.involvedObject.name}|{.message}{"\n"}{end}')

printf '%s\n' "$nodes" "$pods" "$events" "$wanted" | awk -F '|' -v daemonset="$name" '
  $1 == "node" { is_node[$2] = 1 }
  $1 == "pod" { pod[$2] = $3; uid[$2] = $4; address[$2] = $5; state[$2] = $6 == "True" ? "running" : $7 == "Unschedulable" ? "unschedulable" : "" }
  $1 == "event" { event[$2] = substr($0, length($2) + 8) }
  $1 == "wanted" {
    why = event[pod[$2] ? pod[$2] : daemonset]
    if (!why) why = pod[$2] ? "it is still pending" : "it was not created"
    if (!is_node[$2]) why = "the cluster has no Node of this name"
    if (state[$2] == "running") why = ""
    gsub(/["\\]/, "", why)
    gsub(/[^ -~]/, " ", why)
    printf "{\"node\": \"%s\", \"state\": \"%s\", \"uid\": \"%s\", \"address\": \"%s\", \"why\": \"%s\"}\n",
      $2, state[$2] ? state[$2] : "stuck", uid[$2], address[$2], why
  }'
