# shellcheck shell=sh
# Leaves a lab host with only a few small packages on offer, and with `reset-packages`, which forgets all that a case did.
set -e
rm -rf /etc/apt/sources.list /etc/apt/sources.list.d/* /etc/apt/apt.conf.d/*
for folder in /var/lib/dpkg /var/lib/apt /var/cache/apt; do mount -t tmpfs -o mode=755 tmpfs $folder; done
mkdir -p /var/lib/dpkg/info /var/lib/dpkg/updates /var/lib/apt/lists/partial /var/cache/apt/archives/partial /srv/deb
printf 'Package: dpkg\nStatus: install ok installed\nVersion: 1.21\nArchitecture: %s\nMaintainer: lab\nDescription: dpkg\n\n' \
  "$(dpkg --print-architecture)" >/var/lib/dpkg/status

# NAME VERSION [FIELDS]
deb() {
  root=$(mktemp -d) file=$1_$2.deb
  mkdir "$root/DEBIAN" "$root/etc"
  chmod 755 "$root"
  echo "$2" >"$root/etc/$1.lab"
  echo "/etc/$1.lab" >"$root/DEBIAN/conffiles"
  printf 'Package: %s\nVersion: %s\nArchitecture: all\nMaintainer: lab\nDescription: test\n%b' "$@" >"$root/DEBIAN/control"
  # shellcheck disable=SC2016
  printf '#!/bin/sh\n/usr/sbin/policy-rc.d 2>/dev/null; echo $? $(locale charmap) >/etc/%s.installed.lab\n' "$1" >"$root/DEBIAN/postinst"
  chmod 755 "$root/DEBIAN/postinst"
  SOURCE_DATE_EPOCH=1 dpkg-deb -Znone -b "$root" "/srv/deb/$file"
  cat "$root/DEBIAN/control" - >>/srv/deb/Packages <<END
Filename: ./$file
Size: $(stat -c %s "/srv/deb/$file")
SHA256: $(sha256sum <"/srv/deb/$file" | cut -c-64)

END
}
deb tool 1.0
deb tool 2.0
deb library 1.0
deb extra 1.0
deb application 1.0 'Depends: library\nRecommends: extra\nProvides: virtual\n'
deb rival 1.0 'Conflicts: tool\n'
echo 'deb [trusted=yes] file:/srv/deb ./' >/etc/apt/sources.list.d/lab.list
# apt's cache goes by the status file's size and second, which cases that follow each other share.
echo 'Acquire::Languages "none"; DPkg::Options { "--force-unsafe-io"; }; Dir::Cache::pkgcache "";' >/etc/apt/apt.conf.d/lab
apt-get -qq update
tar -C / -cf /run/packages.tar var/lib/dpkg etc/apt
cat >/usr/local/sbin/reset-packages <<END
rm -rf /var/lib/dpkg/* /var/lib/apt/extended_states /etc/apt /etc/*.lab /etc/*.lab.*
tar -C / -xmf /run/packages.tar
END
chmod 755 /usr/local/sbin/reset-packages
