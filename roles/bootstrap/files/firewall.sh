#!/bin/sh
# Keeps firewalld and ufw open to the cluster, and prints "changed" if it had to change them.
#   open FIREWALLS PODS NODES API_PORT API_SOURCES   with lists separated by spaces
#   due, with the arguments of `open`                changes nothing, and prints "changed" if `open` has work
#   close                                            takes away what `open` added
set -eu
export LC_ALL=C
# The rules that were added to ufw. That it exists tells later runs that this role looks after the firewall.
record=$BOOTSTRAP_FOLDER/firewall
action=$1

missing_from() {
  grep -vxF -e "$1" | grep . || true
}

# Policies apply whichever zones the host has, and take no address or interface away from them.
# make_policy NAME EGRESS PRIORITY. A negative priority comes before the zones' rules, a positive one after them.
make_policy() {
  firewall-cmd --permanent --info-policy="$1" >/dev/null 2>&1 || firewall-cmd --quiet --permanent --new-policy="$1"
  firewall-cmd --quiet --permanent --policy="$1" --add-ingress-zone=ANY
  firewall-cmd --quiet --permanent --policy="$1" --add-egress-zone="$2"
  firewall-cmd --quiet --permanent --policy="$1" --set-priority="$3"
}

# set_rules POLICY RULES [--permanent]
set_rules() {
  policy=$1 wanted=$2
  shift 2
  present=$(firewall-cmd "$@" --policy="$policy" --list-rich-rules)
  for change in add remove; do
    if [ $change = add ]; then rules=$(echo "$wanted" | missing_from "$present"); else rules=$(echo "$present" | missing_from "$wanted"); fi
    [ -n "$rules" ] || continue
    [ "$action" = due ] || echo "$rules" | sed "s/^/--$change-rich-rule=/" | tr '\n' '\0' | xargs -0 firewall-cmd --quiet "$@" --policy="$policy"
    echo changed
  done
}

open_firewalld() {
  if ! firewall-cmd --info-policy=cluster-api >/dev/null 2>&1; then
    [ "$action" != due ] || { echo changed && return; }
    make_policy cluster-nodes HOST -1
    make_policy cluster-pods ANY -1
    make_policy cluster-api HOST 1
    firewall-cmd --quiet --reload
  fi
  input=$(for source in $pods $nodes; do echo "rule family=\"ipv4\" source address=\"$source\" accept"; done)
  api=$(for source in $api_sources; do echo "rule family=\"ipv4\" source address=\"$source\" port port=\"$api_port\" protocol=\"tcp\" accept"; done)
  forward=$(for end in source destination; do echo "rule family=\"ipv4\" $end address=\"$pods\" accept"; done)
  set_rules cluster-nodes "$input" --permanent
  set_rules cluster-nodes "$input"
  set_rules cluster-pods "$forward" --permanent
  set_rules cluster-pods "$forward"
  set_rules cluster-api "$api" --permanent
  set_rules cluster-api "$api"
}

close_firewalld() {
  [ -e /etc/firewalld/policies/cluster-nodes.xml ] || return 0
  for name in cluster-api cluster-pods cluster-nodes; do
    rm -f /etc/firewalld/policies/$name.xml*
    # Emptied rather than reloaded, which would forget what others have opened meanwhile.
    ! firewall-cmd --info-policy=$name >/dev/null 2>&1 || set_rules $name ''
  done
}

# run_ufw prepend|delete|'' RULE [OPTION]
run_ufw() {
  case $2 in
    route*) echo "${3:-} route $1 ${2#route }" ;;
    *) echo "${3:-} $1 $2" ;;
  esac | xargs ufw
}

ufw_lacks() {
  run_ufw prepend "$1" --dry-run | grep '^### tuple' | grep -qvxFf /etc/ufw/user.rules
}

# Rules for outsiders go below the host's own, whose bans then hold.
add_ufw_rule() {
  case $1 in
    *' port '* | 'route allow to '*)
      # Appending would turn a ban of the very same traffic into its opposite, which prepending never does.
      ufw_lacks "$1" || return 0
      run_ufw '' "$1"
      ;;
    *) run_ufw prepend "$1" ;;
  esac >/dev/null
}

# A rule that the host had before is not recorded, and so never deleted.
set_ufw_rules() {
  echo "$1" | missing_from '' | while read -r rule; do
    if [ "$action" = due ]; then
      ! ufw_lacks "$rule" || echo changed
      continue
    fi
    before=$(cksum /etc/ufw/user.rules)
    add_ufw_rule "$rule"
    [ "$(cksum /etc/ufw/user.rules)" = "$before" ] || { echo "$rule" >>"$record" && echo changed; }
  done
  sort -u "$record" | missing_from "$1" | while read -r rule; do
    [ "$action" != due ] || { echo changed && continue; }
    run_ufw delete "$rule" >/dev/null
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

if [ "$action" = close ]; then
  [ -e "$record" ] || exit 0
  close_firewalld
  ! command -v ufw >/dev/null || set_ufw_rules ''
  rm "$record"
  echo changed
  exit
fi

firewalls=$2 pods=$3 nodes=$4 api_port=$5 api_sources=$6
if [ ! -e "$record" ]; then
  [ "$action" != due ] || { echo changed && exit; }
  touch "$record"
fi
for firewall in $firewalls; do "open_$firewall"; done
