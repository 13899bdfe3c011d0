import { expect, test } from 'vitest';
import { SITE } from '../lab/cluster.ts';
import { ofNodes, onAll, settingsFlags } from './operations.ts';
import { useCluster } from './use-cluster.ts';

const FILES = `cat /etc/containerd/config.toml /var/lib/kubelet/config.yaml /etc/kubernetes/manifests/* 2>/dev/null | sha1sum`;

const cluster = await useCluster();
const state = async () => [
  ...(await Promise.all(cluster.lab.hosts.map((host) => host.run(FILES)))),
  await cluster.kubectlEventually([
    'get',
    '--namespace=kube-system',
    'configmap/kube-proxy',
    '--output=jsonpath={.data}',
  ]),
];

test.each([
  [
    'containerd',
    { cluster_containerd_cri_settings: { max_concurrent_downloads: '10' } },
    /cluster_containerd_cri_settings\.max_concurrent_downloads.*(convert|unmarshal|toml)/,
  ],
  ['kubelet', { cluster_kubelet_config: { maxPods: -1 } }, /cluster_kubelet_config\.maxPods.*maxPods/],
  [
    'the API server',
    { cluster_kubeadm_config: { apiServer: { extraArgs: [{ name: 'no-such-flag', value: '1' }] } } },
    /cluster_kubeadm_config\.apiServer\.extraArgs.*unknown flag: --no-such-flag/,
  ],
  cluster.settings.cluster_vip_provider === 'keepalived'
    ? [
        "keepalived's image",
        { keepalived_image: 'localhost/lab/keepalived:none' },
        /keepalived_image.*cannot be pulled/,
      ]
    : ["kube-vip's image", { kube_vip_image_repo: 'localhost/lab/none' }, /kube_vip_image.*cannot be pulled/],
  ['kube-proxy', { cluster_kube_proxy_config: { nftables: { syncPeriod: '-1s' } } }, /kube_proxy.*yncPeriod/],
])('a bad value for %s fails with its cause, and leaves the cluster as it was', async (_, settings, cause) => {
  const before = await state();
  const { exitCode, output } = await cluster.deployctl(['run', SITE, ...settingsFlags(cluster, settings)]);

  expect([exitCode, output.match(/^fatal: .*/gm)?.at(-1)]).toEqual([2, expect.stringMatching(cause)]);
  expect(await ofNodes(cluster, '.status.conditions[?(@.type=="Ready")].status')).toEqual(onAll('True'));
  expect(await state()).toEqual(before);
});

test.each([
  [{ cluster_kubelet_config: { clusterDomain: 'other.local' } }, 'cannot change cluster_kubelet_config.clusterDomain'],
  [
    { cluster_containerd_cri_settings: { max_downloads: 5 } },
    'does not know cluster_containerd_cri_settings.max_downloads',
  ],
  [
    { cluster_kubeadm_config: { apiServer: { extraArgs: [{ name: 'etcd-prefix', value: '/new' }] } } },
    'cannot change etcd-prefix',
  ],
  [{ cluster_kubelet_config: { maxpods: 77 } }, /unknown field.*maxpods/],
  [{ cluster_pod_network: 'manifest', cluster_pod_network_manifest: SITE }, 'cluster_pod_network cannot change'],
  [{ node_taints: ['a=b:NoExecute'], cluster_confirm: false }, 'would evict the pods'],
])('%j is refused by name', async (settings, complaint) => {
  const { exitCode, output } = await cluster.deployctl(['run', SITE, ...settingsFlags(cluster, settings)]);
  expect([exitCode, output]).toEqual([2, expect.stringMatching(complaint)]);
});

test.runIf(cluster.settings.keepalived_enabled !== false)('a selector that no node matches is refused', async () => {
  const flags = settingsFlags(cluster, { keepalived_node_selector: { misspelt: '' } });
  const { exitCode, output } = await cluster.deployctl(['run', SITE, '--tags=keepalived', ...flags]);
  expect([exitCode, output]).toEqual([2, expect.stringContaining('Correct keepalived_node_selector')]);
  expect(await cluster.holdersOf(cluster.serviceVip)).toHaveLength(1);
});

test('after those, a plan finds no drift', async () => {
  const { exitCode, output } = await cluster.deployctl(['plan', SITE]);
  expect([exitCode, output]).toEqual([0, expect.stringContaining('No drift on 4 hosts.')]);
});
