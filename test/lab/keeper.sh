#!/bin/bash
# Owns one lab: keeper.sh FOLDER hold|sweep
#
# Every host and server descends from the lab's PID 1, so its end frees all their processes, mounts and links.
# PID 1 reads a pipe from the lab's owner and so ends with it, even after kill -9, unless the owner left FOLDER/kept.
set -u
folder=$1 mode=$2

if [ "$mode" = hold ]; then
  # /proc stays the machine's, so /proc/self gives the process id that the machine sees.
  unshare --net --pid --fork --kill-child bash -c '
    read -r pid _ </proc/self/stat; echo "$pid" >"$0/pid"
    read -r _
    if [ -e "$0/kept" ]; then sleep infinity & wait; fi' "$folder"
fi

if [ -f "$folder/cgroups" ]; then
  while read -r cgroup; do
    for _ in $(seq 100); do
      [ -d "$cgroup" ] || break
      find "$cgroup" -depth -type d -delete 2>/dev/null || sleep 0.1
    done
  done <"$folder/cgroups"
fi
rm -rf --one-file-system "$folder"
