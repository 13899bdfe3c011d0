#!/bin/sh
# Imports each archive in the folder whose images containerd lacks, and prints "imported" if that added any.
# With `due` after the folder it imports nothing, and prints "due" if there is such an archive.
set -eu
folder=$1

images() {
  ctr --namespace k8s.io images list --quiet
}

# Archives of `docker save` and `ctr images export` both list their tags in manifest.json.
tags_in() {
  tar -xOf "$1" manifest.json 2>/dev/null | tr -d ' \n' | grep -o '"RepoTags":\[[^]]*' | cut -d[ -f2 | tr ',' '\n' | tr -d '"'
}

is_present() {
  tags=$(tags_in "$1")
  [ -n "$tags" ] || return 1
  for tag in $tags; do
    echo "$before" | grep -qFx -e "$tag" -e "docker.io/$tag" -e "docker.io/library/$tag" || return 1
  done
}

before=$(images)
for archive in "$folder"/*.tar; do
  if [ ! -e "$archive" ] || is_present "$archive"; then continue; fi
  [ "${2:-}" != due ] || { echo due && exit; }
  ctr --namespace k8s.io images import "$archive" >/dev/null
done
[ "${2:-}" = due ] || [ "$(images)" = "$before" ] || echo imported
