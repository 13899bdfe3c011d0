#!/bin/sh
# Keeps what a node had before a change: save SERVICES PATH... | restart SERVICE... | restore | finish PATH... | take_back | forget
set -eu
saved=$ROLLOUT_FOLDER/saved
unproven=$ROLLOUT_FOLDER/unproven

# What a killed run has saved is older than its half-done work, and stays.
save() {
  [ ! -e "$saved" ] || return 0
  rm -rf "$saved.new"
  mkdir -p "$saved.new/root"
  echo "$1" >"$saved.new/services"
  shift
  for path; do
    echo "$path"
    mkdir -p "$saved.new/root${path%/*}"
    [ ! -e "$path" ] || cp -a "$path" "$saved.new/root$path"
  done >"$saved.new/paths"
  sync -f "$saved.new"
  mv "$saved.new" "$saved"
}

# Whether they come up is for the wait for health to say, which also quotes them.
restart() {
  for service; do
    systemctl reset-failed "$service" || true
    systemctl restart "$service" || true
  done
}

# With BGP, kube-vip has the address on the loopback interface, and leaves it there when it stops.
loopback_address() {
  manifest=/etc/kubernetes/manifests/kube-vip.yml
  [ ! -e $manifest ] || ! grep -q 'value: "lo"$' $manifest || sed -n '/name: address$/ { n; s/.*"\(.*\)"/\1/p; }' $manifest
}

restore() {
  [ -e "$saved" ] || return 0
  left=$(loopback_address)
  while read -r path; do
    # kubelet passes over a name that starts with a dot.
    copy=$saved/root$path draft=${path%/*}/.${path##*/}.previous
    if [ ! -e "$copy" ]; then
      rm -rf "$path"
    elif [ -d "$copy" ]; then
      mkdir -p "$path"
      (cd "$path" && find . ! -type d) | while read -r name; do [ -e "$copy/$name" ] || rm "$path/$name"; done
      cp -a "$copy/." "$path"
    elif ! cmp -s "$copy" "$path"; then
      cp -a "$copy" "$draft"
      mv "$draft" "$path"
    fi
  done <"$saved/paths"
  [ "$left" = "$(loopback_address)" ] || [ -z "$left" ] || ip address flush dev lo to "$left"
  # shellcheck disable=SC2046 # one word for each service
  restart $(cat "$saved/services")
}

# The node is done, but the files with these paths may yet fail when it is handed the address.
finish() {
  [ $# -gt 0 ] || { forget && return; }
  rm -rf "$unproven" "$saved.old"
  mv "$saved" "$saved.old"
  printf '%s\n' "$@" >"$saved.old/paths"
  : >"$saved.old/services"
  mv "$saved.old" "$unproven"
}

# What a failed rollout left more than a day ago has been lived with.
take_back() {
  [ -n "$(find "$unproven/paths" -mmin -1440 2>/dev/null)" ] || return 0
  saved=$unproven
  restore
  rm -rf "$unproven"
  echo 'taken back'
}

# In one step, since half of the saved files would be taken for all that there were.
forget() {
  rm -rf "$saved.old"
  [ ! -e "$saved" ] || mv "$saved" "$saved.old"
  rm -rf "$ROLLOUT_FOLDER"
}

"$@"
