# shellcheck shell=sh
# The arguments are what a control plane says of kube-proxy's DaemonSet, and "HOST ADDRESS:PORT WORDS" for each closed port.
proxy=$1
shift
routes=/etc/cni/pod-routes.sh

# check_setting NAME WHAT
check_setting() {
  [ "$(cat "/proc/sys/$(echo "$1" | tr . /)" 2>/dev/null)" = 0 ] || return 0
  files=$(grep -lsE "^ *$1 *= *0" /etc/sysctl.conf /etc/sysctl.d/*.conf /run/sysctl.d/*.conf | paste -s -d ' ' -)
  if [ -n "$files" ]; then
    problem "$1" "$2" "$1 is 0, as $files sets it." "Take it out of $files, which would undo a repair, and then: sysctl -w $1=1"
  else
    problem "$1" "$2" "$1 is 0." 'Set it to 1, now and at boot.' repair setting
  fi
}

check_routes() {
  missing=$(grep -E '^[0-9./]+ via [0-9.]+$' $routes | while read -r route; do
    ip route show | grep -qF "$route " || echo "$route"
  done)
  state=$(systemctl is-active pod-routes)
  if [ -n "$missing" ]; then
    problem routes "Routes to other nodes' pods are missing" "$missing
pod-routes.service, which keeps them, is $state." 'Restart pod-routes.service.' repair routes
  elif [ "$state" != active ]; then
    problem routes "Nothing keeps the routes to other nodes' pods" "pod-routes.service is $state." 'Start it.' repair routes
  fi
}

# Its rules outlive it, so Services work until their pods change.
check_proxy() {
  [ -z "$(pids_of kube-proxy)" ] && [ -n "$(pids_of kubelet)" ] || return 0
  log=$(find /var/log/pods/kube-system_kube-proxy-*/ -name '*.log' -size +0 2>/dev/null | sort | tail -n 1)
  if [ -n "$proxy" ]; then
    problem kube-proxy 'kube-proxy is not running, so Services are not kept up to date' "Of its DaemonSet, $proxy.
$([ -z "$log" ] || tail -n 2 "$log" | cut -d ' ' -f 4- | cut -c 1-400)" 'Read: kubectl -n kube-system describe daemonset kube-proxy' settles yes
  elif [ -e $routes ]; then
    problem kube-proxy 'kube-proxy is not running, so Services are not kept up to date' 'No control plane shows its DaemonSet.' \
      'If it was deleted, on a control plane: kubeadm init phase addon kube-proxy --config /var/lib/cluster-bootstrap/kubeadm.yml' settles yes
  fi
}

check_ports() {
  for port in $(printf '%s\n' "$@" | awk '{ sub(".*:", "", $2); print $2 }' | sort -u); do
    rules=$({ iptables-save; nft list ruleset; } 2>/dev/null | grep -w "$port" | grep -iE 'drop|reject' | head -n 3 | sed 's/^\s*/This host has the rule: /')
    tries=$(printf '%s\n' "$@" | awk -v port="$port" '$2 ~ ":" port "$"')
    problem "port $port" "Port $port is closed to $(echo "$tries" | cut -d ' ' -f 1 | paste -s -d , - | sed 's/,/, /g'), though a program listens" \
      "$(echo "$tries" | head -n 1 | cut -d ' ' -f 3-)
$rules" "Open it to the other nodes, in this host's firewall or on the way. Repair does not remove a rule that someone has set."
  done
}

check_setting net.ipv4.ip_forward "The node does not forward its pods' traffic"
if [ -e $routes ]; then
  check_setting net.bridge.bridge-nf-call-iptables 'Pods cannot reach Services whose pods are on this node'
  check_routes
fi
check_proxy
check_ports "$@"
