#!/bin/sh
# On a control plane: `look` tells whether its etcd can be saved, `pack` makes backup.tar.gz, and `clear` removes it.
set -eu
umask 077
config=/etc/kubernetes
work=$BOOTSTRAP_FOLDER/backup
content=$work/content

image_of() {
  sed -n 's/^ *image: *//p' "$config/manifests/$1.yaml" | head -n 1
}

# The official image has no shell, and the host no etcdctl.
etcdctl() {
  pki=$config/pki/etcd
  container=$(ctr --namespace k8s.io containers list --quiet \
    'labels."io.kubernetes.container.name"==etcd,labels."io.kubernetes.pod.name"=="etcd-'"$NODE"'"' | head -n 1)
  image=$(ctr --namespace k8s.io containers info "${container:?etcd has no container on this host}" | sed -n 's/^    "Image": "\(.*\)",$/\1/p')
  ctr --namespace k8s.io run --rm --net-host --mount "type=bind,src=$pki,dst=$pki,options=rbind:ro" \
    --mount "type=bind,src=$content,dst=$content,options=rbind:rw" "$image" "cluster-backup-$$" \
    etcdctl --cacert $pki/ca.crt --cert $pki/healthcheck-client.crt --key $pki/healthcheck-client.key \
    --endpoints https://127.0.0.1:2379 "$@" </dev/null
}

etcd_answers() {
  kubectl --kubeconfig /dev/null --request-timeout=10s --server https://127.0.0.1:2379 --certificate-authority $config/pki/etcd/ca.crt \
    --client-certificate $config/pki/etcd/healthcheck-client.crt --client-key $config/pki/etcd/healthcheck-client.key \
    get --raw "$1" >/dev/null 2>&1 </dev/null
}

look() {
  if etcd_answers '/health?exclude=NOSPACE'; then echo healthy; elif etcd_answers /version; then echo running; else echo down; fi
}

# etcd appends the SHA-256 of what it sent.
verify_snapshot() {
  [ "$(head -c -32 "$1" | sha256sum | cut -c 1-64)" = "$(tail -c 32 "$1" | od -An -v -tx1 | tr -d ' \n')" ] ||
    { echo 'The snapshot does not match its checksum.' >&2 && exit 1; }
}

# What all control planes share. Without the file of --encryption-provider-config, the snapshot's Secrets are lost.
shared_files() {
  for name in ca.crt ca.key front-proxy-ca.crt front-proxy-ca.key etcd/ca.crt etcd/ca.key sa.key sa.pub; do echo "$config/pki/$name"; done
  sed -nE 's/^ *- --[a-z-]*-(config|config-file|policy-file|auth-file|ca-file)=(\/.*)/\2/p' $config/manifests/kube-apiserver.yaml
}

copy_files() {
  mkdir "$content/files" "$content/reference"
  shared_files | sort -u | while read -r file; do
    [ -f "$file" ] || { echo "unsaved $file" && continue; }
    mkdir -p "$content/files${file%/*}"
    cp -pL "$file" "$content/files$file"
  done
  cp -rL $config/manifests /var/lib/kubelet/config.yaml "$content/reference"
  kubectl --request-timeout=10s --namespace kube-system get configmaps kubeadm-config kubelet-config kube-proxy --ignore-not-found \
    --output yaml >"$content/reference/configmaps.yaml" 2>/dev/null </dev/null || rm "$content/reference/configmaps.yaml"
}

pack() {
  exec 9>"$BOOTSTRAP_FOLDER/lock"
  flock 9
  clear
  mkdir -p "$content"
  trap 'rm -rf "$content"' EXIT
  etcdctl snapshot save "$content/etcd.db" >"$work/log" 2>&1 || { tail -n 3 "$work/log" >&2 && exit 1; }
  verify_snapshot "$content/etcd.db"
  copy_files
  printf '{"format": 1, "time": %s, "node": "%s", "settings": "%s", "kubernetes": "%s", "etcd_image": "%s", "authority": "%s"}\n' \
    "$(date +%s)" "$NODE" "$(cat "$BOOTSTRAP_FOLDER/joined")" "$(image_of kube-apiserver | sed 's/@.*//; s/.*:v//')" "$(image_of etcd)" \
    "$(sha256sum <$config/pki/ca.crt | cut -c 1-64)" >"$content/backup.json"
  tar -C "$content" -czf "$work/backup.tar.gz" backup.json files reference etcd.db
}

clear() {
  rm -rf "$work"
}

"$@"
