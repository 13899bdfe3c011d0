import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { SITE } from '../lab/cluster.ts';
import { useLab } from '../lab/use-lab.ts';
import { runCli } from '../project.ts';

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

async function preflight({ controlPlanes = [h1], workers = [], vars = {}, hostVars = {}, flags = [] }) {
  const names = (hosts) => hosts.map((host) => host.name);
  const inventory = lab.inventory({
    groups: { kube_control_plane: names(controlPlanes), kube_node: names(workers) },
    vars: { cluster_bootstrap: true, cluster_vip: lab.network.spareAddress(), cluster_min_disk_gib: 0, ...vars },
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
  expect((await preflight({ controlPlanes: [h2] })).rows).toEqual(['h2 groups', 'h2 settings', 'h2 version']);
});
