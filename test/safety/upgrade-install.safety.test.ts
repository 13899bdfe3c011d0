// The cluster test upgrades from an offline folder. These take the other ways of installing, with stand-ins for the programs.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { changesOf, MIRROR, markJoined, USE_MIRROR } from '../roles/bootstrap-nodes.ts';

const WITH_APT = `${USE_MIRROR}
  echo 'deb [signed-by=/share/mirror/renewed.asc] ${MIRROR}/updates/deb/ /' >/etc/apt/sources.list.d/updates.list
  dpkg --purge --force-depends containerd >/dev/null 2>&1`;
const WITH_DNF = `${USE_MIRROR}
  rm /usr/bin/apt-get /usr/bin/containerd
  mkdir -p /etc/rpm /etc/dnf/vars /etc/yum.repos.d; echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros; rpm --initdb
  printf '[updates]\\nbaseurl=${MIRROR}/updates/rpm\\ngpgcheck=0\\n' >/etc/yum.repos.d/updates.repo
  echo 1 >/etc/dnf/vars/releasever`;

const lab = await useLab({
  hosts: [
    { systemd: true, setup: WITH_APT },
    { systemd: true, setup: WITH_DNF, python: true },
  ],
});
const [debian, rocky] = lab.hosts;
await debian.run('sh', readFileSync(new URL('../roles/bootstrap-mirror.sh', import.meta.url)));
await debian.run(`cd /share/mirror; cp renewed.key renewed.asc
  for minor in v1.34 v1.36; do cp renewed.key $minor/deb/Release.key; cp renewed.key $minor/rpm/repodata/repomd.xml.key; done`);

const step = (name, tasks_from, vars = {}) => ({ import_role: { name, tasks_from }, vars });
const versions = (host, bin) =>
  host.run(`for name in kubeadm kubelet kubectl; do ${bin}/$name --version; done | sed 's/.* v//' | xargs`);

/** The upgrade's steps that need no cluster. */
function install(host, programs, vars = {}) {
  const block = [
    step('bootstrap', 'probe'),
    { set_fact: { bootstrap_leader: host.name, bootstrap_problems: [] } },
    step('bootstrap', 'versions'),
    step('bootstrap', 'check_programs', { bootstrap_is_member: false }),
    { assert: { that: 'bootstrap_problems == []', fail_msg: '{{ bootstrap_problems }}' } },
    { ...step('bootstrap', 'download'), when: "cluster_install == 'download'" },
    step('upgrade', 'install', { _upgrade_programs: programs }),
  ];
  const tasks = [{ block, environment: '{{ bootstrap_environment }}' }];
  return changesOf(lab, { hosts: [host], steps: [], tasks, vars: { kube_version: '1.36.4', ...vars } });
}

test.concurrent.each([
  ['apt', debian, 'apt-mark showhold | xargs', 'kubeadm kubectl kubelet'],
  ['dnf', rocky, 'grep enabled /etc/yum.repos.d/kubernetes.repo', 'enabled = 0'],
])(
  '%s takes kubeadm from the next repository before kubelet, and holds both',
  async (_, host, ask, held) => {
    await changesOf(lab, { hosts: [host], vars: { kube_version: '1.34.3' } });
    await markJoined(lab, host);
    await install(host, ['kubeadm']);
    expect(await versions(host, '/usr/bin')).toBe('1.36.4 1.34.3 1.34.3');
    await install(host, ['kubelet', 'kubectl']);
    expect(await versions(host, '/usr/bin')).toBe('1.36.4 1.36.4 1.36.4');
    expect(await host.run(ask)).toBe(held);
  },
  300_000,
);

test('a download replaces kubeadm alone', async () => {
  await debian.run('install /share/mirror/v1.34.3/kube??? /usr/local/bin');
  const cluster_downloads = ['kubeadm', 'kubelet', 'kubectl'].map((name) => {
    const url = `${MIRROR}/v1.36.4/${name}`;
    return { url, checksum: `sha256:${url}.sha256`, dest: `bin/${name}` };
  });
  await install(debian, ['kubeadm'], { cluster_install: 'download', cluster_downloads });
  expect(await versions(debian, '/usr/local/bin')).toBe('1.36.4 1.34.3 1.34.3');
});
