#!/bin/sh
# Has kubeadm make this node's files from its old settings and from its new ones. Only those that differ are due.
#   compare RECORD   prints what is due, as YAML, and changes nothing
#   install RECORD   installs it, and keeps the new settings
#   proxy            prints kube-proxy's objects for the old settings and then for the new
#   publish PART...  stores kubeadm's or kubelet's new settings in the ConfigMaps from which nodes join and upgrade
# Each line of standard input is a file's name and, as JSON, a document to add to it.
set -eu
umask 077
action=$1 record=${2:-}
pki=/etc/kubernetes/pki
work=$(mktemp -d /run/cluster-settings.XXXXXX)
trap 'rm -rf "$work"' EXIT
cd "$work"

mkdir -p old/patches new/patches
cp -R "$BOOTSTRAP_FOLDER/patches/." old/patches
grep . | while read -r name document; do
  [ ! -e "$name" ] || echo --- >>"$name"
  printf '%s\n' "$document" >>"$name"
done

# kubeadm would take a worker's ca.crt, which has no key beside it, for an external authority with parts missing.
if [ ! -e $pki/apiserver.key ]; then
  sed -i "s|\"certificatesDir\": \"$pki\"|\"certificatesDir\": \"$work/pki\"|" old/kubeadm.yml new/kubeadm.yml
fi

quietly() {
  "$@" >"$work/said" 2>&1 </dev/null || {
    echo "kubeadm says: $(grep -v -e '^To see the stack trace' -e '^\[' "$work/said" | tail -n 3)" >&2
    exit 1
  }
}

# Of a misspelt key for kubelet or kube-proxy, kubeadm only warns.
validate() {
  quietly kubeadm config validate --config new/kubeadm.yml
  unknown=$(grep -o 'unknown field [^,]*' "$work/said" | sort -u | paste -s -d ' ' -)
  [ -z "$unknown" ] || { echo "kubeadm says: $unknown" >&2 && exit 1; }
}

# dry_run SIDE PHASE...: leaves the phase's files somewhere below SIDE/made.
dry_run() (
  cd "$1"
  shift
  mkdir -p made
  quietly env KUBEADM_INIT_DRYRUN_DIR="$PWD/made" kubeadm init phase "$@" --config kubeadm.yml --dry-run
)

made() {
  find "$1/made" -name "$2" | head -n 1
}

# kubeadm writes the manifest of a first member, which would start a cluster of its own if it lost its data.
keep_members() {
  running=/etc/kubernetes/manifests/etcd.yaml
  grep -E '^ *- --initial-cluster(-state)?=' $running >members || return 0
  sed -i -e '/^ *- --initial-cluster=/ r members' -e '/^ *- --initial-cluster\(-state\)\{0,1\}=/ d' "$1"
}

# Lines of "TARGET SOURCE".
files_due() {
  for side in old new; do
    dry_run $side kubelet-start
    sed -i "s|$work/pki|$pki|" "$(made $side config.yaml)"
    [ ! -e $pki/apiserver.key ] || dry_run $side control-plane all
    [ ! -e $pki/etcd/peer.key ] || { dry_run $side etcd local && keep_members "$(made $side etcd.yaml)"; }
  done
  for name in config.yaml etcd.yaml kube-apiserver.yaml kube-controller-manager.yaml kube-scheduler.yaml; do
    source=$(made new $name) target=/etc/kubernetes/manifests/$name
    [ $name != config.yaml ] || target=/var/lib/kubelet/$name
    [ -z "$source" ] || cmp -s "$source" "$(made old $name)" || cmp -s "$source" $target || echo "$target $source"
  done
  [ ! -e certificates ] || certificates_due
}

# kubeadm keeps a certificate that is there, so it is shown a folder that has only the authorities.
certificates_due() {
  mkdir -p pki/etcd
  for name in ca.crt ca.key etcd/ca.crt etcd/ca.key; do [ ! -e $pki/$name ] || cp $pki/$name pki/$name; done
  sed "/\"ClusterConfiguration\"/ s|\"certificatesDir\": \"[^\"]*\"|\"certificatesDir\": \"$work/pki\"|" new/kubeadm.yml >pki/kubeadm.yml
  grep -vx -e --- certificates | while read -r phase; do
    quietly kubeadm init phase certs "$phase" --config pki/kubeadm.yml
    for name in key crt; do echo "$pki/$(echo "$phase" | tr - /).$name pki/$(echo "$phase" | tr - /).$name"; done
  done
}

compare() {
  echo "files: [$(cut -d ' ' -f 1 due | paste -s -d, -)]"
  echo "images: [$(awk '/manifests/ { print $2 }' due | xargs -r sed -n 's/^ *\(- \)\{0,1\}image: \(.*\)/"\2"/p' | paste -s -d, -)]"
  echo 'texts:'
  grep '\.yaml$' due | while read -r target source; do
    echo "  $target: |2"
    sed 's/^/    /' "$source"
  done
}

# kubelet passes over a name that starts with a dot.
put() {
  cp "$1" "${2%/*}/.${2##*/}.new"
  [ ! -e "$2" ] || chmod --reference "$2" "${2%/*}/.${2##*/}.new"
  mv "${2%/*}/.${2##*/}.new" "$2"
}

install() {
  copies=$BOOTSTRAP_FOLDER/manifests/$(kubeadm version --output short)
  while read -r target source; do
    put "$source" "$target"
    # `deployctl doctor` compares the manifests with these.
    case $target in */manifests/*) mkdir -p "$copies" && put "$source" "$copies/${target##*/}" ;; esac
  done <due
  rm -f "$BOOTSTRAP_FOLDER"/patches/*.yaml
  cp -R new/patches/. "$BOOTSTRAP_FOLDER/patches"
  put record "$record"
}

case $action in
  compare | install)
    validate
    files_due >due
    $action
    ;;
  proxy)
    validate
    for side in old new; do kubeadm init phase addon kube-proxy --config $side/kubeadm.yml --print-manifest; done
    ;;
  publish)
    cd new
    shift
    for part; do quietly kubeadm init phase upload-config "$part" --config kubeadm.yml; done
    ;;
esac
