#!/bin/sh
# Judges this node: survey ADDRESS | dispensable [SECONDS] | note | hand_over ADDRESS | witness SECONDS
#   | await SECONDS SETTLE_SECONDS
# A finding is a line "ok|bad SUBJECT DETAIL". The detail of a good one changes whenever its program restarts.
set -u
export LC_ALL=C TZ=UTC
config=/etc/kubernetes
before=$ROLLOUT_FOLDER/before
token_review=$ROLLOUT_FOLDER/token-review.json
# Starts of one program, after which it is taken to be crashing.
CRASHING=4
# Seconds after which kubelet has read a manifest. If its pod is still the same, the change meant nothing to it.
NOTICED=45

is_control_plane() {
  [ -e $config/pki/apiserver.key ]
}

# Through the cluster's address. A kubelet may read its own Node, Lease and pods.
api() {
  kubectl --kubeconfig "$config/$(is_control_plane && echo admin || echo kubelet).conf" --request-timeout=5s "$@" </dev/null
}

own_endpoint() {
  sed -n 's/.*kube-apiserver.advertise-address.endpoint: *//p' $config/manifests/kube-apiserver.yaml
}

is_serving() {
  api --server "https://$1" --tls-server-name kubernetes get --raw /readyz >/dev/null 2>&1
}

# kubectl is the one HTTP client that every node has.
etcd() {
  server=$1
  shift
  kubectl --kubeconfig /dev/null --request-timeout=5s --server "$server" --certificate-authority $config/pki/etcd/ca.crt \
    --client-certificate $config/pki/etcd/healthcheck-client.crt --client-key $config/pki/etcd/healthcheck-client.key "$@"
}

has_etcd() {
  [ -e $config/pki/etcd/healthcheck-client.crt ]
}

control_plane_addresses() {
  set -- get nodes --selector node-role.kubernetes.io/control-plane \
    --output 'jsonpath={.items[*].status.addresses[?(@.type=="InternalIP")].address}'
  api "$@" 2>/dev/null || api --server "https://$(own_endpoint)" "$@" 2>/dev/null
}

# The address of each voting member. One that has never started has only a peer URL.
etcd_members() {
  list_from() { echo '{}' | etcd "https://$1:2379" create --raw /v3/cluster/member/list --filename - 2>/dev/null; }
  list_from 127.0.0.1 || for address in $(control_plane_addresses); do list_from "$address" && break; done
}

etcd_voters() {
  etcd_members | tr '{' '\n' | grep -v '"isLearner":true' | sed -n 's|.*"peerURLs":\["https://\([^"]*\):[0-9]*".*|\1|p'
}

is_voter_healthy() {
  etcd "https://$1:2379" get --raw /health >/dev/null 2>&1 </dev/null
}

answer() {
  if "$@" >/dev/null 2>&1; then echo true; else echo false; fi
}

holds() {
  [ -n "$1" ] && ip -o address show to "$1" scope global | grep -q .
}

# With BGP, every control plane has it there.
holds_on_loopback() {
  [ -n "$1" ] && ip -o address show dev lo to "$1" | grep -q .
}

announces_blindly() {
  holds_on_loopback "$1" && ! grep -qs control_plane_health_check_address $config/manifests/kube-vip.yml
}

survey() {
  printf '{"announces_blindly": %s, ' "$(answer announces_blindly "$1")"
  printf '"is_half_done": %s, "is_holder": %s, ' "$(answer test -e "$ROLLOUT_FOLDER/saved")" "$(answer holds "$1")"
  printf '"is_serving": %s, ' "$(is_control_plane && answer is_serving "$(own_endpoint)" || echo false)"
  printf '"reaches_api": %s}\n' "$(answer api get --raw /readyz)"
}

# Prints why the cluster cannot do without this node. With fewer than three control planes it never can, and is warned instead.
objection() {
  if ! is_control_plane; then
    said=$(api get --raw /readyz 2>&1) || echo "the API does not answer: $(echo "$said" | tail -n 1)"
    return
  fi
  endpoint=$(own_endpoint)
  own=${endpoint%:*}
  peers=$(if has_etcd; then etcd_voters; else control_plane_addresses | tr ' ' '\n'; fi)
  [ -n "$peers" ] || { echo 'etcd does not answer' && return; }
  count=$(echo "$peers" | wc -l) healthy=0 serving=0 sick=
  for peer in $(echo "$peers" | grep -vxF -e "$own"); do
    if ! has_etcd || is_voter_healthy "$peer"; then healthy=$((healthy + 1)); else sick="$sick $peer"; fi
    [ $serving = 1 ] || ! is_serving "$peer:${endpoint##*:}" || serving=1
  done
  if [ -n "$sick" ] && [ $healthy -le $((count / 2)) ]; then
    echo "etcd would lose its quorum, because of its $count members these are not healthy:$sick. Mend or remove them first."
  elif [ "$count" -gt 1 ] && [ $serving = 0 ] && is_serving "$endpoint"; then
    echo 'no other API server is ready.'
  fi
}

# A node that a killed run has left broken has nothing more to lose.
dispensable() {
  if [ -e "$ROLLOUT_FOLDER/saved" ]; then has_etcd && is_voter_healthy 127.0.0.1 || return 0; fi
  deadline=$(($(date +%s) + ${1:-5}))
  while reason=$(objection) && [ -n "$reason" ]; do
    [ "$(date +%s)" -lt $deadline ] || { echo "$reason" && exit 1; }
    sleep 2
  done
}

service_property() {
  systemctl show --property "$2" --value "$1"
}

find_services() {
  for service in containerd kubelet; do
    state=$(service_property $service SubState)
    if [ "$state" = running ]; then
      echo "ok service/$service $(service_property $service MainPID)"
    else
      echo "bad service/$service $service is not running ($state)"
    fi
  done
  # containerd runs on when the plugin that kubelet talks to has failed to load.
  if ! ctr --timeout 5s --connect-timeout 2s plugins list 2>/dev/null | awk '$2 == "cri" { is_ok = $NF == "ok"; if (!is_ok) exit } END { exit !is_ok }'; then
    echo "bad service/containerd containerd does not serve the CRI"
  fi
}

own_api() {
  api --server "https://$(own_endpoint)" --tls-server-name kubernetes "$@"
}

# With a token like those of the pods. Its account has no rights, and it lasts an hour.
write_token_review() {
  token=$(own_api create token default --namespace kube-system) || return
  printf '{"spec": {"token": "%s"}}' "$token" >"$1"
}

accepts() {
  own_api create --raw /apis/authentication.k8s.io/v1/tokenreviews --filename "$1" | grep -q '"authenticated": *true'
}

# An API server is ready, and its pods stay so, though it refuses their tokens.
find_tokens() {
  [ -n "$(find "$token_review" -mmin -45)" ] && changed_manifests | grep -q kube-apiserver || return 0
  accepts "$token_review" || echo "bad own/tokens the API server refuses the tokens that pods have; keep the old issuer, audience and key beside the new"
  { write_token_review "$token_review.new" && accepts "$token_review.new"; } || echo 'bad own/tokens the API server refuses the tokens that it issues'
}

find_control_plane() {
  if is_serving "$(own_endpoint)"; then
    echo 'ok own/api'
    find_tokens
    if own_api get --raw "/api/v1/nodes/$ROLLOUT_NODE/proxy/healthz" >/dev/null; then
      echo 'ok kubelet/reached'
    else
      echo 'bad kubelet/reached the API server cannot reach kubelet, as logs and exec need'
    fi
  else
    echo "bad own/api the node's API server is not ready"
  fi
  has_etcd || return 0
  is_voter_healthy 127.0.0.1 || echo "bad own/etcd the node's etcd member is not healthy"
  for voter in $(etcd_voters); do
    if is_voter_healthy "$voter"; then echo "ok etcd/$voter"; else echo "bad etcd/$voter the etcd member at $voter is not healthy"; fi
  done
}

# The Node stays Ready for a while after its kubelet has gone. Only the Lease shows that this kubelet is heard.
find_node() {
  lease=$(api get lease --namespace kube-node-lease "$ROLLOUT_NODE" --output 'jsonpath={.spec.renewTime} {.spec.leaseDurationSeconds}')
  renewed=$(date -d "${lease% *}" +%s)
  if [ -z "$lease" ] || [ "$renewed" -lt "$(date -d "$(service_property kubelet ExecMainStartTimestamp)" +%s)" ] ||
    [ $((renewed + ${lease#* })) -lt "$(date +%s)" ]; then
    echo 'bad own/lease kubelet does not report to the API'
  fi
  ready=$(api get node "$ROLLOUT_NODE" --output 'jsonpath={range .status.conditions[?(@.type=="Ready")]}{.status} {.message}{end}')
  if [ "${ready%% *}" = True ]; then echo 'ok node/ready'; else echo "bad node/ready the Node is not Ready: ${ready#* }"; fi
}

# Such a node evicts its pods, and stays Ready.
find_pressure() {
  pressure=$(api get node "$ROLLOUT_NODE" --output 'jsonpath={.status.conditions[?(@.status=="True")].type}' | grep -o '[A-Za-z]*Pressure' | head -n 1)
  if [ -z "$pressure" ]; then echo 'ok node/pressure'; else echo "bad node/pressure the Node has the condition $pressure"; fi
}

# A standby is ready whatever its settings, and may die once it leads. So one that leads must have done so for a while.
find_leaders() {
  for file in $(changed_manifests | grep -E 'kube-(controller-manager|scheduler)'); do
    ! grep -q -e --leader-elect=false "$file" || continue
    name=$(basename "$file" .yaml)
    lease=$(api get lease --namespace kube-system "$name" --output 'jsonpath={.spec.acquireTime} {.spec.renewTime} {.spec.holderIdentity}') || continue
    # shellcheck disable=SC2086 # three words
    set -- $lease
    acquired=$(date -d "$1" +%s) renewed=$(date -d "$2" +%s)
    if [ $((renewed - acquired)) -lt 6 ] || [ $(($(date +%s) - renewed)) -gt 15 ] ||
      { [ "${3%_*}" = "$(uname -n)" ] && [ "$acquired" -lt "$(stat -c %Z "$file")" ]; }; then
      echo "bad own/$name no $name keeps the lead"
    fi
  done
}

# A DaemonSet's pod goes by its owner, so that its successor answers for it.
find_pods() {
  fields='{.metadata.namespace}|{.metadata.name}|{.metadata.ownerReferences[0].kind}|{.metadata.ownerReferences[0].name}'
  fields="$fields"'|{.metadata.deletionTimestamp}|{.status.phase}|{.status.conditions[?(@.type=="Ready")].status}'
  fields="$fields"'|{.metadata.annotations.kubernetes\.io/config\.hash}|{.status.containerStatuses[*].restartCount}'
  fields="$fields"'|{.status.reason} {.status.containerStatuses[*].state.waiting.reason}'
  pods=$(api get pods --all-namespaces --field-selector "spec.nodeName=$ROLLOUT_NODE" --output "jsonpath={range .items[*]}$fields{\"\\n\"}{end}") ||
    echo "bad own/pods the API does not list the node's pods"
  echo "$pods" | awk -F '|' 'NF > 9 && $5 == "" && $6 != "Succeeded" {
    subject = $3 == "Node" ? "static/" $2 : "pod/" $1 "/" ($3 == "DaemonSet" ? $4 : $2)
    if ($7 == "True") print "ok", subject, $8, $9
    else print "bad", subject, "the pod", $1 "/" $2, "is not ready:", $6, $10
  }'
}

findings() {
  find_services
  ! is_control_plane || find_control_plane
  if api get --raw /readyz >/dev/null; then
    find_node
    find_pressure
    find_leaders
    find_pods
  else
    echo "bad own/address the API does not answer on the cluster's address"
  fi
} 2>/dev/null

manifest_sums() {
  find $config/manifests -maxdepth 1 -type f ! -name '.*' -exec sha256sum {} +
}

system_pod_logs() {
  find /var/log/pods -maxdepth 1 -name 'kube-system_*'
}

# A node that is half done is held to how it was before the first attempt.
note() {
  [ ! -e "$ROLLOUT_FOLDER/saved" ] || return 0
  umask 077
  mkdir -p "$ROLLOUT_FOLDER"
  rm -f "$token_review"
  { findings && manifest_sums && system_pod_logs; } >"$before"
  ! is_control_plane || { write_token_review "$token_review" && accepts "$token_review"; } 2>/dev/null || rm -f "$token_review"
}

stop_containers() {
  filter="labels.\"io.kubernetes.pod.name\"==\"$1-$ROLLOUT_NODE\",labels.\"io.cri-containerd.kind\"==container"
  for container in $(ctr --namespace k8s.io containers list --quiet "$filter"); do
    ctr --namespace k8s.io tasks kill "$container" 2>/dev/null
  done
}

# has_passed_on ADDRESS SECONDS
has_passed_on() {
  deadline=$(($(date +%s) + $2))
  while [ "$(date +%s)" -lt $deadline ]; do
    sleep 0.5
    # The call may wait until this node has the address back.
    if ! holds "$1" && api get --raw /readyz >/dev/null 2>&1 && ! holds "$1"; then return 0; fi
  done
  return 1
}

has_ready_peer() {
  endpoint=$(own_endpoint)
  for peer in $(control_plane_addresses); do
    [ "$peer" = "${endpoint%:*}" ] || ! is_serving "$peer:${endpoint##*:}" || return 0
  done
  return 1
}

# keepalived and kube-vip both pass the address on when told to stop, which is quicker than being missed. kubelet starts them again.
# That another takes it is the only proof of a standby's settings.
hand_over() {
  holds "$1" && ! holds_on_loopback "$1" && has_ready_peer || return 0
  stop_containers keepalived-api
  stop_containers kube-vip
  ! has_passed_on "$1" 5 || return 0
  # kubelet's first restart is at once, and may win the Lease back. The second waits.
  ! holds "$1" || stop_containers kube-vip
  has_passed_on "$1" 20 || {
    echo "no other control plane answers on $1 when this one lets go of it."
    exit 1
  }
}

# A control plane may reach an address that nobody else does.
witness() {
  deadline=$(($(date +%s) + $1))
  until api get --raw /readyz >/dev/null 2>&1; do
    [ "$(date +%s)" -lt $deadline ] || { echo "$ROLLOUT_NODE no longer reaches the API on the cluster's address." && exit 1; }
    sleep 2
  done
}

pod_of() {
  name=${1##*/}
  echo "${name%.*}-$ROLLOUT_NODE"
}

changed_manifests() {
  [ ! -e "$before" ] || manifest_sums | grep -vxFf "$before" | cut -d ' ' -f 3-
}

# What is wrong, of that which must hold: the services and the API, all that held before, and the pods of changed manifests.
faults() {
  wanted=$(
    awk '$1 == "ok" { print $2 }' "$before" 2>/dev/null || echo "$1" | awk '$2 ~ /^(node|etcd|static)\// { print $2 }'
    for file in $(changed_manifests); do echo "static/$(pod_of "$file")"; done
  )
  echo "$1" | WANTED=$wanted awk '
    BEGIN { count = split(ENVIRON["WANTED"], list, "\n"); for (i = 1; i <= count; i++) is_wanted[list[i]] = 1 }
    { is_seen[$2] = 1 }
    $1 == "bad" && ($2 in is_wanted || $2 ~ /^(own|service)\//) { print }
    END {
      if (!("own/address" in is_seen))
        for (subject in is_wanted) if (subject ~ /^(static|etcd)\// && !(subject in is_seen)) print "bad", subject, subject, "is gone"
    }'
  for file in $(changed_manifests); do
    subject=static/$(pod_of "$file")
    hash=$(awk -v subject="$subject" '$1 == "ok" && $2 == subject { print $3 }' "$before")
    if [ -n "$hash" ] && [ $(($(date +%s) - $(stat -c %Z "$file"))) -lt $NOTICED ] && echo "$1" | grep -qF "ok $subject $hash"; then
      echo "bad $subject kubelet has not yet replaced the pod of $file"
    fi
  done
}

# Each start of a container has a log. These are on the node even while kubelet cannot report.
logs_of() {
  find /var/log/pods/*_"$1"_* -name '*.log' -newermt "@$started" -printf '%T@ %p\n' 2>/dev/null | sort -n | cut -d ' ' -f 2
}

new_pods() {
  for file in $(changed_manifests); do pod_of "$file"; done
  [ ! -e "$before" ] || system_pod_logs | grep -vxFf "$before" | cut -d _ -f 2
}

# Adds to $starts, and succeeds if a service or one of the system's new pods keeps starting.
is_crashing() {
  starts=$({
    echo "$starts"
    for service in containerd kubelet; do echo "$service $(service_property $service NRestarts)"; done
    for pod in $(new_pods); do logs_of "$pod" | sed 's|\(.*\)/|\1 |'; done
  } | sort -u)
  echo "$starts" | awk -v limit=$CRASHING 'NF && ++count[$1] >= limit { found = 1 } END { exit !found }'
}

# containerd loads its plugins before it answers, and does not try again.
has_lost_cri() {
  ctr --timeout 5s --connect-timeout 2s plugins list 2>/dev/null | awk '$2 == "cri" && $NF == "error" { found = 1 } END { exit !found }'
}

# It will not learn better, and meanwhile locks out the pods that reach it. Three findings in a row rule out a restart in between.
refuses_tokens() {
  if echo "$1" | grep -q '^bad own/tokens'; then refusals=$((refusals + 1)); else refusals=0; fi
  [ $refusals -ge 3 ]
}

quote_service() {
  journalctl --unit "$1" --since "@$((started - 10))" --output cat --no-pager |
    grep -E '^(E[0-9]{4} |F[0-9]{4} |containerd: )|level=(fatal|error)|failed to load plugin.*cri' | tail -n 2 | cut -c 1-600 | sed "s/^/$1 says: /"
}

quote_pod() {
  log=$(logs_of "$1" | while read -r file; do [ ! -s "$file" ] || echo "$file"; done | tail -n 1)
  [ -z "$log" ] || cut -d ' ' -f 4- "$log" | grep . | tail -n 3 | cut -c 1-600 | sed "s/^/$1 says: /"
}

# A control plane's kubelet talks to the API server beside it, so a changed manifest is the likelier cause of a silent Node.
explain() {
  echo "$1" | head -n 3 | cut -d ' ' -f 3- | sed 's/[ .]*$/./'
  if echo "$1" | grep -q '^bad service/containerd'; then
    quote_service containerd
  elif echo "$1" | grep -q '^bad service/kubelet' || { echo "$1" | grep -q '^bad node/' && [ -z "$(changed_manifests)" ]; }; then
    quote_service kubelet
  else
    for pod in $(
      for file in $(changed_manifests); do pod_of "$file"; done | grep . ||
        echo "$1" | sed -n 's|.* the pod [^/ ]*/\([^ ]*\) is not ready.*|\1|p'
    ); do quote_pod "$pod"; done | grep . || quote_service kubelet
  fi
}

await() {
  started=$(date +%s) starts='' refusals=0 steady='' since=''
  while :; do
    now=$(date +%s)
    found=$(findings)
    wrong=$(faults "$found")
    state=$(echo "$found" | grep -E '^ok (service/|static/|pod/kube-system/)')
    if [ -n "$wrong" ]; then
      steady=''
    elif [ "$state" != "$steady" ]; then
      steady=$state since=$now
    fi
    [ -z "$steady" ] || [ $((now - since)) -lt "$2" ] || return 0
    if { is_crashing && [ -n "$wrong" ]; } || has_lost_cri || refuses_tokens "$wrong" || [ $((now - started)) -gt $(($1 + $2)) ]; then
      explain "${wrong:-bad - its programs keep restarting}"
      exit 1
    fi
    sleep 2
  done
}

"$@"
