// The Kubernetes and network modules need servers, and have their cases in kubernetes/check-mode.lab.test.ts.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { modulesBySubject, shortName } from '../../src/modules/registry.ts';
import { useLab } from '../lab/use-lab.ts';
import { Project } from '../project.ts';

// dnf itself is written in Python.
const lab = await useLab({ hosts: [{ systemd: true, python: true }] });
const [machine] = lab.hosts;

await machine.run(String.raw`set -e
mkdir -p /srv/c/parts /srv/c/folder /srv/c/mounted /srv/c/deb/root/DEBIAN /srv/c/rpm /etc/yum.repos.d; cd /srv/c
echo k=1 > file; echo a > parts/1; tar czf parts.tgz parts; mount -t tmpfs -o mode=755 tmpfs mounted
echo 'tmpfs /srv/c/mounted tmpfs defaults 0 0' >> /etc/fstab
useradd -m old; printf '[Service]\nExecStart=/bin/sleep 600\n[Install]\nWantedBy=multi-user.target\n' > /etc/systemd/system/idle.service
systemctl daemon-reload; ssh-keygen -q -t ed25519 -N '' -f key
rm -rf /etc/apt/sources.list /etc/apt/sources.list.d/* /etc/apt/apt.conf.d/*
for folder in /var/lib/dpkg /var/lib/apt /var/cache/apt; do mount -t tmpfs -o mode=755 tmpfs $folder; done
mkdir -p /var/lib/dpkg/info /var/lib/dpkg/updates /var/lib/apt/lists/partial /var/cache/apt/archives/partial
control='Package: %s\nVersion: 1\nArchitecture: %s\nMaintainer: lab\nDescription: test\n'
printf "Status: install ok installed\n$control" dpkg $(dpkg --print-architecture) > /var/lib/dpkg/status
cd deb; printf "$control" tool all > root/DEBIAN/control; dpkg-deb -Znone -b root tool.deb
{ cat root/DEBIAN/control; echo 'Filename: ./tool.deb'; stat -c 'Size: %s' tool.deb; } > Packages
echo 'deb [trusted=yes] file:/srv/c/deb ./' > /etc/apt/sources.list; apt-get update -qq; cd ..
printf 'Name: tool\nVersion: 1\nRelease: 1\nSummary: test\nLicense: none\nBuildArch: noarch\n%%description\n%%files\n' > spec
rpmbuild --quiet -bb --define '_rpmdir /srv/c/rpm' spec; createrepo_c -q rpm
mkdir -p /etc/rpm /etc/dnf/vars; echo '%_dbpath /var/lib/rpm' > /etc/rpm/macros; rpm --initdb
printf '[main]\nplugins=0\n' > /etc/dnf/dnf.conf; echo 1 > /etc/dnf/vars/releasever
printf '[own]\nbaseurl=file:///srv/c/rpm\ngpgcheck=0\n' > /etc/yum.repos.d/own.repo`);
const key = (await machine.read('/srv/c/key.pub')).trim();

const file = '/srv/c/file';
const fresh = '/srv/c/new';
const touch = { cmd: `touch ${fresh}` };
const rpm = [{ name: 'tool' }];
const unit = [{ name: 'idle', state: 'started', enabled: true }];
const tmpfs = { src: 'tmpfs', fstype: 'tmpfs' };

/** For each module, the arguments of its cases by what check mode reports for them. */
const CASES = {
  async_status: { failed: [{ jid: 'j1.1', mode: 'cleanup' }] },
  command: { skipped: [touch], changed: [{ ...touch, creates: fresh }] },
  shell: { skipped: [touch], changed: [{ ...touch, removes: file }] },
  raw: { skipped: [touch] },
  script: { skipped: [{ cmd: 'touch.sh' }], changed: [{ cmd: 'touch.sh', creates: fresh }] },
  ping: { ok: [{}] },

  add_host: { changed: [{ name: 'other' }] },
  assert: { ok: [{ that: 'true' }] },
  debug: { ok: [{ msg: 'text' }] },
  fail: { failed: [{}] },
  group_by: { changed: [{ key: 'some' }] },
  include_vars: { ok: [{ file: 'variables.yml' }] },
  pause: { ok: [{ seconds: 1 }] },
  set_fact: { ok: [{ a: 1 }] },
  set_stats: { ok: [{ data: { a: 1 } }] },
  validate_argument_spec: { ok: [{ argument_spec: {} }] },

  assemble: { changed: [{ src: '/srv/c/parts', dest: file, backup: true }] },
  blockinfile: { changed: [{ path: `${fresh}/file`, block: 'b', create: true }] },
  copy: {
    changed: [
      { content: 'new', dest: file, backup: true, validate: `cp %s ${fresh}` },
      { src: 'tree', dest: '/srv/c/folder' },
      { src: '/srv/c/parts', dest: fresh, remote_src: true },
      { content: 'k=1\n', dest: file, owner: 'old', mode: '0600' },
    ],
  },
  fetch: { skipped: [{ src: file, dest: 'fetched' }] },
  file: {
    changed: [
      { path: `${fresh}/deep`, state: 'directory' },
      { path: '/srv/c/parts', state: 'absent' },
      { path: '/srv/c/parts', recurse: true, owner: 'old' },
      { path: file, state: 'touch' },
      { path: fresh, src: file, state: 'link' },
      { path: fresh, src: file, state: 'hard' },
    ],
  },
  find: { ok: [{ paths: '/srv/c', recurse: true, contains: 'k' }] },
  ini_file: { changed: [{ path: file, section: 's', option: 'k', value: 2 }] },
  lineinfile: { changed: [{ path: file, line: 'more', backup: true }] },
  replace: { changed: [{ path: file, regexp: '1', replace: '2' }] },
  slurp: { ok: [{ src: file }] },
  stat: { ok: [{ path: file }] },
  synchronize: { changed: [{ src: 'tree/', dest: '/srv/c/parts', delete: true }] },
  tempfile: { skipped: [{ path: '/srv/c' }] },
  template: { changed: [{ src: 'tree/leaf', dest: file }] },
  unarchive: { changed: [{ src: '/srv/c/parts.tgz', dest: '/srv/c/folder', remote_src: true }] },

  apt: { changed: [{ name: 'tool', update_cache: true }, { deb: '/srv/c/deb/tool.deb' }, { clean: true }] },
  apt_repository: {
    changed: [{ repo: 'deb file:/srv/c/other ./' }, { repo: 'deb [trusted=yes] file:/srv/c/deb ./', state: 'absent' }],
  },
  deb822_repository: { changed: [{ name: 'other', uris: 'file:/srv/c/other', suites: './' }] },
  dnf: { changed: rpm, ok: [{ update_cache: true }] },
  dnf5: { changed: rpm },
  yum: { changed: rpm },
  dpkg_selections: { changed: [{ name: 'dpkg', selection: 'hold' }] },
  package: { changed: [{ name: 'tool' }] },
  package_facts: { ok: [{}] },
  yum_repository: {
    changed: [
      { name: 'own', state: 'absent' },
      { name: 'other', description: 'd', baseurl: 'file:///' },
    ],
  },

  authorized_key: { changed: [{ user: 'old', key }] },
  gather_facts: { ok: [{}] },
  getent: { ok: [{ database: 'passwd' }] },
  group: { changed: [{ name: 'new' }, { name: 'old', gid: 4321 }] },
  hostname: { changed: [{ name: 'renamed' }] },
  known_hosts: { changed: [{ name: 'other', key: `other ${key}` }] },
  modprobe: { changed: [{ name: 'no_such_module', state: 'absent', persistent: 'present', params: 'a=1' }] },
  mount: {
    changed: [
      { path: fresh, ...tmpfs, state: 'mounted' },
      { path: '/srv/c/mounted', ...tmpfs, opts: 'ro', state: 'mounted' },
      { path: '/srv/c/mounted', state: 'absent' },
    ],
  },
  reboot: { changed: [{ reboot_command: `/usr/bin/touch ${fresh}` }] },
  service: { changed: unit },
  service_facts: { ok: [{}] },
  setup: { ok: [{}] },
  sysctl: { changed: [{ name: 'net.ipv4.ip_default_ttl', value: 65, sysctl_set: true }] },
  systemd: { changed: unit },
  systemd_service: { changed: [{ name: 'idle', masked: true, daemon_reload: true }] },
  user: {
    changed: [
      { name: 'new', generate_ssh_key: true },
      { name: 'old', shell: '/bin/false', password: '*' },
      { name: 'old', state: 'absent', remove: true },
    ],
  },
};

// The time of a change shows any write to a file. Temporary folders are listed by name, since scratch may come and go.
// dnf's own dry run notes a checksum on the repository's package file.
const snapshot = () =>
  machine.run(`cd /; find etc srv home root usr/sbin var/lib/dpkg var/lib/apt -name '*.rpm' -o -printf '%p %C@\\n' | sort; ls -A tmp var/tmp | grep -v ^dnf
    cat /proc/self/mountinfo /proc/sys/net/ipv4/ip_default_ttl; uname -n; rpm -qa
    systemctl show -p ActiveState idle; systemctl show -p UnitsLoadStartTimestampMonotonic`);

test('every native module has cases', () => {
  const { kubernetes: _, network: __, ...others } = modulesBySubject;
  const names = Object.values(others).flatMap((index) => Object.keys(index).map(shortName));
  expect(Object.keys(CASES).sort()).toEqual(names.sort());
});

test('in check mode each says what it would do, and the host stays as it was', async () => {
  const cases = Object.entries(CASES).flatMap(([module, byStatus]) =>
    Object.entries(byStatus).flatMap(([status, all]) =>
      all.map((args) => ({ status, task: { name: `${module} ${JSON.stringify(args)}`, [module]: args } })),
    ),
  );
  const play = {
    hosts: 'all',
    become: true,
    gather_facts: false,
    ignore_errors: true,
    tasks: cases.map(({ task }) => task),
  };
  const project = new Project({
    'site.yml': JSON.stringify([play]),
    'variables.yml': 'b: 2',
    'touch.sh': `#!/bin/sh\ntouch ${fresh}\n`,
    'tree/leaf': 'leaf\n',
  });
  const before = await snapshot();
  const { stdout } = await project.deployctl([
    'run',
    'site.yml',
    '-i',
    lab.inventoryFile,
    '--check',
    '--diff',
    '--output',
    'jsonl',
  ]);
  const results = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === 'task-result');
  expect(
    results.map(({ status, result }, index) => [
      cases[index].task.name,
      status === cases[index].status ? status : [status, result.msg],
    ]),
  ).toEqual(cases.map(({ task, status }) => [task.name, status]));
  expect(await snapshot()).toBe(before);
  expect(existsSync(project.path('fetched'))).toBe(false);
});
