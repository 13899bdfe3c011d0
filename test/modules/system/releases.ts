const osRelease = (...lines) => ({ '/etc/os-release': `${lines.join('\n')}\n` });

/** The files by which distributions name themselves, cut down to the lines that matter. */
export const RELEASES = {
  debian: {
    ...osRelease(
      'NAME="Debian GNU/Linux"',
      'ID=debian',
      'VERSION_ID="13"',
      'VERSION_CODENAME=trixie',
      'PRETTY_NAME="Debian GNU/Linux 13 (trixie)"',
    ),
    '/etc/debian_version': '13.1\n',
  },
  ubuntu: {
    ...osRelease(
      'NAME="Ubuntu"',
      'ID=ubuntu',
      'ID_LIKE=debian',
      'VERSION_ID="24.04"',
      'VERSION="24.04.1 LTS (Noble Numbat)"',
      'VERSION_CODENAME=noble',
    ),
    '/etc/debian_version': 'trixie/sid\n',
  },
  rhel: {
    ...osRelease('NAME="Red Hat Enterprise Linux"', 'ID="rhel"', 'VERSION="9.4 (Plow)"', 'VERSION_ID="9.4"'),
    '/etc/redhat-release': 'Red Hat Enterprise Linux release 9.4 (Plow)\n',
  },
  rocky: {
    ...osRelease('NAME="Rocky Linux"', 'ID="rocky"', 'VERSION="9.5 (Blue Onyx)"', 'VERSION_ID="9.5"'),
    '/etc/redhat-release': 'Rocky Linux release 9.5 (Blue Onyx)\n',
  },
  alma: {
    ...osRelease('NAME="AlmaLinux"', 'ID="almalinux"', 'VERSION="8.10 (Cerulean Leopard)"', 'VERSION_ID="8.10"'),
    '/etc/redhat-release': 'AlmaLinux release 8.10 (Cerulean Leopard)\n',
  },
  stream: {
    ...osRelease('NAME="CentOS Stream"', 'ID="centos"', 'VERSION="9"', 'VERSION_ID="9"'),
    '/etc/centos-release': 'CentOS Stream release 9\n',
    '/etc/redhat-release': 'CentOS Stream release 9\n',
  },
  fedora: {
    ...osRelease(
      'NAME="Fedora Linux"',
      'ID=fedora',
      'VERSION="41 (Server Edition)"',
      'VERSION_ID=41',
      'VERSION_CODENAME=""',
    ),
    '/etc/redhat-release': 'Fedora release 41 (Forty One)\n',
  },
  oracle: {
    ...osRelease('NAME="Oracle Linux Server"', 'ID="ol"', 'VERSION="9.4"', 'VERSION_ID="9.4"'),
    '/etc/oracle-release': 'Oracle Linux Server release 9.4\n',
    '/etc/redhat-release': 'Red Hat Enterprise Linux release 9.4 (Plow)\n',
  },
  amazon: osRelease('NAME="Amazon Linux"', 'ID="amzn"', 'VERSION="2023"', 'VERSION_ID="2023"'),
  sles: osRelease(
    'NAME="SLES"',
    'VERSION="15-SP6"',
    'VERSION_ID="15.6"',
    'PRETTY_NAME="SUSE Linux Enterprise Server 15 SP6"',
    'ID="sles"',
    'ID_LIKE="suse"',
  ),
  leap: osRelease(
    'NAME="openSUSE Leap"',
    'VERSION="15.6"',
    'ID="opensuse-leap"',
    'ID_LIKE="suse opensuse"',
    'VERSION_ID="15.6"',
  ),
  alpine: { ...osRelease('NAME="Alpine Linux"', 'ID=alpine', 'VERSION_ID=3.21.2'), '/etc/alpine-release': '3.21.2\n' },
  flatcar: osRelease(
    'NAME="Flatcar Container Linux by Kinvolk"',
    'ID=flatcar',
    'ID_LIKE=coreos',
    'VERSION=4081.2.0',
    'VERSION_ID=4081.2.0',
  ),
};
