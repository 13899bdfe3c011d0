// The cluster test installs from an offline folder. These take the other two ways, with stand-ins for the programs.
import { readFileSync } from 'node:fs';
import { beforeEach, describe, expect, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { changesOf, MIRROR, markJoined, playNodes, USE_MIRROR } from './bootstrap-nodes.ts';

const WITH_APT = `${USE_MIRROR}
  dpkg --purge --force-depends containerd >/dev/null 2>&1`;
const WITH_DNF = `${USE_MIRROR}
  rm /usr/bin/apt-get /usr/bin/containerd /usr/bin/tar
  mkdir -p /etc/rpm /etc/dnf/vars /etc/yum.repos.d; echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros; rpm --initdb
  echo 1 >/etc/dnf/vars/releasever`;
const lab = await useLab({
  hosts: [
    { systemd: true, setup: WITH_APT },
    { systemd: true, setup: WITH_APT, system: 'debian13-uutils' },
    { systemd: true, setup: WITH_DNF, python: true },
  ],
});
const [debian, second, rocky] = lab.hosts;
await debian.run('sh', readFileSync(new URL('bootstrap-mirror.sh', import.meta.url)));

const CONFIG = '/etc/containerd/config.toml';
const PACKAGES = 'docker-ce containerd containerd.io kubeadm kubectl kubelet';
const FORGET = `rm -rf /var/lib/cluster-bootstrap /etc/kubernetes /etc/containerd /usr/local/bin/* /opt/cni
  rm -f /etc/systemd/system/containerd.service /etc/systemd/system/kubelet.service`;

const serveKey = (minor, key) =>
  debian.run(
    `cd /share/mirror; cp ${key}.key v${minor}/deb/Release.key; cp ${key}.key v${minor}/rpm/repodata/repomd.xml.key`,
  );
const changes = async (host, vars) => (await changesOf(lab, { hosts: [host], vars }))[0];
const versions = (host) => host.run('{ kubelet --version; containerd --version; } | sed "s/.* v//" | xargs');

/** Runs `action` while the mirror answers 404 for a file, or serves `text` in its place. */
async function withFault(file, action, text = '') {
  const path = `/share/mirror/${file}`;
  await debian.run(`mv ${path} ${path}.sound; [ -z '${text}' ] || echo '${text}' >${path}`);
  try {
    return await action();
  } finally {
    await debian.run(`mv ${path}.sound ${path}`);
  }
}

/** The preflight's only row. */
async function refusal(host, vars) {
  const { problems, recap, output } = await playNodes(lab, { hosts: [host], vars });
  expect(problems, output).toHaveLength(1);
  expect(recap[host.name]).toMatchObject({ changed: 0, failed: 1 });
  return problems[0];
}

beforeEach(() => Promise.all([serveKey('1.34', 'renewed'), serveKey('1.36', 'renewed')]));

describe('with apt', () => {
  const SOURCES = '/etc/apt/sources.list.d';
  const UPDATE = 'apt-get update -o APT::Update::Error-Mode=any';
  const addSource = (name, host = debian) =>
    host.write(`${SOURCES}/${name}.list`, `deb [signed-by=/share/mirror/renewed.asc] ${MIRROR}/${name}/deb/ /\n`);
  const kubeadmsEntry = (minor, key) => `deb [signed-by=/share/mirror/${key}.asc] ${MIRROR}/v${minor}/deb/ /\n`;

  beforeEach(async () => {
    await debian.run('cd /share/mirror; cp renewed.key renewed.asc; cp expired.key expired.asc');
    await debian.run(`dpkg --purge --force-hold ${PACKAGES}; rm -f ${SOURCES}/* /var/lib/apt/lists/*_*; ${FORGET}`);
    await addSource('updates');
  });

  test('a new host gets the default version, held, and a second run changes nothing', async () => {
    await changes(debian);
    expect(await debian.run("dpkg-query -W -f '${Version} ${Status}' kubeadm")).toBe('1.36.4-1.1 hold ok installed');
    expect(await debian.read(CONFIG)).toContain('"registry.k8s.io/pause:3.10.2"');
    await markJoined(lab, debian);
    expect(await changes(debian)).toBe(0);
  });

  test("a cluster keeps its versions when the inventory names none, and a new node gets the cluster's", async () => {
    await debian.run(`${UPDATE}; apt-get install -y containerd=2.2.1-1.1`);
    await changes(debian, { kube_version: '1.34.3' });
    await markJoined(lab, debian);
    await addSource('updates', second);
    expect(await changesOf(lab, { hosts: [debian, second] })).toEqual([0, expect.any(Number)]);
    expect(await versions(second)).toBe('1.34.3 2.2.1');
    expect(await second.read(CONFIG)).toContain('"registry.k8s.io/pause:3.10.1"');
  });

  test("Docker's containerd is used, and never removed", async () => {
    await addSource('docker');
    await debian.run(`${UPDATE}; apt-get install -y docker-ce`);
    expect(await refusal(debian, { cluster_containerd_package: 'containerd' })).toContain(
      'would lose the packages containerd.io docker-ce',
    );
    await changes(debian);
    expect(await debian.run("dpkg-query -W -f '${Status}' docker-ce")).toBe('install ok installed');
    expect(await versions(debian)).toBe('1.36.4 2.3.4');
    expect(await debian.read(CONFIG)).not.toContain('disabled_plugins');
  });

  test.each([
    ['kubernetes.list', kubeadmsEntry('1.36', 'renewed')],
    ['k8s.sources', `Types: deb\r\nURIs: ${MIRROR}/v1.36/deb\r\nSuites: /\r\nSigned-By: /share/mirror/renewed.asc\r\n`],
    ['older.list', kubeadmsEntry('1.34', 'renewed')],
  ])('an entry in %s stays as it is, and apt goes on working', async (file, text) => {
    await debian.write(`${SOURCES}/${file}`, text);
    await changes(debian);
    await debian.run(UPDATE);
    expect([await debian.read(`${SOURCES}/${file}`), await versions(debian)]).toEqual([text, '1.36.4 2.2.2']);
  });

  test('entries whose key has expired are commented out, and no others', async () => {
    const [same, older] = [kubeadmsEntry('1.36', 'expired'), kubeadmsEntry('1.34', 'expired')];
    const unrelated = `deb [signed-by=/share/mirror/renewed.asc] ${MIRROR}/system/deb/ / # ${MIRROR}/v1.36/deb/\n`;
    await debian.write(`${SOURCES}/kubernetes.list`, same + unrelated + older);
    await changes(debian);
    await debian.run(UPDATE);
    expect(await debian.read(`${SOURCES}/kubernetes.list`)).toBe(`# ${same}${unrelated}# ${older}`);
  });

  test("a member's apt survives an expired key, a renewed one and a second entry", async () => {
    await changes(debian, { kube_version: '1.34.3' });
    await markJoined(lab, debian);
    await Promise.all([serveKey('1.34', 'expired'), serveKey('1.36', 'expired')]);
    expect(await changes(debian)).toBe(0);

    await debian.run('cp /share/mirror/expired.key /etc/apt/keyrings/kubernetes.asc');
    await expect(debian.run(UPDATE)).rejects.toThrow('EXPKEYSIG');
    expect(await changes(debian)).toBe(1);
    expect(await debian.run(UPDATE)).not.toContain('v1.34');

    await serveKey('1.36', 'renewed');
    expect([await changes(debian), await changes(debian)]).toEqual([1, 0]);
    expect(await debian.run(UPDATE)).toContain('v1.34');

    await debian.write(`${SOURCES}/kubernetes.list`, kubeadmsEntry('1.34', 'renewed'));
    await expect(debian.run(UPDATE)).rejects.toThrow('Signed-By');
    expect(await changes(debian)).toBe(1);
    await debian.run(UPDATE);
  });

  test("a passing fault of the mirror leaves a member's sources alone", async () => {
    await changes(debian);
    await markJoined(lab, debian);
    const play = () => changes(debian);
    expect(await withFault('v1.36/deb/Packages', play)).toBe(0);
    expect(await withFault('v1.36/deb/InRelease', play)).toBe(0);
    expect(await withFault('v1.36/deb/InRelease', play, 'Back soon')).toBe(0);
    await debian.run(`rm ${SOURCES}/kubernetes.sources`);
    await debian.write(`${SOURCES}/kubernetes.list`, kubeadmsEntry('1.36', 'renewed'));
    expect(await withFault('v1.36/deb/Packages', play)).toBe(0);
  });

  test("a member's source is switched off only until a key works, unless its administrator did it", async () => {
    await changes(debian);
    await markJoined(lab, debian);
    await serveKey('1.36', 'expired');
    await debian.write(`${SOURCES}/kubernetes.list`, kubeadmsEntry('1.36', 'expired'));
    await debian.run('cp /share/mirror/expired.key /etc/apt/keyrings/kubernetes.asc');
    expect(await changes(debian)).toBe(1);
    expect(await debian.read(`${SOURCES}/kubernetes.list`)).toBe(kubeadmsEntry('1.36', 'expired'));

    await debian.run(`rm ${SOURCES}/kubernetes.list; cp /share/mirror/renewed.key /etc/apt/keyrings/kubernetes.asc`);
    expect(await changes(debian)).toBe(1);
    expect(await debian.run(UPDATE)).toContain('v1.36');

    await debian.run(`echo 'Enabled: no' >>${SOURCES}/kubernetes.sources`);
    expect(await changes(debian)).toBe(0);
  });

  test('a member whose repository is gone is warned, and left as it is', async () => {
    await changes(debian);
    await markJoined(lab, debian);
    const vars = { cluster_package_repository: `${MIRROR}/gone` };
    const { recap, output } = await playNodes(lab, { hosts: [debian], vars });
    expect(recap.h1).toMatchObject({ changed: 0, failed: 0 });
    expect(output).toContain('Warning: h1 cannot reach');
  });

  test.each([
    ['a repository that is not there', ':', { kube_version: '1.35.0' }, 'cannot reach'],
    ['a version that it lacks', ':', { kube_version: '1.36.9' }, 'one that it has (1.36.5 1.36.4)'],
    ['an expired key', ':', { cluster_package_key: `${MIRROR}/expired.key` }, 'EXPKEYSIG'],
    ['a broken source', `echo 'deb ${MIRROR}/none /' >${SOURCES}/none.list`, {}, 'cannot read all of its repositories'],
    ['a held package', `${UPDATE}; apt-mark hold containerd`, {}, 'has containerd on hold'],
    ['programs that hide the packages', 'touch /usr/local/bin/kubeadm', {}, 'has /usr/local/bin/kubeadm'],
    [
      'an old containerd',
      `sed -i s/updates/system/ ${SOURCES}/*`,
      {},
      'containerd 1.7.24, but Kubernetes 1.36 wants 2.2.0+',
    ],
  ])('%s is refused before any change', async (_, setup, vars, message) => {
    const state = () => debian.run('find /etc/apt /var/lib/apt -type f | sort | xargs cksum');
    await debian.run(setup);
    const before = await state();
    expect(await refusal(debian, vars)).toContain(message);
    expect(await state()).toBe(before);
    await debian.run('apt-mark showhold | xargs -r apt-mark unhold');
  });
});

describe('with dnf', () => {
  const repository = (id, folder, more = '') =>
    `[${id}]\nname=${id}\nbaseurl=${MIRROR}/${folder}/rpm/\ngpgcheck=0\n${more}`;
  const addRepository = (name) => rocky.write(`/etc/yum.repos.d/${name}.repo`, repository(name, name));

  beforeEach(async () => {
    await rocky.run(`rpm -qa | xargs -r rpm -e --nodeps; rm -rf /etc/yum.repos.d/* /var/cache/dnf; ${FORGET}
      printf '[main]\\nplugins=0\\n' >/etc/dnf/dnf.conf; rpm -i /share/mirror/updates/rpm/noarch/iptables*`);
  });

  test("beside kubeadm's own file, Docker's containerd is installed without tar, and once", async () => {
    const theirs = repository('kubernetes', 'v1.34', 'exclude=kubelet kubeadm kubectl\n');
    await rocky.write('/etc/yum.repos.d/kubernetes.repo', theirs);
    await addRepository('docker');
    await changes(rocky);
    expect(await versions(rocky)).toBe('1.36.4 2.3.4');
    expect(await rocky.read('/etc/yum.repos.d/kubernetes.repo')).toBe(theirs);
    await markJoined(lab, rocky);
    expect(await changes(rocky)).toBe(0);
  });

  test('a member gets the extended key from a later minor', async () => {
    await addRepository('updates');
    await changes(rocky, { kube_version: '1.34.3' });
    await markJoined(lab, rocky);
    const key = () => rocky.run("rpm -q gpg-pubkey --qf '%{DESCRIPTION}'");
    const renewed = await key();
    await rocky.run('rpm -e gpg-pubkey; rpm --import /share/mirror/expired.key');
    await serveKey('1.34', 'expired');
    expect([await changes(rocky), await changes(rocky)]).toEqual([2, 0]);
    expect(await key()).toBe(renewed);
    expect(await rocky.read('/etc/yum.repos.d/kubernetes.repo')).toMatch(/gpgcheck = 1\ngpgkey = \S+\/v1.36\//);

    expect(await withFault('v1.34/rpm/repodata/repomd.xml.asc', () => changes(rocky))).toBe(0);
    await serveKey('1.34', 'renewed');
    expect(await withFault('v1.36/rpm/repodata/repomd.xml.key', () => changes(rocky))).toBe(0);
  });

  test('the preflight says the same under Ansible', async () => {
    const play = { hosts: [rocky], steps: ['preflight'], ansible: true };
    const { problems, output } = await playNodes(lab, play);
    expect(problems, output).toEqual([await refusal(rocky)]);
  });

  test('a host without a package of containerd is told what to set', async () => {
    expect(await refusal(rocky)).toContain('finds no package containerd; set cluster_install to download');
  });

  test.each([
    ['a version that the repository lacks', ':', { kube_version: '1.36.9' }, 'one that it has (1.36.5 1.36.4)'],
    ['an expired key', ':', { cluster_package_key: `${MIRROR}/expired.key` }, 'finds no valid key'],
    ['an excluded package', 'echo exclude=kubelet >>/etc/dnf/dnf.conf', {}, 'cannot install the packages'],
    [
      'a package that would replace another',
      'rpm -i /share/mirror/updates/rpm/noarch/containerd-2.2.1*',
      { cluster_containerd_package: 'containerd.io' },
      'would lose the packages containerd;',
    ],
  ])('%s is refused before any change', async (_, setup, vars, message) => {
    await addRepository('docker');
    await rocky.run(setup);
    expect(await refusal(rocky, vars)).toContain(message);
    expect(await rocky.run('ls /etc/yum.repos.d; rpm -qa "gpg*" "kube*"')).toBe('docker.repo');
  });
});

describe('by download', () => {
  const addresses = {
    bootstrap_kubernetes_url: `${MIRROR}/v{{ kube_version }}`,
    bootstrap_runc_url: `${MIRROR}/runc-{{ cluster_runc_version }}`,
    bootstrap_containerd_url: `${MIRROR}/containerd-{{ cluster_containerd_version }}.tar.gz`,
    bootstrap_cni_url: `${MIRROR}/cni-{{ cluster_cni_version }}.tgz`,
  };
  const download = (hosts, vars) => ({
    hosts,
    vars: { cluster_install: 'download', ...vars },
    flags: ['-e', JSON.stringify(addresses)],
  });
  const released = {
    kube_version: '1.34.3',
    cluster_containerd_version: '2.1.5',
    cluster_runc_version: '1.3.4',
    cluster_cni_version: '1.8.0',
  };
  const allVersions = async (host) =>
    `${await versions(host)} ${await host.run('{ runc --version; /opt/cni/bin/bridge; } 2>&1 | grep -o "[0-9].*" | xargs')}`;

  beforeEach(() =>
    Promise.all([debian, second].map((host) => host.run(`${FORGET}; rm -rf /var/cache/cluster-bootstrap`))),
  );

  test('a new cluster gets the default versions', async () => {
    await changesOf(lab, download([debian]));
    expect(await allVersions(debian)).toBe('1.36.4 2.3.4 1.5.1 1.9.1');
  });

  test('a cluster keeps its versions, and gives them to a new node, until the inventory names another', async () => {
    await changesOf(lab, download([debian], released));
    await markJoined(lab, debian);
    expect((await changesOf(lab, download([debian, second])))[0]).toBe(0);
    expect(await allVersions(second)).toBe('1.34.3 2.1.5 1.3.4 1.8.0');

    const daemon = () => debian.run('systemctl show --value -p MainPID containerd');
    const before = await daemon();
    await changesOf(lab, download([debian], { cluster_containerd_version: '2.3.4' }));
    expect(await allVersions(debian)).toBe('1.34.3 2.3.4 1.3.4 1.8.0');
    expect(await daemon()).not.toBe(before);
  });

  test('a member that has lost programs gets its own versions back, or is refused', async () => {
    const LOSE = 'rm /usr/local/bin/kubelet /usr/local/bin/containerd /usr/local/bin/runc /opt/cni/bin/bridge';
    const problems = async (vars) => (await playNodes(lab, download([debian], vars))).problems;
    await debian.run(`dpkg --purge --force-hold ${PACKAGES}`);
    await changesOf(lab, download([debian], released));
    await markJoined(lab, debian);
    await debian.run(`${LOSE}; echo 'echo needs 9.9.9; exit 1' >/usr/local/bin/kubeadm`);
    await changesOf(lab, download([debian]));
    expect(await allVersions(debian)).toBe('1.34.3 2.1.5 1.3.4 1.8.0');

    await debian.run(`${LOSE}; rm -r /var/cache/cluster-bootstrap`);
    expect(await problems({ ...released, kube_version: '1.36.4' })).toEqual([expect.stringContaining('runs 1.34.3')]);
    await debian.run('rm /usr/local/bin/kubeadm');
    expect(await problems({ cluster_runc_version: '1.3.4' })).toEqual([
      expect.stringContaining('set kube_version, cluster_containerd_version, cluster_cni_version,'),
    ]);
  });

  test('a release that does not exist is refused before any change', async () => {
    const { problems } = await playNodes(lab, download([debian], { cluster_runc_version: '9.9.9' }));
    expect(problems).toEqual([expect.stringContaining(`cannot download ${MIRROR}/runc-9.9.9/`)]);
  });

  test('a download with the wrong checksum installs nothing', async () => {
    const cluster_downloads = [
      { url: `${MIRROR}/v1.34.3/kubeadm`, dest: 'bin/kubeadm', checksum: `sha256:${'0'.repeat(64)}` },
    ];
    const { exitCode, problems } = await playNodes(lab, download([debian], { cluster_downloads }));
    expect([exitCode, problems]).toEqual([2, []]);
    expect(await debian.run('ls /usr/local/bin')).toBe('');
  });
});
