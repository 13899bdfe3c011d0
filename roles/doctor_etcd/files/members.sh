# Prints how this host's etcd is, and then each member. The arguments are its URL, those of others, and a curl command.
own_url=$1 other_urls=$2
shift 2

[ -e "$MANIFEST_DIR/etcd.yaml" ] || [ -e "$CONFIG_DIR/pki/etcd/peer.crt" ] || [ -e /var/lib/etcd/member ] || {
  record state absent
  exit
}

# Twice, so that one slow answer is not taken for an outage.
health() (
  url=$1
  shift
  for attempt in 1 2; do
    answer=$("$@" "$url/health?exclude=NOSPACE" 2>&1)
    case $?:$answer in
      0:*'"health":"true"'*) state=healthy answer= && break ;;
      0:*) state=unhealthy ;;
      7:*) state=down && break ;;
      28:*) state=silent ;;
      *) state=unknown ;;
    esac
  done
  echo "$state" "$(echo "$answer" | head -n 1)"
)

field() {
  echo "$2" | sed -n "s/.*\"$1\":\[\{0,1\}\"\([^\"]*\)\".*/\1/p"
}

own=$(health "$own_url" "$@")
data=$(manifest_flag etcd data-dir)
status=$([ "${own%% *}" = down ] || "$@" --data '{}' "$own_url/v3/maintenance/status" 2>/dev/null)
log=$(ls -t /var/log/pods/kube-system_etcd-*/etcd/*.log 2>/dev/null | while read -r file; do [ ! -s "$file" ] || echo "$file"; done | head -n 1)
record state "${own%% *}" answer "${own#* }" data "$data" \
  wiped "$([ -z "$data" ] || ls "$data"/member/wal/*.wal >/dev/null 2>&1 || echo yes)" \
  log "$([ "${own%% *}" != down ] || [ -z "$log" ] || tail -n 2 "$log" | cut -d ' ' -f 4- | cut -c 1-400)" \
  alarms "$(echo "$status" | grep -o 'alarm:[A-Z]*' | cut -d : -f 2 | sort -u)" \
  size "$(field dbSize "$status")" used "$(field dbSizeInUse "$status")" quota "$(manifest_flag etcd quota-backend-bytes)"

list=
for url in "$own_url" $other_urls; do
  list=$("$@" --fail --data '{}' "$url/v3/cluster/member/list" 2>/dev/null) && break
done
addresses=$(ip -o address | awk '{ sub("/.*", "", $4); print $4 }')
own_id=$([ "$url" != "$own_url" ] || field member_id "$list")

echo "$list" | tr '{' '\n' | grep '"peerURLs"' | {
  while read -r member; do
    {
      name=$(field name "$member") url=$(field clientURLs "$member") peer=$(field peerURLs "$member")
      address=$(echo "$peer" | sed 's|.*//\[\{0,1\}||; s|\]\{0,1\}:[0-9]*$||')
      is_own=$(if [ -n "$own_id" ]; then [ "$(field ID "$member")" = "$own_id" ]; else echo "$addresses" | grep -qxF "$address"; fi && echo yes)
      learner=$(echo "$member" | grep -q '"isLearner":true' && echo learner)
      found=$([ -z "$url" ] && echo 'unstarted ' || health "$url" "$@")
      record name "${name:-$peer}" address "$address" state "${found%% *}" own "$is_own" learner "$learner" \
        line "$name ${url:-$peer} ${learner:+learner, }$found"
    } &
  done
  wait
} | sort
