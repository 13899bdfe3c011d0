#!/bin/sh
# Fills /share/mirror with signed repositories and releases of stand-in programs, which only tell their versions.
set -eu
mkdir -p /share/mirror /tmp/work
cd /share/mirror

# stand_in FILE TEXT. Without arguments it is a daemon.
stand_in() {
  mkdir -p "$(dirname "$1")"
  printf '#!/bin/sh\n[ $# != 0 ] || { systemd-notify --ready; exec sleep 86400; }\ncase $* in *version*) echo "%s" ;; esac\n' "$2" >"$1"
  chmod +x "$1"
}

# fill NAME VERSION puts the files of a package in /tmp/work/root.
fill() {
  rm -rf /tmp/work/root
  mkdir -p /tmp/work/root/usr/lib/systemd/system
  # dpkg forgets a package that has no file of its own.
  touch "/tmp/work/root/usr/lib/$1.stand-in"
  program=${1%.io}
  case $program in containerd | kubelet)
    printf '[Service]\nExecStart=/usr/bin/%s\n[Install]\nWantedBy=multi-user.target\n' "$program" \
      >"/tmp/work/root/usr/lib/systemd/system/$program.service"
    ;;
  esac
  case $program in containerd | kube*) stand_in "/tmp/work/root/usr/bin/$program" "Kubernetes v$2" ;; esac
  [ "$program" = containerd ] || return 0
  mkdir -p /tmp/work/root/etc/containerd
  printf 'disabled_plugins = ["cri"]\n#root = "/var/lib/containerd"\n' >/tmp/work/root/etc/containerd/config.toml
  [ "$1" = containerd.io ] || echo 'oom_score = -1' >/tmp/work/root/etc/containerd/config.toml
}

# package FOLDER NAME VERSION [DEB_FIELDS RPM_FIELDS]
package() {
  mkdir -p "$1/deb" "$1/rpm"
  fill "$2" "$3"
  printf 'Name: %s\nVersion: %s\nRelease: 1\nSummary: none\nLicense: none\nBuildArch: noarch\nAutoReqProv: no\n%b\n' "$2" "$3" "${5:-}" >/tmp/work/spec
  printf '%%description\n%%install\ncp -a /tmp/work/root/. %%{buildroot}\n%%files\n' >>/tmp/work/spec
  (cd /tmp/work/root && find . -type f | cut -c 2-) >>/tmp/work/spec
  rpmbuild --quiet -bb --define "_rpmdir $PWD/$1/rpm" --define '__os_install_post %{nil}' /tmp/work/spec
  mkdir /tmp/work/root/DEBIAN
  [ ! -e /tmp/work/root/etc ] || echo /etc/containerd/config.toml >/tmp/work/root/DEBIAN/conffiles
  printf 'Package: %s\nVersion: %s-1.1\nArchitecture: all\nMaintainer: lab\n%bDescription: none\n' "$2" "$3" "${4:-}" >/tmp/work/root/DEBIAN/control
  file=$1/deb/$2-$3.deb
  dpkg-deb -Zgzip --build /tmp/work/root "$file" >/dev/null
  cat /tmp/work/root/DEBIAN/control >>"$1/deb/Packages"
  printf 'Filename: ./%s\nSize: %s\nSHA256: %.64s\n\n' "${file##*/}" "$(stat -c %s "$file")" "$(sha256sum "$file")" >>"$1/deb/Packages"
}

publish() {
  printf 'Date: %s\nSHA256:\n %.64s %s Packages\n' "$(date -Ru)" "$(sha256sum "$1/deb/Packages")" "$(stat -c %s "$1/deb/Packages")" >"$1/deb/Release"
  gpg --batch --clearsign --output "$1/deb/InRelease" "$1/deb/Release"
  rpmsign --define '_gpg_name lab' --define '__gpg /usr/bin/gpg' --addsign "$1"/rpm/noarch/*.rpm >/dev/null
  createrepo_c -q "$1/rpm"
  gpg --batch --armor --detach-sign "$1/rpm/repodata/repomd.xml"
}

# release FILE NAME...: an archive of the stand-ins in /tmp/work/root
release() {
  file=$1
  shift
  tar -C /tmp/work/root -czf "$file" "$@"
  sha256sum "$file" | tee "$file.sha256sum" >"$file.sha256"
}

# One key, as it was before and after its life was extended.
gpg --batch --quiet --faked-system-time 20200101T000000 --passphrase '' --quick-generate-key lab rsa2048 sign 1y
gpg --armor --export >expired.key
gpg --batch --quiet --quick-set-expire "$(gpg --list-keys --with-colons | awk -F: '$1 == "fpr" { print $10 }')" 5y
gpg --armor --export >renewed.key

for version in 1.34.3 1.36.4; do
  for name in kubeadm kubectl kubelet; do
    package "v${version%.*}" $name $version
    stand_in "v$version/$name" "Kubernetes v$version"
    sha256sum <"v$version/$name" | cut -c 1-64 >"v$version/$name.sha256"
  done
done
package v1.36 kubeadm 1.36.5
package updates iptables 0
package system containerd 1.7.24
package updates containerd 2.2.1
package updates containerd 2.2.2
package docker containerd.io 2.3.4 'Provides: containerd\nConflicts: containerd\nReplaces: containerd\n' 'Provides: containerd\nObsoletes: containerd < 3'
package docker docker-ce 29.0.0 'Depends: containerd.io\n' 'Requires: containerd.io'
for folder in v1.34 v1.36 system updates docker; do publish $folder; done

for version in 2.1.5 2.3.4 static-2.3.4; do
  for name in containerd ctr; do stand_in /tmp/work/root/bin/$name "containerd v${version#static-}"; done
  release containerd-$version.tar.gz bin
done
for version in 1.8.0 1.9.1; do
  printf '#!/bin/sh\necho CNI bridge plugin v%s >&2\n' $version >/tmp/work/root/bridge
  release cni-$version.tgz bridge
done
for version in 1.3.4 1.5.1; do
  for architecture in amd64 arm64; do stand_in runc-$version/runc.$architecture "runc version $version"; done
  (cd runc-$version && sha256sum runc.a* >runc.sha256sum)
done
