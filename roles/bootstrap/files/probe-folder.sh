#!/bin/sh
# Prints, as one line of JSON, what an offline folder lacks, its images, and the versions of its programs if they run here.
set -u
folder=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# A file that was just downloaded is not executable yet.
version_of() {
  program=$folder/bin/$1
  shift
  [ -x "$program" ] || { cp "$program" "$scratch/program" && program=$scratch/program && chmod +x "$program"; } || return 0
  "$program" "$@" </dev/null | grep -oE '(^| )v?[0-9]+\.[0-9]+\.[0-9]+' | head -n 1 | tr -d ' v'
} 2>/dev/null

missing() {
  for name in kubeadm kubelet kubectl containerd ctr; do [ -e "$folder/bin/$name" ] || echo "\"bin/$name\""; done
}

# Archives of `docker save` and `ctr images export` both list their tags in manifest.json.
images() {
  for archive in "$folder"/images/*.tar; do
    tar -xOf "$archive" manifest.json 2>/dev/null | tr -d ' \n' | grep -o '"RepoTags":\[[^]]*' | cut -d[ -f2 | grep .
  done
}

printf '{"images": [%s], ' "$(images | paste -s -d, -)"
printf '"kubernetes": "%s", "containerd": "%s", "missing": [%s]}\n' \
  "$(version_of kubeadm version --output short)" "$(version_of containerd --version)" "$(missing | paste -s -d, -)"
