import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { SITE } from '../lab/cluster.ts';
import { ofNodes, onAll, settingsFlags, UNATTENDED } from './operations.ts';
import { useCluster } from './use-cluster.ts';

const cluster = await useCluster();
const etcd = cluster.settings.cluster_kubeadm_config.etcd.local;
const CHANGED = settingsFlags(cluster, {
  cluster_containerd_cri_settings: { max_concurrent_downloads: 10 },
  cluster_kubelet_config: { maxPods: 77 },
  cluster_kubeadm_config: {
    apiServer: { extraArgs: [{ name: 'event-ttl', value: '2h' }], certSANs: ['own.example.com'] },
    etcd: { local: { ...etcd, extraArgs: [...etcd.extraArgs, { name: 'snapshot-count', value: '9000' }] } },
  },
  cluster_kube_proxy_config: { nftables: { syncPeriod: '45s' } },
  supplementary_addresses_in_ssl_keys: ['api.example.com'],
  node_labels: { rack: 'r1' },
  node_taints: ['slow=disk:PreferNoSchedule'],
});

test('a setting with which no standby would take the address is taken back from them', async () => {
  const [holder] = await cluster.holdersOf(cluster.vip);
  const read = 'cd /etc/kubernetes; cat manifests/*.yml; cat keepalived-api/* || true';
  const files = () => Promise.all(cluster.controlPlanes.map((host) => host.run(read)));
  const before = await files();
  const unfit =
    cluster.settings.cluster_vip_provider === 'keepalived'
      ? { keepalived_api_health_check: 'false' }
      : { kube_vip_controlplane_enabled: false };
  const { exitCode, output } = await cluster.deployctl(['run', SITE, ...settingsFlags(cluster, unfit)]);
  expect([exitCode, output]).toEqual([
    2,
    expect.stringMatching(`on ${holder.name}: no other control plane answers.* is healthy. h. and h. got the previous`),
  ]);
  expect(await files()).toEqual(before);
  await cluster.settle();
});

test('a network program that does not work reaches one node, which gets its own back', async () => {
  const bridge = join(cluster.lab.shareFolder, 'offline/cni/bridge');
  const working = readFileSync(bridge);
  onTestFinished(() => writeFileSync(bridge, working));
  writeFileSync(bridge, '#!/bin/sh\nexit 1\n');
  const { exitCode, output } = await cluster.deployctl(['run', SITE, ...UNATTENDED]);
  expect([exitCode, output]).toEqual([
    2,
    expect.stringMatching(/bridge in \S+ failed on h4: a new pod does not start/),
  ]);
  for (const host of cluster.lab.hosts) expect(statSync(host.path('/opt/cni/bin/bridge')).size).toBe(working.length);
});

test("an issuer with which the API server would refuse the pods' tokens is put back", async () => {
  const apiServer = { extraArgs: [{ name: 'service-account-issuer', value: 'https://issuer.example.com' }] };
  const flags = settingsFlags(cluster, { cluster_kubeadm_config: { apiServer } });
  const { exitCode, output } = await cluster.deployctl(['run', SITE, ...flags]);
  expect([exitCode, output]).toEqual([2, expect.stringMatching(/refuses the tokens that pods have.* is healthy/)]);
});

test('a plan names each setting that has changed', async () => {
  const { exitCode, output } = await cluster.deployctl(['plan', SITE, ...CHANGED]);
  expect(exitCode, output).toBe(10);
  for (const name of [
    'max_concurrent_downloads',
    'maxPods',
    'event-ttl',
    'syncPeriod',
    'supplementary_',
    'rack=r1',
    'slow=disk',
  ])
    expect(output).toContain(name);
  expect(output).toContain('The API pauses for some seconds');
});

test('site.yml applies them', async () => {
  const members = () =>
    Promise.all(
      cluster.controlPlanes.map((host) => host.run('grep -e --initial-cluster /etc/kubernetes/manifests/etcd.yaml')),
    );
  const before = await members();
  await cluster.play(SITE, CHANGED);
  expect(await members()).toEqual(before);
  expect(await ofNodes(cluster, '.status.capacity.pods')).toEqual(onAll('77'));
  expect(await ofNodes(cluster, '.metadata.labels.rack')).toEqual(onAll('r1'));
  expect(await ofNodes(cluster, '.spec.taints[?(@.key=="slow")].value')).toEqual(onAll('disk'));
  for (const host of cluster.lab.hosts) {
    expect(await host.read('/etc/containerd/config.toml')).toContain('max_concurrent_downloads = 10');
    expect(await host.run('cat /proc/$(pidof kube-proxy)/root/var/lib/kube-proxy/..data/config.conf')).toContain('45s');
  }
  for (const host of cluster.controlPlanes) {
    expect(await host.run('cat /proc/$(pidof kube-apiserver)/cmdline')).toContain('--event-ttl=2h');
    const served = 'openssl s_client -connect 127.0.0.1:6443 </dev/null | openssl x509 -noout -ext subjectAltName';
    expect(await host.run(served)).toMatch(/DNS:api\.example\.com.*DNS:own\.example\.com/);
    expect(await host.run('cat /proc/$(pgrep -f "^etcd --advertise")/cmdline')).toContain('--snapshot-count=9000');
  }
}, 1_800_000);

test('and then changes nothing', async () => {
  const { recap } = await cluster.play(SITE, CHANGED);
  expect(Object.values(recap).map(({ changed }) => changed)).toEqual([0, 0, 0, 0]);
  expect((await cluster.deployctl(['doctor', ...CHANGED])).output).toContain('nothing is wrong');
});
