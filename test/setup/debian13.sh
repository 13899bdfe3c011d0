#!/bin/bash
# Makes FOLDER/root, a Debian 13, and FOLDER/uutils, a layer for it: debian13.sh FOLDER PACKAGE...
# FOLDER appears only when it is whole.
set -euo pipefail
folder=$1 partial=$1.partial
shift

# The children inherit the lock, so the build of a set-up that was killed keeps it until it has ended too.
exec 9>"$folder.lock"
flock 9
[ ! -d "$folder" ] || exit 0
umask 022
rm -rf --one-file-system "$partial"
mkdir "$partial"
cd "$partial"

# Where the machine has no mirror of Debian, as on Ubuntu, mmdebstrap chooses one.
apt-get --quiet update || true
# shellcheck disable=SC2016 # apt fills this in.
mapfile -t mirror < <(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | head -n 1)
apt-config dump --no-empty Acquire::{http,https,Check-Valid-Until,Check-Date} >apt.conf

# In namespaces of its own, no mount or process outlives the build.
unshare --mount --pid --fork --kill-child --mount-proc \
  mmdebstrap --mode=root --variant=minbase --format=directory --aptopt="$PWD/apt.conf" --include="$*" \
  --dpkgopt=force-unsafe-io --dpkgopt=path-exclude=/usr/share/{doc,locale,man}/'*' trixie root "${mirror[@]}"
rm apt.conf root/etc/apt/apt.conf.d/99mmdebstrap

# As on Ubuntu 26.04, the usual names are links to the programs in Rust.
mkdir -p uutils/usr/{bin,sbin}
for program in root/usr/lib/cargo/bin/coreutils/*; do
  for bin in bin sbin; do
    if [ -e "root/usr/$bin/${program##*/}" ]; then ln -s "../${program#root/usr/}" "uutils/usr/$bin/"; fi
  done
done
ln -s ../lib/cargo/bin/sudo uutils/usr/bin/
ln -s ../lib/cargo/bin/visudo uutils/usr/sbin/

sync --file-system .
mv "$partial" "$folder"
