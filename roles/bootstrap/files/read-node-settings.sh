#!/bin/sh
# Prints, as YAML, what this member was last set up with: read-node-settings.sh RECORD VIP_MANIFEST
set -eu
record=$1 vip_manifest=$2

text_of() {
  echo '|2'
  [ ! -e "$1" ] || sed "s/^/$2/" "$1"
  echo
}

printf '%s\n' "record: $(cat "$record" 2>/dev/null || echo '{}')"
printf '%s\n' "founding_config: $(text_of "$BOOTSTRAP_FOLDER/kubeadm.yml" '  ')"
echo "address: '$(sed -n 's/.*--node-ip=\([0-9.]*\).*/\1/p' /var/lib/kubelet/kubeadm-flags.env 2>/dev/null)'"
echo "runs_containerd: $(systemctl is-active --quiet containerd && echo true || echo false)"
config=/etc/containerd/config.toml
grep -qs '^# Written by the bootstrap role' $config || config=/dev/null
printf '%s\n' "containerd_config: $(text_of $config '  ')"
echo "kubelet: '$(command -v kubelet)'"
echo "networks: [$(find /etc/cni/net.d -maxdepth 1 \( -name '*.conf' -o -name '*.conflist' \) 2>/dev/null | sed "s|.*/||; s|.*|'&'|" | paste -s -d, -)]"
echo "has_vip_pod: $([ -e "$vip_manifest" ] && echo true || echo false)"
echo "half_done: [$(find /var/lib/cluster-rollout -mindepth 2 -maxdepth 2 -name saved 2>/dev/null | cut -d / -f 5 | paste -s -d, -)]"
echo 'patches:'
for file in "$BOOTSTRAP_FOLDER"/patches/*.yaml; do
  [ ! -e "$file" ] || printf '%s\n' "  '$(basename "$file" .yaml)': $(text_of "$file" '    ')"
done
