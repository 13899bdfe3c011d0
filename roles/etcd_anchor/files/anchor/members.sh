# What the anchor asks of the etcd cluster. A member is a line of `etcdctl member list`:
# ID, started|unstarted, name, peer URL, client URL, whether it is a learner.

REMOVAL_ATTEMPTS=10

export ETCDCTL_CACERT=/etcd/tls/client-ca.crt ETCDCTL_CERT=/etcd/tls/server.crt ETCDCTL_KEY=/etcd/tls/server.key

# url ADDRESS PORT
url() {
  case $1 in
    *:*) echo "https://[$1]:$2" ;;
    *) echo "https://$1:$2" ;;
  esac
}

client_url=$(url "$NODE_ADDRESS" "$CLIENT_PORT")
peer_url=$(url "$NODE_ADDRESS" "$PEER_PORT")
endpoint='' members=''

# A read through the quorum, which a learner or a member that is cut off cannot do.
is_healthy() {
  etcdctl --endpoints="$1" endpoint health >/dev/null 2>&1
}

# The likeliest first, since each that is down costs a timeout.
known_endpoints() {
  echo "$endpoint"
  if is_listening "$CLIENT_PORT"; then echo "$client_url"; fi
  for address in $(cat /anchor/addresses); do
    [ "$address" = "$NODE_ADDRESS" ] || url "$address" "$CLIENT_PORT"
  done
}

# Sets $endpoint and $members. etcd 3.4 lists members from local state, so only one that has just caught up is asked.
survey() {
  for endpoint in $(known_endpoints | awk '!seen[$0]++'); do
    is_healthy "$endpoint" && members=$(etcdctl --endpoints="$endpoint" member list) && return
  done
  endpoint='' members=''
  return 1
}

# find_member NAME PEER_URL sets $id and $member_*. A member that has not started has no name yet.
find_member() {
  IFS=, read -r id member_state _ member_url _ member_is_learner <<LINE
$(echo "$members" | awk -F ', ' -v OFS=, -v name="$1" -v url="$2" '$3 == name || $4 == url { $1 = $1; print }')
LINE
  [ -n "$id" ]
}

is_anyone_joining() {
  echo "$members" | awk -F ', ' '$2 != "started" || $6 == "true" { found = 1 } END { exit !found }'
}

# The value of initial-cluster with which this node joins.
listed_cluster() {
  echo "$members" | awk -F ', ' -v id="$id" -v name="$NODE_NAME" \
    '{ printf "%s%s=%s", (NR > 1 ? "," : ""), ($1 == id ? name : $3 == "" ? $1 : $3), $4 }'
}

# Whether the cluster has a quorum without member $id. If so, $endpoint is one that stays; if not, $refusal says why.
can_spare_member() {
  voters=0 healthy=0
  for voter in $(echo "$members" | awk -F ', ' -v id="$id" '$1 != id && $6 != "true" { print ($5 == "" ? "unstarted" : $5) }'); do
    voters=$((voters + 1))
    if [ "$voter" != unstarted ] && is_healthy "$voter"; then
      healthy=$((healthy + 1)) endpoint=$voter
    fi
  done
  refusal="that would break quorum: $healthy of the $voters other voting members are healthy, and $((voters / 2 + 1)) must be"
  [ "$voters" -gt 0 ] || refusal='it is the last voting member'
  [ "$healthy" -gt $((voters / 2)) ]
}

remove_member() {
  etcdctl --endpoints="$endpoint" member remove "$id" >/dev/null
}

# check_removal NAME ADDRESS. Exits with success if there is no such member.
check_removal() {
  survey || die "Refusing to remove $1: the cluster has no quorum."
  if ! find_member "$1" "$(url "$2" "$PEER_PORT")"; then
    echo "$1 is not a member."
    exit 0
  fi
  can_spare_member || die "Refusing to remove $1: $refusal."
}

# remove_with_snapshot NAME ADDRESS
remove_with_snapshot() {
  check_removal "$@"
  snapshot=before-removing-$1-$(timestamp).db
  etcdctl --endpoints="$endpoint" snapshot save "/etcd/snapshots/$snapshot" >&2 ||
    die "Refusing to remove $1: the snapshot failed."
  echo "Saved $snapshot"
  # etcd refuses for some seconds after a member has connected, and the answer is lost if the leader is the one to go.
  for _ in $(seq $REMOVAL_ATTEMPTS); do
    remove_member && return
    sleep 2
    if survey; then check_removal "$@"; fi
  done
  die "etcd did not remove $1."
}
