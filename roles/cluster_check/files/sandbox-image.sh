#!/bin/sh
# Prints the image from which containerd makes each pod's sandbox. Its key is `sandbox` from version 3 of the file on.
set -u

{
  cat /etc/containerd/config.toml
  containerd config dump
} 2>/dev/null | awk -F "[\"']" '/^[ \t]*sandbox(_image)?[ \t]*=/ && $2 && !found { print $2; found = 1 } END { exit !found }' || {
  echo 'containerd names no sandbox image on this host. Set cluster_check_image to the pause image of your runtime.' >&2
  exit 1
}
