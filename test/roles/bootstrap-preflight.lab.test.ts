import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from 'vitest';
import { SITE } from '../lab/cluster.ts';
import { useLab } from '../lab/use-lab.ts';
import { runCli } from '../project.ts';
import { changesOf, makeOfflineFolder, markJoined, playNodes } from './bootstrap-nodes.ts';

const SAME_ID = 'echo 0123456789abcdef0123456789abcdef >/etc/machine-id';
const FAULTS = `${SAME_ID}
  echo '/swapfile file 1024 0 -2' >>/proc/swaps
  printf '#!/bin/sh\\necho $(($(/bin/date +%%s) + 7200))\\n' >/usr/local/bin/date; chmod +x /usr/local/bin/date`;

const lab = await useLab({
  hosts: [
    { systemd: true },
    { systemd: true, setup: SAME_ID },
    { systemd: true, setup: FAULTS, sshdConfig: ['Port 22', 'Port 6443'] },
    { setup: 'mkdir /etc/kubernetes; touch /etc/kubernetes/kubelet.conf' },
  ],
});
const [h1, h2, h3, h4] = lab.hosts;
const offline = {
  cluster_install: 'offline',
  cluster_offline_remote: true,
  cluster_offline_folder: await makeOfflineFolder(h1, '1.34.3'),
};

async function preflight({ controlPlanes = [h1], workers = [], vars = {}, hostVars = {}, flags = [] }) {
  const names = (hosts) => hosts.map((host) => host.name);
  const inventory = lab.inventory({
    groups: { kube_control_plane: names(controlPlanes), kube_node: names(workers) },
    vars: {
      cluster_bootstrap: true,
      cluster_vip: lab.network.spareAddress(),
      cluster_min_disk_gib: 0,
      ...offline,
      ...vars,
    },
    hostVars,
  });
  // Check mode keeps a preflight that wrongly passes from going on to install anything.
  const result = await runCli({ 'hosts.yml': inventory }, ['run', SITE, '-i', 'hosts.yml', '--check', ...flags]);
  const rows = [...result.output.matchAll(/^ +"(h\d|all) {2,}(\w+) {2,}/gm)].map(
    ([, host, check]) => `${host} ${check}`,
  );
  return { ...result, rows: [...new Set(rows)].sort() };
}

test('sound hosts pass, and check mode changes nothing on them', async () => {
  const { exitCode, output } = await preflight({ workers: [h2] });
  expect([exitCode, output]).toEqual([0, expect.stringContaining('h2 would be installed and joined as a worker')]);
  expect(existsSync(h1.path('/var/lib/cluster-bootstrap'))).toBe(false);
});

test('one table lists everything that is wrong on every host', async () => {
  const { exitCode, rows, output } = await preflight({
    controlPlanes: [h1, h2, h3, h4],
    hostVars: { h1: { cluster_interface: 'bond0' }, h2: { cluster_min_disk_gib: 1_000_000 } },
  });
  expect(rows, output).toEqual([
    'all groups',
    'h1 interface',
    'h2 disk',
    'h2 duplicate',
    'h3 clock',
    'h3 duplicate',
    'h3 ports',
    'h3 swap',
    'h4 cluster',
    'h4 programs',
  ]);
  expect(exitCode).toBe(2);
});

test.each([
  ['that another machine holds', { cluster_vip: h2.address }, 'is already in use'],
  ['outside the subnet', { cluster_vip: '192.0.2.100' }, 'is outside the subnet of eth0'],
  ['that is no address', { cluster_vip: 'api; reboot' }, 'must be one IPv4 address'],
])('a virtual address %s is refused', async (_, vars, message) => {
  const { exitCode, output } = await preflight({ vars });
  expect([exitCode, output]).toEqual([2, expect.stringContaining(message)]);
});

test("a pod subnet that overlaps the hosts' is refused", async () => {
  expect((await preflight({ vars: { kube_pods_subnet: '10.77.0.0/16' } })).rows).toEqual(['h1 subnet']);
});

test('one machine under two names is refused', async () => {
  const { rows } = await preflight({ workers: [h2], hostVars: { h2: { ansible_host: h1.address } } });
  expect(rows).toEqual(['h1 duplicate', 'h2 duplicate']);
});

test('no host joins while another is outside --limit', async () => {
  expect((await preflight({ workers: [h2], flags: ['--limit=h2'] })).rows).toEqual(['h1 reach']);
});

test('a member refuses settings that a running cluster cannot take', async () => {
  await h2.write('/var/lib/cluster-bootstrap/joined', '192.0.2.1:6443 kube-vip 10.233.64.0/18 10.233.0.0/18\n');
  await h2.write('/etc/kubernetes/kubelet.conf', '');
  await h2.write('/usr/local/bin/kubelet', '#!/bin/sh\necho Kubernetes v1.33.0\n', 0o755);
  const { rows } = await preflight({ controlPlanes: [h2], vars: { kube_version: '1.34.3' } });
  expect(rows).toEqual(['h2 groups', 'h2 settings', 'h2 version']);
});

describe("today's hosts", () => {
  const CONFIG = '/etc/containerd/config.toml';
  const check = (vars) => playNodes(lab, { hosts: [h1], vars: { ...offline, ...vars }, steps: ['preflight'] });
  const problems = async (vars) => {
    const result = await check(vars);
    expect(result.exitCode, result.output).toBe(result.problems.length > 0 ? 2 : 0);
    return result.problems.join('\n');
  };
  const withFolder = async (...versions) => ({ cluster_offline_folder: await makeOfflineFolder(h1, ...versions) });

  afterEach(() => h1.run('rm -rf /usr/local/bin/* /etc/containerd /etc/kubernetes /var/lib/cluster-bootstrap'));

  test.each([
    ['1.34.3', '1.6.20', '1.6.39+ or 1.7.28+ or 2.0.6+ or 2.1.3+'],
    ['1.34.3', '1.7.28', undefined],
    ['1.34.3', '2.1.2', '1.6.39+ or 1.7.28+ or 2.0.6+ or 2.1.3+'],
    ['1.35.8', '2.0.10', '1.7.28+ or 2.1.5+'],
    ['1.37.0', '2.10.0', undefined],
  ])('Kubernetes %s is checked against containerd %s', async (kubernetes, containerd, wanted) => {
    const { exitCode, output } = await check(await withFolder(kubernetes, containerd));
    expect([exitCode, /Warning: h1 has containerd .* wants (.*)\./.exec(output)?.[1]]).toEqual([0, wanted]);
  });

  test('a containerd with which kubelet cannot start is refused even if allowed', async () => {
    const vars = { ...(await withFolder('1.38.0', '1.7.30')), cluster_allow_untested_containerd: true };
    expect(await problems(vars)).toMatch(/^h1 containerd would run containerd 1.7.30/);
  });

  test('an offline folder must be whole, and of the version that is named or running', async () => {
    expect(await problems({ cluster_offline_folder: '/nowhere' })).toContain('on the host has no bin/kubeadm');
    const onController = {
      cluster_offline_remote: false,
      cluster_offline_folder: offline.cluster_offline_folder.replace('/share', join(lab.folder, 'share')),
    };
    expect(await problems({ ...onController, kube_version: '1.36.4' })).toContain('of 1.34.3 for a cluster of 1.36.4');
    await markJoined(lab, h1);
    await h1.write('/usr/local/bin/kubelet', '#!/bin/sh\necho Kubernetes v1.33.4\n', 0o755);
    expect(await problems()).toContain('of 1.34.3 for a cluster of 1.33.4');
  });

  test("a new cluster takes the folder's kube-vip and keepalived, unless the inventory names others", async () => {
    const folder = await withFolder('1.34.1');
    await h1.run(`mkdir ${folder.cluster_offline_folder}/images; cd /tmp
      echo '[{"RepoTags": ["ghcr.io/kube-vip/kube-vip:v1.0.3"]}, {"RepoTags": ["osixia/keepalived:latest"]}]' >manifest.json
      tar -cf ${folder.cluster_offline_folder}/images/all.tar manifest.json`);
    const tasks = [{ debug: { msg: 'Takes {{ kube_vip_version }} {{ keepalived_image | default("none") }}' } }];
    const taken = async (vars) =>
      (await playNodes(lab, { hosts: [h1], vars: { ...offline, ...folder, ...vars }, steps: ['preflight'], tasks }))
        .output;
    expect(await taken()).toContain('Takes 1.0.3 osixia/keepalived:latest');
    expect(await taken({ kube_vip_version: '1.2.3', keepalived_image_tag: '3' })).toContain('Takes 1.2.3 none');
  });

  test('cgroup v1 is refused from Kubernetes 1.35, unless kubelet and kubeadm are told to accept it', async () => {
    await h1.run('mount -t tmpfs tmpfs /sys/fs/cgroup');
    const folder = await withFolder('1.35.8');
    const found = [await problems({ ...folder, cluster_kubelet_config: {} }), await problems(folder)];
    await h1.run('umount /sys/fs/cgroup');
    expect(found).toEqual([expect.stringMatching(/^h1 cgroups has cgroup v1/), '']);
  });

  test('a kernel without a module, and SELinux, are refused', async () => {
    await h1.write('/usr/local/bin/getenforce', '#!/bin/sh\necho Enforcing\n', 0o755);
    await h1.write('/usr/local/bin/modprobe', '#!/bin/sh\nexit 1\n', 0o755);
    await h1.run('mount --bind /dev/null /proc/filesystems');
    const found = await problems();
    await h1.run('umount /proc/filesystems');
    expect(found).toMatch(/^h1 kernel cannot load overlay.*\nh1 selinux enforces it/);
    expect(await problems({ cluster_allow_selinux: true })).toBe('');
  });

  test("the configuration of kubeadm's guide counts as containerd's default", async () => {
    await h1.run(`mkdir /etc/containerd; containerd config default | sed '/SystemdCgroup/s/false/true/' >${CONFIG}`);
    expect(await problems()).toBe('');
  });

  test("containerd's own settings are neither dropped unasked nor kept if Kubernetes cannot run with them", async () => {
    const keep = { cluster_own_containerd: 'keep' };
    const own = 'version = 2\nroot = "/data/containerd"\n';
    await h1.write(CONFIG, `${own}disabled_plugins = ["io.containerd.grpc.v1.cri"]\n`);
    expect(await problems()).toContain('has settings of its own');
    expect(await problems(keep)).toContain('needs SystemdCgroup = true and the CRI out of disabled_plugins');

    const runc = 'plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc';
    const usable = `${own}[${runc}]\nruntime_type = "io.containerd.runc.v2"\n[${runc}.options]\nSystemdCgroup = true\n`;
    await h1.write(CONFIG, usable);
    await changesOf(lab, { hosts: [h1], vars: { ...offline, ...keep } });
    expect(await h1.read(CONFIG)).toBe(usable);
    await changesOf(lab, { hosts: [h1], vars: { ...offline, cluster_own_containerd: 'replace' } });
    expect(await h1.run(`cat ${CONFIG}.*~`)).toBe(usable.trim());
  });
});
