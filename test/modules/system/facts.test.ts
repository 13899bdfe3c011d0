import { describe, expect, test } from 'vitest';
import { distribution, packageManager } from '../../../src/modules/system/facts/distribution.ts';
import { hardware } from '../../../src/modules/system/facts/hardware.ts';
import { network } from '../../../src/modules/system/facts/network.ts';
import { platform, serviceManager } from '../../../src/modules/system/facts/platform.ts';
import { selinux } from '../../../src/modules/system/facts/security.ts';
import { selectCollectors } from '../../../src/modules/system/facts/subsets.ts';
import { Survey } from '../../../src/modules/system/facts/survey.ts';
import { virtual } from '../../../src/modules/system/facts/virtual.ts';
import { dictFromPlain, toPlain } from '../../../src/values/plain.ts';
import { RELEASES } from './releases.ts';

/** A collector's facts for a host with these files, paths, links and command outputs. */
function collect(collector, { files = {}, paths = [], links = {}, ...outputs }, warn = () => {}) {
  const survey = new Survey({
    ...outputs,
    files: Object.entries(files)
      .flatMap(([path, text]) =>
        text
          .trimEnd()
          .split('\n')
          .map((line) => `${path}:${line}\n`),
      )
      .join(''),
    paths: paths.join('\n'),
    links: Object.entries(links)
      .map(([path, target]) => `lrwxrwxrwx 1 0 0 9 Jan  1 00:00 ${path} -> ${target}\n`)
      .join(''),
  });
  return toPlain(dictFromPlain(collector.collect(survey, warn)));
}

// What ansible-core 2.20 reports for a host with the same files.
test.each([
  ['debian', 'Debian', 'Debian', '13.1', 'trixie'],
  ['ubuntu', 'Ubuntu', 'Debian', '24.04', 'noble'],
  ['rhel', 'RedHat', 'RedHat', '9.4', 'Plow'],
  ['rocky', 'Rocky', 'RedHat', '9.5', 'Blue Onyx'],
  ['alma', 'AlmaLinux', 'RedHat', '8.10', 'Cerulean Leopard'],
  ['stream', 'CentOS', 'RedHat', '9', 'Stream'],
  ['fedora', 'Fedora', 'RedHat', '41', ''],
  ['oracle', 'OracleLinux', 'RedHat', '9.4', 'NA'],
  ['amazon', 'Amazon', 'RedHat', '2023', 'NA'],
  ['sles', 'SLES', 'Suse', '15.6', '6'],
  ['leap', 'openSUSE Leap', 'Suse', '15.6', '6'],
  ['alpine', 'Alpine', 'Alpine', '3.21.2', 'NA'],
  ['flatcar', 'Flatcar', 'Flatcar', '4081.2.0', 'NA'],
])('%s is named as Ansible names it', (release, name, family, version, codename) => {
  expect(collect(distribution, { files: RELEASES[release] })).toMatchObject({
    distribution: name,
    os_family: family,
    distribution_version: version,
    distribution_major_version: version.split('.')[0],
    distribution_release: codename,
  });
});

test.each([
  ['debian', { paths: ['/usr/bin/dnf', '/usr/bin/apt-get'] }, 'apt'],
  ['rocky', { paths: ['/usr/bin/apt-get', '/usr/bin/yum', '/usr/bin/dnf'] }, 'dnf'],
  ['fedora', { links: { '/usr/bin/dnf': 'dnf5' } }, 'dnf5'],
  ['sles', { paths: ['/usr/bin/zypper'] }, 'zypper'],
  ['alpine', { paths: ['/sbin/apk'] }, 'apk'],
  ['flatcar', {}, 'unknown'],
])('the package manager of %s', (release, host, name) => {
  expect(collect(packageManager, { files: RELEASES[release], ...host })).toEqual({ pkg_mgr: name });
});

test('OpenRC, SELinux and a hypervisor are recognised', () => {
  expect(collect(serviceManager, { files: { '/proc/1/comm': 'init' }, paths: ['/sbin/openrc'] }).service_mgr).toBe(
    'openrc',
  );
  const files = {
    '/sys/fs/selinux/enforce': '0',
    '/sys/fs/selinux/policyvers': '33',
    '/etc/selinux/config': '# SELINUX=x\nSELINUX=enforcing\nSELINUXTYPE=targeted',
  };
  expect(collect(selinux, { files }).selinux).toEqual({
    status: 'enabled',
    mode: 'permissive',
    config_mode: 'enforcing',
    policyvers: 33,
    type: 'targeted',
  });
  expect(collect(virtual, { files: { '/sys/devices/virtual/dmi/id/sys_vendor': 'QEMU' } })).toMatchObject({
    virtualization_type: 'kvm',
    virtualization_role: 'guest',
  });
  expect(collect(virtual, {})).toMatchObject({ virtualization_type: 'NA', virtualization_role: 'NA' });
});

test('the full name comes from /etc/hosts, else the resolver, else the kernel', () => {
  const fqdn = (host) => collect(platform, { uname: 'Linux node 6.1 aarch64\n', ...host }).fqdn;
  expect(fqdn({ files: { '/etc/hosts': '127.0.0.1 localhost # node\n10.0.0.5\tnode node.lab.test' } })).toBe(
    'node.lab.test',
  );
  expect(fqdn({ resolved: '10.0.0.5  node.dns.test\n' })).toBe('node.dns.test');
  expect(fqdn({})).toBe('node');
});

describe('hardware', () => {
  test('two sockets with two threads a core', () => {
    const processor = (index) => `processor\t: ${index}\nphysical id\t: ${index >> 2}\nsiblings\t: 4\ncpu cores\t: 2\n`;
    const files = {
      '/proc/cpuinfo': [0, 1, 2, 3, 4, 5, 6, 7].map(processor).join('\n'),
      '/proc/self/status': 'Cpus_allowed_list:\t0-2,7',
    };
    expect(collect(hardware, { files })).toMatchObject({
      processor_count: 2,
      processor_cores: 2,
      processor_threads_per_core: 2,
      processor_vcpus: 8,
      processor_nproc: 4,
    });
  });

  test('partitions, volumes, and a mount that hangs', () => {
    const warnings = [];
    const host = {
      files: {
        '/proc/mounts':
          '/dev/mapper/vg-root / xfs rw 0 0\ntmpfs /run tmpfs rw 0 0\nnas:/export /mnt/my\\040nas nfs4 rw 0 0',
        '/sys/class/block/nvme0n1/size': '4194304',
        '/sys/class/block/nvme0n1p1/size': '2048',
        '/sys/class/block/nvme0n1p1/start': '34',
        '/sys/class/block/dm-0/dm/name': 'vg-root',
      },
      paths: ['/sys/class/block/nvme0n1p1/holders/dm-0'],
      links: { '/dev/disk/by-uuid/abc': '../../dm-0', '/dev/mapper/vg-root': '../dm-0' },
      sizes: '4096 4096 100 40 10 4 /\ntimeout\n',
      volumeGroups: '  vg,1,1,2.00,0\n/usr/sbin/vgs\n',
    };
    const { devices, mounts, lvm } = collect(hardware, host, (warning) => warnings.push(warning));
    expect(devices.nvme0n1).toMatchObject({
      size: '2.00 GB',
      partitions: { nvme0n1p1: { size: '1.00 MB', holders: ['vg-root'] } },
    });
    expect(mounts).toMatchObject([
      { mount: '/', uuid: 'abc', size_available: 163_840, inode_used: 6 },
      { mount: '/mnt/my nas', uuid: 'N/A' },
    ]);
    expect(lvm.vgs).toEqual({ vg: { num_pvs: '1', num_lvs: '1', size_g: '2.00', free_g: '0' } });
    expect(warnings).toHaveLength(1);
  });
});

test('a bond with a virtual address', () => {
  const facts = collect(network, {
    programs: 'ip',
    files: {
      '/sys/class/net/bond-0/mtu': '9000',
      '/sys/class/net/bond-0/bonding/mode': '802.3ad 4',
      '/sys/class/net/bond-0/bonding/slaves': 'a b',
    },
    ip: [
      '2: bond-0    inet 192.0.2.70/26 brd 192.0.2.127 scope global bond-0\\       valid_lft forever',
      '2: bond-0    inet 192.0.2.100/32 scope global bond-0\\       valid_lft forever',
      '8.8.8.8 via 192.0.2.65 dev bond-0 src 192.0.2.70 uid 0 \\    cache',
    ].join('\n'),
  });
  expect(facts.default_ipv4).toMatchObject({
    address: '192.0.2.70',
    netmask: '255.255.255.192',
    network: '192.0.2.64',
    gateway: '192.0.2.65',
    mtu: 9000,
    type: 'bonding',
  });
  expect(facts.default_ipv6).toEqual({});
  expect(facts.bond_0).toMatchObject({
    mode: '802.3ad',
    slaves: ['a', 'b'],
    ipv4_secondaries: [{ address: '192.0.2.100' }],
  });
});

test('gather_subset', () => {
  const names = (subsets) => selectCollectors(subsets.split(','), '/facts').map(({ name }) => name);
  expect(names('!all,!min,default_ipv4')).toEqual(['platform', 'distribution', 'network']);
  expect(names('!all')).toEqual(names('!hardware'));
  expect(names('all,!hardware')).toEqual(names('all').filter((name) => name !== 'hardware'));
  expect(() => names('netwrok')).toThrow(/Bad subset 'netwrok'/);
});
