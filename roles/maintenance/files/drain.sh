#!/bin/sh
# On a control plane: obstacles NODE... | cordon NODE | drain NODE SECONDS FORCE DELAY | uncordon NODE
# shellcheck disable=SC2016 # Go templates have dollars of their own
set -eu
# Tells our cordon, which a killed run leaves, from an administrator's, which stays.
MARK=deployctl/cordoned
# Seconds for which workloads that lack a replica are waited for.
PATIENCE=60

# The address may be moving between control planes.
api() {
  for _ in 1 2 3 4 5 6 7 8 9; do
    answer=$(kubectl --request-timeout=10s "$@" 2>/dev/null </dev/null) && echo "$answer" && return
    sleep 3
  done
  kubectl --request-timeout=10s "$@" </dev/null
}

# Lines of "NAMESPACE/NAME NODE OWNER_KIND OWNER READY CLAIM..." for those that a drain of $nodes evicts.
evicted_pods() {
  template='{{range .items}}{{$space := .metadata.namespace}}{{$space}}/{{.metadata.name}} {{.spec.nodeName}} '
  template=$template'{{with .metadata.ownerReferences}}{{(index . 0).kind}} {{(index . 0).name}}{{else}}none none{{end}} '
  template=$template'ready={{range .status.conditions}}{{if eq .type "Ready"}}{{.status}}{{end}}{{end}}'
  template=$template'{{range .spec.volumes}}{{with .persistentVolumeClaim}} {{$space}}/{{.claimName}}{{end}}{{end}}{{"\n"}}{{end}}'
  pods=$(api get pods "$@" --field-selector status.phase!=Succeeded,status.phase!=Failed --output "go-template=$template") || exit
  echo "$pods" | awk -v nodes=" $nodes " 'NF && index(nodes, " " $2 " ") && $3 != "Node" && $3 != "DaemonSet"'
}

# Lines of "NAMESPACE NAME HEALTHY WANTED EXPECTED POLICY SELECTOR" for the budgets that allow no disruption.
spent_budgets() {
  template='{{range .items}}{{if and (eq .status.disruptionsAllowed 0) (ne (printf "%v" .spec.selector) "<nil>")}}'
  template=$template'{{.metadata.namespace}} {{.metadata.name}} {{.status.currentHealthy}} {{.status.desiredHealthy}} '
  template=$template'{{.status.expectedPods}} {{or .spec.unhealthyPodEvictionPolicy "IfHealthyBudget"}} '
  template=$template'{{range $key, $value := .spec.selector.matchLabels}}{{$key}}={{$value}},{{end}}'
  template=$template'{{range .spec.selector.matchExpressions}}{{if eq .operator "DoesNotExist"}}!{{end}}{{.key}}'
  template=$template'{{if .values}} {{if eq .operator "In"}}in{{else}}notin{{end}} ({{range $at, $value := .values}}{{if $at}},{{end}}{{$value}}{{end}}){{end}},'
  template=$template'{{end}}{{"\n"}}{{end}}{{end}}'
  api get poddisruptionbudgets --all-namespaces --output "go-template=$template"
}

# A budget that lacks a pod may only be waiting for it, and starts its line with `unsettled`.
blocking_budgets() {
  budgets=$(spent_budgets) || exit
  echo "$budgets" | while read -r space name healthy wanted expected policy selector; do
    [ -n "$name" ] || continue
    covered=$(evicted_pods --namespace "$space" --selector "${selector%,}") || exit
    if [ "$policy" = AlwaysAllow ] || [ "$healthy" -ge "$wanted" ]; then covered=$(echo "$covered" | awk '$5 == "ready=True"'); fi
    [ -n "$covered" ] || continue
    [ "$healthy" -ge "$expected" ] || printf 'unsettled '
    echo "budget The disruption budget $space/$name has $healthy healthy pods and needs $wanted, so it would block the eviction of" \
      "$(echo "$covered" | awk '{ printf "%s%s on %s", (NR > 1 ? ", " : ""), $1, $2 }'). Add a replica, or loosen the budget."
  done
}

is_marked() {
  api get nodes --output "jsonpath={..annotations.$MARK}" | grep -q true
}

budget_obstacles() {
  deadline=$(($(date +%s) + PATIENCE))
  blocking=$(blocking_budgets)
  # The missing pod may be waiting for the node that a killed run left cordoned.
  ! is_marked || blocking=$(echo "$blocking" | sed '/^unsettled /d')
  while echo "$blocking" | grep -q '^unsettled ' && [ "$(date +%s)" -lt $deadline ]; do
    sleep 3
    blocking=$(blocking_budgets)
  done
  echo "$blocking" | sed 's/^unsettled //'
}

obstacles() {
  nodes=$*
  budget_obstacles
  template='{{range .items}}{{if and .spec.claimRef (or .spec.local .spec.hostPath)}}{{.spec.claimRef.namespace}}/{{.spec.claimRef.name}} {{end}}{{end}}'
  local_claims=$(api get persistentvolumes --output "go-template=$template")
  evicted=$(evicted_pods --all-namespaces)
  echo "$evicted" | awk -v claims=" $local_claims " '
    $3 == "none" { print "bare No controller would make the pod", $1, "on", $2, "again. Delete it, or set cluster_drain_force." }
    { for (i = 6; i <= NF; i++) if (index(claims, " " $i " ")) { print "local the pod", $1, "has a local volume, and will be down until", $2, "is back."; next } }'
}

cordon() {
  is_cordoned=$(api get node "$1" --output 'jsonpath={.spec.unschedulable}')
  [ "$is_cordoned" = true ] || api patch node "$1" --patch '{"metadata": {"annotations": {"'$MARK'": "true"}}, "spec": {"unschedulable": true}}'
}

uncordon() {
  mark=$(api get node "$1" --output "jsonpath={.metadata.annotations.$MARK}")
  [ -z "$mark" ] || api patch node "$1" --patch '{"metadata": {"annotations": {"'$MARK'": null}}, "spec": {"unschedulable": null}}'
}

# Whether a pod here is ready while one of its siblings is not, as those that left the previous node may not be yet.
has_short_workload() {
  template='{{range .items}}{{if ne (or .status.readyReplicas 0) .spec.replicas}}{{.metadata.namespace}}/{{.kind}}/{{.metadata.name}} {{end}}{{end}}'
  short=$(api get replicasets,statefulsets --all-namespaces --output "go-template=$template")
  evicted_pods --all-namespaces | awk -v short=" $short " '
    { sub("/.*", "", $1) }
    $5 == "ready=True" && index(short, " " $1 "/" $3 "/" $4 " ") { found = 1 }
    END { exit !found }'
}

drain() {
  nodes=$1
  evicted=$(evicted_pods --all-namespaces)
  [ -n "$evicted" ] || return 0
  sleep "$4"
  deadline=$(($(date +%s) + PATIENCE))
  while [ "$(date +%s)" -lt $deadline ] && has_short_workload; do sleep 2; done
  deadline=$(($(date +%s) + $2)) left=$2
  until said=$(kubectl drain "$1" --ignore-daemonsets --delete-emptydir-data --force="$3" --timeout="${left}s" 2>&1 </dev/null); do
    sleep 2
    left=$((deadline - $(date +%s)))
    [ $left -le 0 ] || continue
    echo "$1 could not be drained in $2 s (cluster_drain_timeout). kubectl says:" >&2
    echo "$said" | awk '!seen[$0]++' | tail -n 8 >&2
    exit 1
  done
}

"$@"
