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
    answer=$("$@" "$url/health" 2>&1)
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
record state "${own%% *}" answer "${own#* }"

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
