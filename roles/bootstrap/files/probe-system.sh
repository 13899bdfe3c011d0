#!/bin/sh
# Prints, as one line of JSON, what this host has installed and what stands in a node's way:
# probe-system.sh PACKAGE_MANAGER [MISSING_MODULE...]
set -u
export LC_ALL=C
package_manager=$1
shift
config=/etc/containerd/config.toml
downloads=/var/cache/cluster-bootstrap

json_list() {
  sed -n 's/["\\]/?/g; s/^..*$/"&"/p' | sort -u | paste -s -d, -
}

answer() {
  if "$@" >/dev/null 2>&1; then echo true; else echo false; fi
}

version_from() {
  output=$("$@" 2>&1 </dev/null) && echo "$output" | grep -oE '(^| )v?[0-9]+\.[0-9]+\.[0-9]+' | head -n 1 | tr -d ' v' | grep .
}

# What was last downloaded tells the version of a program that is lost or broken. Not every download is executable.
downloaded_version() (
  [ -f "$downloads/$1" ] && copy=$(mktemp -d) || exit
  trap 'rm -rf "$copy"' EXIT
  program=$copy/${1##*/}
  install "$downloads/$1" "$program" && shift && version_from "$program" "$@"
)

# Programs that came as packages say nothing about which release to download.
versions() {
  echo "kubernetes $(version_from kubelet --version || version_from kubeadm version --output short || downloaded_version bin/kubelet --version)"
  echo "pause $(sed -n 's|^ *sandbox_image = ".*/pause:\([0-9A-Za-z._-]*\)"$|\1|p' $config 2>/dev/null | head -n 1)"
  echo "packaged_containerd $(version_from /usr/bin/containerd --version)"
  [ -e /usr/local/bin/containerd ] || [ -e /usr/local/bin/runc ] || [ -d $downloads/bin ] || return 0
  echo "containerd $(version_from /usr/local/bin/containerd --version || downloaded_version bin/containerd --version)"
  echo "runc $(version_from /usr/local/bin/runc --version || downloaded_version bin/runc --version)"
  echo "cni $(version_from /opt/cni/bin/bridge || downloaded_version cni/bridge)"
}

containerd_package() {
  case $package_manager in
    apt-get) dpkg-query -S /usr/bin/containerd | sed -n 's/^\([^ :]*\):.*/\1/p' ;;
    dnf) name=$(rpm -qf --qf '%{NAME}' /usr/bin/containerd) && echo "$name" ;;
  esac 2>/dev/null
}

config_is_as_packaged() {
  case $package_manager in
    apt-get) dpkg-query -W -f '${Conffiles}\n' | grep -F " $config $(md5sum <$config | cut -c 1-32)" ;;
    dnf) rpm -qf --dump $config | grep "^$config .* $(sha256sum <$config | cut -c 1-64) " ;;
    *) false ;;
  esac
}

settings() {
  tr -d ' \t\r' | tr "'" '"' | grep -v -e '^#' -e '^$'
}

# Docker's package only turns the CRI off, and kubeadm's guide changes two lines of the defaults.
has_own_config() {
  [ -e $config ] && ! grep '^# Written by the bootstrap role' $config && ! config_is_as_packaged || return 1
  settings <$config | grep -vxF -e "$(containerd config default | settings)" |
    grep -vxE 'version=[0-9]|disabled_plugins=\[("cri")?\]|SystemdCgroup=true|sandbox(_image)?="registry.k8s.io/pause:.*"'
}

config_lacks() {
  [ "$own_config" = true ] || return 0
  effective=$({ containerd config dump 2>/dev/null || cat $config; } | settings)
  ! echo "$effective" | grep -qE '^disabled_plugins=.*[".]cri[".]' || echo 'the CRI out of disabled_plugins'
  echo "$effective" | grep -qx SystemdCgroup=true || echo 'SystemdCgroup = true'
  ! echo "$effective" | grep '^bin_dir' | grep -q / || echo "$effective" | grep -q '^bin_dir.*"/opt/cni/bin/*"' ||
    echo '/opt/cni/bin as the bin_dir of the CNI'
}

selinux_enforces() {
  mode=$(getenforce) || return 1
  [ "$mode" = Enforcing ] || { [ "$mode" = Permissive ] && grep '^SELINUX=enforcing' /etc/selinux/config; }
}

firewalls() {
  ! firewall-cmd --state >/dev/null 2>&1 || echo firewalld
  ! { grep -qi '^ENABLED=.\?yes' /etc/ufw/ufw.conf && iptables -w -S ufw-user-input; } >/dev/null 2>&1 || echo ufw
}

# Rich rules and forwarded ports follow a tab. Interfaces are left out: NetworkManager and Docker set them at run time.
firewalld_openings() {
  firewall-cmd "$@" --list-all-zones | awk '
    /^[^ \t]/ { zone = $1 }
    $1 ~ /^(services|ports|sources|protocols|source-ports|icmp-blocks):$/ { for (i = 2; i <= NF; i++) print zone, $i }
    /^ +(masquerade|forward): yes/ || /^\t/ { $1 = $1; if (NF) print zone, $0 }'
}

# The first opening needs a reload, which forgets these.
firewalld_unsaved() {
  [ ! -e "$BOOTSTRAP_FOLDER/firewall" ] && echo "$active" | grep -qx firewalld || return 0
  firewalld_openings | grep -vxF -e "$(firewalld_openings --permanent)"
}

# Chains that drop whatever no rule accepts, as "FAMILY TABLE CHAIN policy|rule".
closed_chains() {
  iptables -w -S 2>/dev/null | awk '
    $1 == "-P" && $3 == "DROP" { print "ip filter", $2, "policy" }
    $2 ~ /^(INPUT|FORWARD|OUTPUT)$/ && $3 == "-j" && $4 ~ /^(DROP|REJECT)$/ { print "ip filter", $2, "rule" }'
  nft --stateless --terse list ruleset 2>/dev/null | awk '
    $1 == "table" { table = $2 " " $3; is_judged = $2 ~ /^(ip|inet)$/ && $3 != "firewalld" }
    $1 == "chain" { chain = $2; is_hooked = 0 }
    is_judged && / hook (input|forward|output) / { is_hooked = 1; if (/policy drop/) print table, chain, "policy" }
    is_hooked && /^[ \t]*(counter |log (prefix "[^"]*" )?)*(drop|reject)( |$)/ { print table, chain, "rule" }'
}

# Pod networks add their own rules to iptables' FORWARD, whose policy Docker sets. ufw sets that of INPUT too.
unmanaged_chains() {
  managed=FORWARD
  ! echo "$active" | grep -qx ufw || managed='FORWARD|INPUT'
  closed_chains | grep -vxE "ip filter ($managed) policy" | sed 's/ [a-z]*$//'
}

# containerd's ordinary release is linked with glibc 2.35, and Rocky 9 has 2.34. Where it runs anyway, it stays.
needs_static_build() {
  ! getconf GNU_LIBC_VERSION | awk '{ split($2, part, ".") } END { exit !(part[2] >= 35) }' &&
    ! { /usr/local/bin/containerd --version && ldd /usr/local/bin/containerd; }
}

local_programs() {
  for name in containerd kubeadm kubelet; do [ ! -e /usr/local/bin/$name ] || echo /usr/local/bin/$name; done
}

active=$(firewalls)
own_config=$(answer has_own_config)
printf '{"versions": {%s}, ' "$(versions | sed -n 's/^\(.*\) \(..*\)$/"\1": "\2"/p' | paste -s -d, -)"
printf '"containerd_package": "%s", "local_programs": [%s], ' "$(containerd_package)" "$(local_programs | json_list)"
printf '"has_own_config": %s, "config_lacks": [%s], ' "$own_config" "$(config_lacks | json_list)"
printf '"runs_docker": %s, "needs_static_build": %s, ' "$(answer systemctl is-active docker.service)" "$(answer needs_static_build)"
printf '"has_cgroup_v2": %s, ' "$(answer test -e /sys/fs/cgroup/cgroup.controllers)"
printf '"selinux_enforces": %s, "kernel": "%s", ' "$(answer selinux_enforces)" "$(uname -r)"
printf '"absent_modules": [%s], ' "$(for name; do modprobe -n "$name" >/dev/null 2>&1 || echo "$name"; done | json_list)"
printf '"firewalls": [%s], "firewalld_unsaved": [%s], ' "$(echo "$active" | json_list)" "$(firewalld_unsaved | json_list)"
printf '"firewall_opened": %s, ' "$(answer test -e "$BOOTSTRAP_FOLDER/firewall")"
printf '"closed_chains": [%s]}\n' "$(unmanaged_chains | json_list)"
