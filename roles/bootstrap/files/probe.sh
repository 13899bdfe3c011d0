#!/bin/sh
# Prints, as one line of JSON, what the preflight needs to know about this host.
set -u
vip=$1 wanted_interface=$2 wanted_address=$3 pods=$4 services=$5 patience=$6

json_list() {
  tr -s ' \n' '\n' | sed -n 's/^..*$/"&"/p' | sort -u | paste -s -d, -
}

has() {
  command -v "$1" >/dev/null 2>&1
}

# kubeadm from a run that was killed may still be at work.
[ ! -e "$BOOTSTRAP_FOLDER/lock" ] || flock -w "$patience" "$BOOTSTRAP_FOLDER/lock" true || {
  echo 'kubeadm from another run is still at work on this host' >&2
  exit 1
}

settings=
if [ -e "$BOOTSTRAP_FOLDER/joined" ]; then
  state=member
  settings=$(cat "$BOOTSTRAP_FOLDER/joined")
  [ -e /etc/kubernetes/kubelet.conf ] || state=damaged
elif [ -e "$BOOTSTRAP_FOLDER/attempt" ]; then
  state=unfinished
elif [ -e /etc/kubernetes/kubelet.conf ] || [ -e /etc/kubernetes/pki/ca.crt ] || [ -e /var/lib/etcd/member ]; then
  state=foreign
else
  state=fresh
fi

# Lines of "INTERFACE ADDRESS", as far as the settings allow them.
candidates=$(ip -o -4 address show scope global 2>/dev/null | awk -v vip="$vip" -v name="$wanted_interface" -v own="$wanted_address" '
  { sub("/.*", "", $4) }
  $4 != vip && (name == "" || $2 == name) && (own == "" || $4 == own) { print $2, $4 }')
interface_of() {
  sed -n 's/.*dev \([^ ]*\).*/\1/p'
}
on_link=$(ip -4 route show match "$vip" scope link 2>/dev/null | interface_of)
chosen=
for name in $on_link $(ip -4 route show default 2>/dev/null | interface_of); do
  [ -n "$chosen" ] || chosen=$(echo "$candidates" | awk -v name="$name" '$1 == name { print; exit }')
done
[ -n "$chosen" ] || [ -z "$wanted_interface$wanted_address" ] || chosen=$(echo "$candidates" | head -n 1)
interface=${chosen% *} address=${chosen#* }

vip_on_link=false
for name in $on_link; do [ "$name" != "$interface" ] || vip_on_link=true; done

# Whoever holds the address answers ARP, even behind a firewall.
vip_taken=false
if [ -n "$(ip -o address show to "$vip" 2>/dev/null)" ]; then
  vip_taken=true
elif [ $state = fresh ] && [ $vip_on_link = true ]; then
  ip neighbour flush to "$vip"
  if has ping; then ping -c 1 -W 1 "$vip"; else bash -c 'echo >"/dev/udp/$0/9"; sleep 1' "$vip"; fi >/dev/null 2>&1
  ip neighbour show to "$vip" | grep -q lladdr && vip_taken=true
fi

missing_modules=
grep -qw overlay /proc/filesystems || missing_modules=overlay
[ -d /proc/sys/net/bridge ] || missing_modules="$missing_modules br_netfilter"

package_manager=
for name in dnf apt-get; do ! has $name || package_manager=$name; done

overlapping() {
  for subnet in "$pods" "$services"; do
    [ -z "$(ip -o -4 address show to "$subnet" 2>/dev/null)" ] || echo "$subnet"
  done
}

missing_programs() {
  for name in flock ip iptables ss tar; do has $name || echo $name; done
  [ -d /run/systemd/system ] || echo systemd
}

printf '{"state": "%s", "settings": "%s", "interface": "%s", "address": "%s", ' "$state" "$settings" "$interface" "$address"
printf '"mtu": %s, ' "$(cat "/sys/class/net/$interface/mtu" 2>/dev/null || echo 0)"
printf '"vip_on_link": %s, "vip_taken": %s, "overlapping": [%s], ' $vip_on_link $vip_taken "$(overlapping | json_list)"
printf '"ports": [%s], ' "$(ss -Hltn 2>/dev/null | awk '{ sub(".*:", "", $4); print $4 }' | json_list)"
printf '"missing_modules": [%s], "missing_programs": [%s], ' "$(echo "$missing_modules" | json_list)" "$(missing_programs | json_list)"
printf '"swap": [%s], ' "$(awk 'NR > 1 { gsub(/["\\]/, "?"); print $1 }' /proc/swaps 2>/dev/null | json_list)"
printf '"free_kib": %s, ' "$(df -Pk /var/lib | awk 'NR == 2 { print $4 }')"
printf '"machine_id": "%s", "machine": "%s", ' "$(tr -dc '0-9a-zA-Z' </etc/machine-id)" "$(uname -m)"
printf '"kubelet_version": "%s", ' "$(kubelet --version 2>/dev/null | sed -n 's/^Kubernetes v//p')"
printf '"is_control_plane": %s, ' "$([ -e /etc/kubernetes/pki/apiserver.key ] && echo true || echo false)"
printf '"package_manager": "%s", "time": %s}\n' "$package_manager" "$(date +%s)"
