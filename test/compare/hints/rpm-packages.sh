# shellcheck shell=sh
# Gives a lab host a few small RPM packages, and `reset-packages`, which forgets all that a case did.
set -e
mkdir -p /srv/rpm /etc/yum.repos.d /etc/rpm /etc/dnf/vars /var/lib/rpm
mount -t tmpfs -o mode=755 tmpfs /var/lib/rpm

# NAME VERSION [FIELDS]
package() {
  printf 'Name: %s\nVersion: %s\nRelease: 1\nSummary: test\nLicense: none\nBuildArch: noarch\n%b%%description\n%%files\n' \
    "$1" "$2" "$3" >/tmp/spec
  rpmbuild --quiet -bb --define '_rpmdir /srv/rpm' /tmp/spec
}
package tool 1.0
package tool 2.0
package library 1.0
package extra 1.0
package application 1.0 'Requires: library\nRecommends: extra\nProvides: virtual\n'
package rival 1.0 'Conflicts: tool\n'
createrepo_c -q /srv/rpm
echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros
printf '[main]\nplugins=0\n' >/etc/dnf/dnf.conf
echo 1 >/etc/dnf/vars/releasever
printf '[lab]\nname=lab\nbaseurl=file:///srv/rpm\ngpgcheck=0\n' >/etc/yum.repos.d/lab.repo
echo 'rm -rf /var/lib/rpm/* /var/lib/dnf/*; rpm --initdb' >/usr/local/sbin/reset-packages
chmod 755 /usr/local/sbin/reset-packages
