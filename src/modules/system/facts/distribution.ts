import { NAME_NEEDS } from './platform.ts';
import { type Collector, parsePairs, type Survey } from './survey.ts';

const OS_RELEASE = ['/etc/os-release', '/usr/lib/os-release'];

/** By the `ID` of os-release: Ansible's name for the distribution, and its family. */
const DISTRIBUTIONS: Readonly<Record<string, readonly [name: string, family: string]>> = {
  debian: ['Debian', 'Debian'],
  raspbian: ['Debian', 'Debian'],
  ubuntu: ['Ubuntu', 'Debian'],
  devuan: ['Devuan', 'Debian'],
  kali: ['Kali', 'Debian'],
  linuxmint: ['Linux Mint', 'Debian'],
  pop: ['Pop!_OS', 'Debian'],
  rhel: ['RedHat', 'RedHat'],
  centos: ['CentOS', 'RedHat'],
  fedora: ['Fedora', 'RedHat'],
  rocky: ['Rocky', 'RedHat'],
  almalinux: ['AlmaLinux', 'RedHat'],
  ol: ['OracleLinux', 'RedHat'],
  amzn: ['Amazon', 'RedHat'],
  openeuler: ['openEuler', 'RedHat'],
  kylin: ['Kylin Linux Advanced Server', 'RedHat'],
  sles: ['SLES', 'Suse'],
  sles_sap: ['SLES_SAP', 'Suse'],
  sled: ['SLED', 'Suse'],
  'sl-micro': ['SL-Micro', 'Suse'],
  'opensuse-leap': ['openSUSE Leap', 'Suse'],
  'opensuse-tumbleweed': ['openSUSE Tumbleweed', 'Suse'],
  'opensuse-microos': ['openSUSE MicroOS', 'Suse'],
  alpine: ['Alpine', 'Alpine'],
  flatcar: ['Flatcar', 'Flatcar'],
  arch: ['Archlinux', 'Archlinux'],
  gentoo: ['Gentoo', 'Gentoo'],
};

/** The files by which Ansible recognises a distribution, in its order, each with the name of its variety. */
const VARIETY_FILES: Readonly<Record<string, string>> = {
  '/etc/oracle-release': 'OracleLinux',
  '/etc/centos-release': 'CentOS',
  '/etc/redhat-release': 'RedHat',
  '/etc/alpine-release': 'Alpine',
};
const OS_RELEASE_VARIETIES: Readonly<Record<string, string>> = {
  Debian: 'Debian',
  Suse: 'SUSE',
  RedHat: 'Amazon',
  Flatcar: 'Flatcar',
};

type Release = ReadonlyMap<string, string>;

function readRelease(survey: Survey): Release {
  return parsePairs(
    OS_RELEASE.flatMap((path) => survey.lines(path)),
    '=',
  );
}

function identify(release: Release, system = 'Linux'): readonly [name: string, family: string] {
  const known = DISTRIBUTIONS[release.get('ID')?.toLowerCase() ?? ''];
  if (known) return known;
  const name = release.get('NAME') ?? (system === 'Linux' ? 'OtherLinux' : system);
  const relatives = release.get('ID_LIKE')?.split(' ') ?? [];
  return [name, relatives.map((id) => DISTRIBUTIONS[id]?.[1]).find(Boolean) ?? name];
}

/** Debian and CentOS keep their minor version outside os-release. */
function versionOf(name: string, release: Release, survey: Survey): string {
  const declared = release.get('VERSION_ID');
  const file = { Debian: '/etc/debian_version', CentOS: '/etc/centos-release' }[name];
  const precise = file && /\d+\.\d+/.exec(survey.text(file) ?? '')?.[0];
  return precise ?? declared ?? 'NA';
}

function codenameOf(name: string, version: string, release: Release, survey: Survey): string {
  if (release.get('NAME') === 'CentOS Stream') return 'Stream';
  if (/^(SLE|SL-|openSUSE Leap)/.test(name)) return version.split('.')[1] ?? '0';
  const inBrackets = (text: string | undefined): string | undefined => /\(([^)]+)\)/.exec(text ?? '')?.[1];
  const declared = release.get('VERSION_CODENAME') ?? release.get('UBUNTU_CODENAME');
  return declared ?? inBrackets(release.get('VERSION')) ?? inBrackets(survey.text('/etc/centos-release')) ?? 'NA';
}

export const distribution: Collector = {
  name: 'distribution',
  aliases: ['distribution_major_version', 'distribution_release', 'distribution_version', 'os_family'],
  needs: {
    files: [...OS_RELEASE, ...Object.keys(VARIETY_FILES), '/etc/debian_version'],
    commands: { uname: NAME_NEEDS.commands.uname },
  },
  collect(survey) {
    const release = readRelease(survey);
    const [name, family] = identify(release, survey.output('uname').split(' ')[0]);
    const version = versionOf(name, release, survey);
    const [major, minor] = version.split('.');
    const file = Object.keys(VARIETY_FILES).find((path) => survey.exists(path));
    return {
      distribution: name,
      distribution_version: version,
      distribution_major_version: major,
      distribution_minor_version: ['Debian', 'Amazon'].includes(name) ? minor : undefined,
      distribution_release: codenameOf(name, version, release, survey),
      distribution_file_parsed: true,
      distribution_file_path: file ?? '/etc/os-release',
      distribution_file_variety: file ? VARIETY_FILES[file] : (OS_RELEASE_VARIETIES[family] ?? 'NA'),
      os_family: family,
    };
  },
};

export const lsb: Collector = {
  name: 'lsb',
  needs: { files: [...OS_RELEASE, '/etc/lsb-release'], programs: ['lsb_release'] },
  collect(survey) {
    const declared = parsePairs(survey.lines('/etc/lsb-release'), '=');
    // lsb_release is a slow script that reports what os-release says.
    const fallback = survey.hasProgram('lsb_release') ? readRelease(survey) : undefined;
    const release = declared.get('DISTRIB_RELEASE') ?? fallback?.get('VERSION_ID');
    return {
      lsb: {
        codename: declared.get('DISTRIB_CODENAME') ?? fallback?.get('VERSION_CODENAME'),
        description: declared.get('DISTRIB_DESCRIPTION') ?? fallback?.get('PRETTY_NAME'),
        id: declared.get('DISTRIB_ID') ?? fallback?.get('ID')?.replace(/^./, (first) => first.toUpperCase()),
        major_release: release?.split('.')[0],
        release,
      },
    };
  },
};

/** Programs by Ansible's name for their package manager, in order of preference. */
const PACKAGE_MANAGERS = {
  apt: '/usr/bin/apt-get',
  dnf: '/usr/bin/dnf',
  dnf5: '/usr/bin/dnf5',
  yum: '/usr/bin/yum',
  zypper: '/usr/bin/zypper',
  apk: '/sbin/apk',
  pacman: '/usr/bin/pacman',
  portage: '/usr/bin/emerge',
};
const NATIVE_MANAGERS: Readonly<Record<string, readonly string[]>> = {
  Debian: ['apt'],
  RedHat: ['dnf', 'dnf5', 'yum'],
  Suse: ['zypper'],
};

export function packageManagerOf(survey: Survey): string {
  const [, family] = identify(readRelease(survey));
  if (family === 'RedHat' && survey.exists('/run/ostree-booted')) return 'atomic_container';
  const present = Object.entries(PACKAGE_MANAGERS).flatMap(([name, path]) => (survey.exists(path) ? [name] : []));
  const manager = NATIVE_MANAGERS[family]?.find((name) => present.includes(name)) ?? present[0] ?? 'unknown';
  return manager === 'dnf' && survey.link(PACKAGE_MANAGERS.dnf)?.endsWith('dnf5') ? 'dnf5' : manager;
}

export const packageManager: Collector = {
  name: 'pkg_mgr',
  requires: ['distribution'],
  needs: {
    files: OS_RELEASE,
    paths: [...Object.values(PACKAGE_MANAGERS), '/run/ostree-booted'],
    links: [PACKAGE_MANAGERS.dnf],
  },
  collect: (survey) => ({ pkg_mgr: packageManagerOf(survey) }),
};
