#!/bin/sh
# The steps of a restore on one host, in the order of the functions below.
set -eu
trap '' HUP
config=/etc/kubernetes
work=$BOOTSTRAP_FOLDER/restore
# Beside the data, so that it is put in place by a rename.
staged=$DATA/restored
COMPONENTS='etcd kube-apiserver kube-controller-manager kube-scheduler'

# A killed run's step may still be at work.
lock() {
  exec 9>"$BOOTSTRAP_FOLDER/lock"
  flock 9
}

quietly() {
  said=$("$@" 2>&1 </dev/null) || { echo "$said" | tail -n 5 >&2 && exit 1; }
}

phase() {
  quietly kubeadm init phase "$@" --config "$work/kubeadm.yml"
}

look() {
  printf '{"authority": "%s", "restored": "%s"}\n' \
    "$([ ! -e $config/pki/ca.crt ] || sha256sum <$config/pki/ca.crt | cut -c 1-64)" "$(find "$work/restored" -mmin -60 -exec cat {} + 2>/dev/null)"
}

begin() {
  lock
  rm -rf "$work" "$staged"
  mkdir -m 700 "$work"
}

images() {
  kubeadm config images list --config "$work/kubeadm.yml" </dev/null
}

# The official image has no shell, and the host no etcdutl.
in_image() {
  ctr --namespace k8s.io run --rm --mount "type=bind,src=$work,dst=$work,options=rbind:ro" \
    --mount "type=bind,src=$DATA,dst=$DATA,options=rbind:rw" "$image" "cluster-restore-$$" "$@" </dev/null
}

# stage IMAGE MEMBERS TOKEN BUMP: makes the member's new data, which verifies the snapshot. Prints "unbumped" if etcd cannot bump.
stage() {
  lock
  image=$1 members=$2 token=$3 bump=$4
  tar -C "$work" -xzpf "$work/backup.tar.gz" --no-same-owner etcd.db files
  rm "$work/backup.tar.gz"
  [ -d "$DATA" ] || { mkdir -p "$DATA" && chmod 700 "$DATA"; }
  # etcdutl came with 3.5, though not in every image, and etcdctl lost the command with 3.6.
  for tool in etcdutl etcdctl ''; do
    [ -n "$tool" ] || {
      echo "No program in $image restores a snapshot. Set cluster_restore_etcd_image to an image of that etcd with etcdutl." >&2
      in_image etcdutl version >&2
      exit 1
    }
    flags=$(in_image "$tool" snapshot restore --help 2>&1) && echo "$flags" | grep -q -e --initial-cluster && break
  done
  set -- --bump-revision "$bump" --mark-compacted
  echo "$flags" | grep -q -e --bump-revision || { set -- && echo unbumped; }
  quietly in_image "$tool" snapshot restore "$work/etcd.db" --data-dir "$staged" --name "$NODE" --initial-cluster "$members" \
    --initial-cluster-token "$token" --initial-advertise-peer-urls "https://$ADDRESS:2380" "$@"
  echo "$members" >"$work/members"
  rm "$work/etcd.db"
}

# Without their manifests, the old programs stay away even if the host reboots.
retire() {
  lock
  kept=$BOOTSTRAP_FOLDER/abandoned-$1
  mkdir -p "$kept"
  [ -e "$kept/kubernetes" ] || cp -a $config "$kept/"
  [ -e "$BOOTSTRAP_FOLDER/joined" ] || echo "$2" >"$BOOTSTRAP_FOLDER/attempt"
  systemctl stop kubelet
  for name in $COMPONENTS; do rm -f "$config/manifests/$name.yaml"; done
}

# replace KEPT ID
replace() {
  lock
  kept=$BOOTSTRAP_FOLDER/abandoned-$1
  if [ -e "$staged" ]; then
    [ ! -e "$DATA/member" ] || [ ! -e "$staged/member" ] || mv "$DATA/member" "$kept/"
    [ ! -e "$staged/member" ] || mv "$staged/member" "$DATA/"
    rmdir "$staged"
  fi
  (cd "$work/files" && find . -type f) | while read -r file; do
    mkdir -p "/${file%/*}" "$kept/files/${file%/*}"
    [ ! -e "/$file" ] || [ -e "$kept/files/$file" ] || cp -pL "/$file" "$kept/files/$file"
    cp -p "$work/files/$file" "/$file"
  done
  # They may have expired, or name an address that the host no longer has.
  for name in apiserver apiserver-kubelet-client apiserver-etcd-client front-proxy-client etcd/server etcd/peer etcd/healthcheck-client; do
    rm -f "$config/pki/$name.crt" "$config/pki/$name.key"
  done
  for name in admin super-admin kubelet controller-manager scheduler; do rm -f "$config/$name.conf"; done
  rm -f /var/lib/kubelet/pki/kubelet-client-*
  phase certs all
  phase kubeconfig all
  phase etcd local
  # kubeadm names this member alone, which would start a cluster of its own if it lost its data.
  sed -i "s|--initial-cluster=.*|--initial-cluster=$(cat "$work/members")|" $config/manifests/etcd.yaml
  phase control-plane all
  phase kubelet-start
  echo "$2" >"$work/restored"
}

is_known() {
  [ -e /var/lib/kubelet/pki/kubelet-client-current.pem ] && kubectl --request-timeout=5s get node "$NODE" </dev/null
}

# settle SETTINGS SECONDS: what `kubeadm init` and the bootstrap do once the API answers.
settle() {
  deadline=$(($(date +%s) + $2))
  until said=$(is_known 2>&1); do
    [ "$(date +%s)" -lt $deadline ] || {
      echo "The API has not come up with this node: $(echo "$said" | tail -n 1) See /var/log/pods/kube-system_* and kubelet's log." >&2
      exit 1
    }
    sleep 2
  done
  lock
  phase kubelet-finalize all
  role=$(kubectl --request-timeout=10s get node "$NODE" --output 'jsonpath={.metadata.labels}' </dev/null)
  if ! echo "$role" | grep -qF node-role.kubernetes.io/control-plane; then
    phase mark-control-plane
    kubectl annotate --overwrite node "$NODE" kubeadm.alpha.kubernetes.io/cri-socket=unix:///run/containerd/containerd.sock </dev/null
  fi
  copies=$BOOTSTRAP_FOLDER/manifests/$(kubeadm version --output short)
  mkdir -p "$copies"
  for name in $COMPONENTS; do cp "$config/manifests/$name.yaml" "$copies/"; done
  echo "$1" >"$BOOTSTRAP_FOLDER/joined"
  rm -f "$BOOTSTRAP_FOLDER/attempt"
}

# A new kube-proxy takes a chain that exists for complete, even one that the old one emptied when the API server left.
drop_proxy_rules() {
  for container in $(ctr --namespace k8s.io containers list --quiet 'labels."io.kubernetes.container.name"==kube-proxy'); do
    # Only the one that runs can, and only in nftables mode.
    ctr --namespace k8s.io tasks exec --exec-id "cluster-restore-$$" "$container" nft delete table ip kube-proxy </dev/null 2>/dev/null || true
  done
}

end() {
  rm -rf "$work" "$staged"
}

"$@"
