#!/bin/sh
# Pulls each of the images that containerd lacks, or says why it cannot.
set -eu

# As containerd lists it: with a registry, and with a digest or else a tag.
full_name() {
  case $1 in
    localhost/* | *[.:]*/*) name=$1 ;;
    */*) name=docker.io/$1 ;;
    *) name=docker.io/library/$1 ;;
  esac
  case ${name##*/} in
    *@*) echo "$name" | sed 's|:[^:/@]*@|@|' ;;
    *:*) echo "$name" ;;
    *) echo "$name:latest" ;;
  esac
}

# Only crictl goes the way that kubelet does, with all mirrors and credentials of containerd's configuration.
pull() {
  if command -v crictl >/dev/null; then
    crictl --runtime-endpoint unix:///run/containerd/containerd.sock pull "$1"
  else
    ctr --namespace k8s.io images pull --hosts-dir /etc/containerd/certs.d "$1"
  fi
}

present=$(ctr --namespace k8s.io images list --quiet 2>&1) || {
  echo "containerd does not list its images: $present"
  exit 1
}
for image; do
  name=$(full_name "$image")
  echo "$present" | grep -qxF -e "$name" || said=$(pull "$name" 2>&1 </dev/null) || {
    echo "the image $image is not on the node, and cannot be pulled: $(echo "$said" | tail -n 1)"
    exit 1
  }
done
