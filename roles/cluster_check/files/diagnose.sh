#!/bin/sh
# Prints what on this node may explain the failed step. Each further argument is the NODE=ADDRESS of a pod out of reach.
set -u
step=$1
shift

cause() {
  echo "cause $*"
}

check_units() {
  for unit in containerd kubelet; do
    ! systemctl cat $unit >/dev/null 2>&1 || systemctl --quiet is-active $unit || cause "$unit is not running."
  done
}

# The runtime reads the first configuration by name.
check_cni() {
  for file in /etc/cni/net.d/*; do
    case $file in *.conf | *.conflist | *.json) ;; *) continue ;; esac
    { grep -o '"type" *: *"[^"]*"' "$file" | cut -d '"' -f 4; echo loopback; } | sort -u | while read -r program; do
      [ -x "/opt/cni/bin/$program" ] || cause "the CNI program /opt/cni/bin/$program is missing, and ${file##*/} needs it."
    done
    return
  done
  cause 'there is no CNI configuration in /etc/cni/net.d.'
}

check_forwarding() {
  if [ "$(cat /proc/sys/net/ipv4/ip_forward)" = 0 ]; then
    cause 'forwarding is off: net.ipv4.ip_forward is 0.'
    return
  fi
  grep -lx 0 /proc/sys/net/ipv4/conf/*/forwarding | cut -d / -f 7 | grep -vx 'lo\|default' | while read -r interface; do
    cause "forwarding is off on $interface, although net.ipv4.ip_forward is 1: net.ipv4.conf.$interface.forwarding is 0."
  done
}

check_routes() {
  nodes=
  for peer; do
    ip route show match "${peer#*=}" | grep -qv '^\(default\|blackhole\|unreachable\|prohibit\) ' || nodes="$nodes, ${peer%%=*}"
  done
  [ -n "$nodes" ] || return 0
  advice=
  [ ! -e /etc/cni/pod-routes.sh ] || advice=' Read: systemctl status pod-routes'
  cause "there is no route to the pods of ${nodes#, }.$advice"
}

check_firewall() {
  ! systemctl --quiet is-active firewalld || cause 'the firewall firewalld is running, and may reject forwarded traffic.'
  rules=$(iptables -w -S FORWARD 2>/dev/null)
  echo "$rules" | grep -q -e '-j ufw-' && cause 'the firewall ufw is on, and may drop forwarded traffic.'
  echo "$rules" | grep -E -e '-j (REJECT|DROP)' | while read -r rule; do
    cause "a firewall rule rejects forwarded traffic: iptables $rule"
  done
  if echo "$rules" | grep -qx -e '-P FORWARD DROP' && ! echo "$rules" | grep -qE -e '^-A FORWARD -s [^ ]+ -j ACCEPT'; then
    cause 'the firewall drops forwarded traffic by default: iptables -P FORWARD DROP'
  fi
  # The tables named filter are those of iptables, and firewalld's was named above.
  nft list ruleset 2>/dev/null | awk '
    $1 == "table" { table = $2 " " $3; is_known = $3 == "kube-proxy" || $3 == "firewalld" || table ~ /^ip6? filter$/ }
    $1 == "chain" { chain = $2; is_forward = 0 }
    / hook forward / { is_forward = 1 }
    is_forward && !is_known && /[ \t](drop|reject)([ ;]|$)/ && !seen[table, chain]++ {
      print "cause a firewall rejects forwarded traffic: nft list chain " table " " chain
    }'
}

check_services() {
  grep -qsx kube-proxy /proc/[0-9]*/comm || cause 'kube-proxy is not running. Read: kubectl -n kube-system describe daemonset,pods -l k8s-app=kube-proxy'
  if [ -e /sys/class/net/cni0/bridge ] && ! grep -qsx 1 /proc/sys/net/bridge/bridge-nf-call-iptables; then
    cause "traffic on the pods' bridge passes by kube-proxy's rules: net.bridge.bridge-nf-call-iptables is not 1."
  fi
}

case $step in
  start) check_units; check_cni ;;
  pods) check_forwarding; check_routes "$@"; check_firewall ;;
  service | dns) check_services ;;
esac
