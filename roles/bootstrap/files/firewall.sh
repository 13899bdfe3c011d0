#!/bin/sh
# Keeps firewalld and ufw open to the cluster, and prints "changed" if it had to change them.
#   open FIREWALLS PODS NODES API_PORT API_SOURCES   with lists separated by spaces
#   close                                            takes away what `open` added
set -eu
export LC_ALL=C
# The rules that were added to ufw. That it exists tells later runs that this role looks after the firewall.
record=$BOOTSTRAP_FOLDER/firewall

missing_from() {
  grep -vxF -e "$1" | grep . || true
}

# Policies apply whichever zones the host has, and take no address or interface away from them.
make_policy() {
  firewall-cmd --permanent --info-policy="$1" >/dev/null 2>&1 || firewall-cmd --quiet --permanent --new-policy="$1"
  firewall-cmd --quiet --permanent --policy="$1" --add-ingress-zone=ANY
  firewall-cmd --quiet --permanent --policy="$1" --add-egress-zone="$2"
}

# set_rules POLICY RULES [--permanent]
set_rules() {
  policy=$1 wanted=$2
  shift 2
  present=$(firewall-cmd "$@" --policy="$policy" --list-rich-rules)
  for change in add remove; do
    if [ $change = add ]; then rules=$(echo "$wanted" | missing_from "$present"); else rules=$(echo "$present" | missing_from "$wanted"); fi
    [ -n "$rules" ] || continue
    echo "$rules" | sed "s/^/--$change-rich-rule=/" | tr '\n' '\0' | xargs -0 firewall-cmd --quiet "$@" --policy="$policy"
    echo changed
  done
}

open_firewalld() {
  if ! firewall-cmd --info-policy=cluster-pods >/dev/null 2>&1; then
    make_policy cluster-nodes HOST
    make_policy cluster-pods ANY
    firewall-cmd --quiet --reload
  fi
  input=$(
    for source in $pods $nodes; do echo "rule family=\"ipv4\" source address=\"$source\" accept"; done
    for source in $api_sources; do echo "rule family=\"ipv4\" source address=\"$source\" port port=\"$api_port\" protocol=\"tcp\" accept"; done
  )
  forward=$(for end in source destination; do echo "rule family=\"ipv4\" $end address=\"$pods\" accept"; done)
  set_rules cluster-nodes "$input" --permanent
  set_rules cluster-nodes "$input"
  set_rules cluster-pods "$forward" --permanent
  set_rules cluster-pods "$forward"
}

close_firewalld() {
  [ -e /etc/firewalld/policies/cluster-nodes.xml ] || return 0
  rm -f /etc/firewalld/policies/cluster-nodes.xml* /etc/firewalld/policies/cluster-pods.xml*
  # Emptied rather than reloaded, which would forget what others have opened meanwhile.
  firewall-cmd --info-policy=cluster-pods >/dev/null 2>&1 || return 0
  set_rules cluster-nodes ''
  set_rules cluster-pods ''
}

# run_ufw prepend|delete RULE
run_ufw() {
  case $2 in
    route*) echo "route $1 ${2#route }" ;;
    *) echo "$1 $2" ;;
  esac | xargs ufw >/dev/null
}

# A rule that the host had before is not recorded, and so never deleted.
set_ufw_rules() {
  echo "$1" | missing_from '' | while read -r rule; do
    before=$(cksum /etc/ufw/user.rules)
    run_ufw prepend "$rule"
    [ "$(cksum /etc/ufw/user.rules)" = "$before" ] || { echo "$rule" >>"$record" && echo changed; }
  done
  sort -u "$record" | missing_from "$1" | while read -r rule; do
    run_ufw delete "$rule"
    rest=$(missing_from "$rule" <"$record")
    echo "$rest" >"$record"
    echo changed
  done
}

open_ufw() {
  set_ufw_rules "$(
    for source in $pods $nodes; do echo "allow from $source"; done
    for source in $api_sources; do echo "allow from $source to any port $api_port proto tcp"; done
    for end in from to; do echo "route allow $end $pods"; done
  )"
}

if [ "$1" = close ]; then
  [ -e "$record" ] || exit 0
  close_firewalld
  ! command -v ufw >/dev/null || set_ufw_rules ''
  rm "$record"
  echo changed
  exit
fi

firewalls=$2 pods=$3 nodes=$4 api_port=$5 api_sources=$6
touch "$record"
for firewall in $firewalls; do "open_$firewall"; done
