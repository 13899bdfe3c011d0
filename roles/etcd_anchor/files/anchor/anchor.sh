#!/tools/sh
# Keeps this node a member of one etcd cluster. kubelet runs etcd, so etcd outlives the anchor.
set -u
umask 077

. /anchor/members.sh
. /anchor/pod.sh

marker=/etcd/state/bootstrap
last_report='' unstarted_since=''

timestamp() {
  date -u +%Y%m%dT%H%M%SZ
}

report() {
  [ "$1" = "$last_report" ] || echo "$(timestamp) $1"
  last_report=$1
}

die() {
  echo "$1" >&2
  exit 1
}

join_as_learner() {
  if is_anyone_joining; then
    report 'Waiting for another member to finish joining.'
    return
  fi
  report 'Joining as a learner.'
  clear_node || return
  etcdctl --endpoints="$endpoint" member add "$NODE_NAME" --learner --peer-urls="$peer_url" >/dev/null || return
  unstarted_since=''
  survey && find_member "$NODE_NAME" "$peer_url" && start_member
}

start_member() {
  : "${unstarted_since:=$(date +%s)}"
  if [ $(($(date +%s) - unstarted_since)) -gt "$JOIN_TIMEOUT" ]; then
    report "etcd has not started in $JOIN_TIMEOUT seconds. Leaving, so that another node can join."
    remove_member && clear_node && sleep "$PERIOD"
  elif ! has_data; then
    run_etcd "$(configuration existing "$(listed_cluster)")"
  fi
}

# A process that still has the lost files open keeps running until the others can do without it.
replace_member() {
  if can_spare_member; then
    report 'This member has lost its data. Removing it, to join afresh.'
    remove_member
  else
    report "This member has lost its data, and cannot be replaced: $refusal."
  fi
}

tend_member() {
  if [ "$member_url" != "$peer_url" ]; then
    report "Changing the peer URL from $member_url to $peer_url."
    etcdctl --endpoints="$endpoint" member update "$id" --peer-urls="$peer_url" >/dev/null
  elif [ "$member_state" != started ]; then
    start_member
  elif ! has_data; then
    replace_member
  elif [ "$member_is_learner" = true ]; then
    report 'Asking for promotion.'
    etcdctl --endpoints="$endpoint" member promote "$id" >/dev/null
  else
    report "Member $id votes."
  fi
}

take_one_step() {
  # This needs no quorum, which after an outage depends on it.
  if has_data; then
    rm -f "$marker"
    run_etcd "$(settled_configuration)" || return
  elif [ -e "$marker" ] && [ -e "$manifest" ] && is_manifest_current; then
    report 'Waiting for the first member to start.'
    return
  fi

  if survey; then
    rm -f "$marker"
    if find_member "$NODE_NAME" "$peer_url"; then tend_member; else join_as_learner; fi
  elif [ -e "$marker" ]; then
    report 'Founding the cluster.'
    run_etcd "$(configuration new "$NODE_NAME=$peer_url")"
  else
    report 'Waiting for a cluster that has a quorum.'
  fi
}

# A folder that was deleted on the host stays empty in this container, whatever is put in its place.
check_mounts() {
  for folder in /etcd/data /etcd/state; do
    touch "$folder/.anchor" || die "Cannot write to $folder. Restarting, to mount it again."
  done
}

keep_membership() {
  trap 'exit 0' TERM INT
  rm -f /run/anchor/stopping
  while :; do
    check_mounts
    touch /run/anchor/busy
    [ -e /run/anchor/stopping ] || take_one_step
    rm -f /run/anchor/busy
    sleep "$PERIOD" &
    wait $!
  done
}

# Lets the current step finish, so that etcd is not left stopped between two manifests.
stop_between_steps() {
  touch /run/anchor/stopping
  while [ -e /run/anchor/busy ]; do sleep 1; done
}

case ${1-} in
  run) keep_membership ;;
  ready) has_data && is_manifest_current && is_healthy "$client_url" ;;
  pre-stop) stop_between_steps ;;
  check-removal) check_removal "$2" "$3" ;;
  remove) remove_with_snapshot "$2" "$3" ;;
  etcdctl) shift && exec etcdctl --endpoints="$client_url" "$@" ;;
  *) die 'Usage: anchor.sh run | ready | pre-stop | check-removal NODE ADDRESS | remove NODE ADDRESS | etcdctl ARGUMENTS' ;;
esac
