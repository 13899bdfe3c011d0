#!/bin/sh
# Returns this host to how it was before kubeadm ran: wipe.sh VIP delete|keep-a-copy
set -eu
vip=$1 mode=$2

if [ -d "$BOOTSTRAP_FOLDER" ]; then
  exec 9>"$BOOTSTRAP_FOLDER/lock"
  flock 9
  # Should this be interrupted, the next run sees an unfinished attempt and wipes again.
  [ ! -e "$BOOTSTRAP_FOLDER/joined" ] || mv "$BOOTSTRAP_FOLDER/joined" "$BOOTSTRAP_FOLDER/attempt"
fi

# Someone may have finished a failed attempt by hand and gone on to use it.
if [ "$mode" = keep-a-copy ]; then
  copy=$BOOTSTRAP_FOLDER/abandoned-$(date +%Y%m%dT%H%M%S)
  mkdir "$copy"
  rm -f /etc/kubernetes/bootstrap-kubelet.conf # holds a token
  [ ! -e /etc/kubernetes ] || cp -a /etc/kubernetes "$copy/"
else
  rm -rf "$BOOTSTRAP_FOLDER"/abandoned-*
fi

if command -v kubeadm >/dev/null; then
  # With a kubeconfig, kubeadm would wait for an API server that may be gone.
  rm -f /etc/kubernetes/admin.conf
  kubeadm reset --force --skip-phases remove-etcd-member --cri-socket unix:///run/containerd/containerd.sock </dev/null
fi
[ "$mode" != keep-a-copy ] || [ ! -e /var/lib/etcd/member ] || mv /var/lib/etcd/member "$copy/"
rm -rf /var/lib/etcd/member "$BOOTSTRAP_FOLDER/manifests" "$BOOTSTRAP_FOLDER"/settings-*.json /var/lib/cluster-rollout /run/cluster-bootstrap-*.yml
[ "$(readlink /root/.kube/config)" != /etc/kubernetes/admin.conf ] || rm /root/.kube/config

if [ -e /etc/cni/pod-routes.sh ]; then
  systemctl disable --now pod-routes || true
  sh /etc/cni/pod-routes.sh remove
  rm -rf /etc/cni/pod-routes.sh /etc/systemd/system/pod-routes.service /etc/cni/net.d/10-routed.conflist /var/lib/cni/networks/routed
fi

ip -o -4 address show to "$vip" | while read -r _ interface _ address _; do ip address delete "$address" dev "$interface"; done

# What kube-proxy leaves behind, in each of its modes.
for family in ip ip6; do nft delete table $family kube-proxy 2>/dev/null || true; done
ip link delete kube-ipvs0 2>/dev/null || true
if iptables-save 2>/dev/null | grep -q KUBE-; then
  iptables-save | grep -v KUBE- | iptables-restore
fi

rm -f "$BOOTSTRAP_FOLDER/attempt" "$BOOTSTRAP_FOLDER/kubeadm.yml" "$BOOTSTRAP_FOLDER/kubeadm.log"
