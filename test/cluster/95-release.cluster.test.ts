// After the shared cluster has been wiped, which leaves the cores to this one.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { $ } from 'zx';
import { SITE } from '../lab/cluster.ts';
import { waitFor } from '../lab/wait.ts';
import { Project } from '../project.ts';
import { openCluster } from './use-cluster.ts';

/** `git archive 5e9b06c site.yml roles templates inventories/lab-cluster/group_vars`, for clones without history. */
const RELEASE = join(import.meta.dirname, 'release-0.1.0.tar.gz');

const cluster = await openCluster();
const { lab } = cluster;

test("a cluster that the first release's roles built is left as it is", async () => {
  const release = new Project({}, lab.folder);
  await $`tar -xzf ${RELEASE} -C ${release.folder}`;

  // New hosts, since a wipe keeps the files that today's roles have written.
  const hosts = await lab.addHosts([{ systemd: true }, { systemd: true }]);
  const [controlPlane, worker] = hosts.map(({ name }) => name);
  const inventory = 'inventories/lab-cluster';
  release.write({
    [join(inventory, 'hosts')]: `[kube_control_plane]\n${controlPlane}\n[kube_node]\n${worker}\n`,
    [join(inventory, 'group_vars/kube_control_plane.yml')]: JSON.stringify({
      // Its pod has no image here, but the manifest shows its version and timings.
      kube_vip_enabled: true,
      kube_vip_address: lab.network.spareAddress(5),
      kube_vip_controlplane_enabled: true,
      kube_vip_arp_enabled: true,
      keepalived_api_vrid: 62,
    }),
    [join(inventory, 'group_vars/all/own.yml')]: JSON.stringify({
      etcd_anchor_enabled: true,
      etcd_anchor_image: 'localhost/lab/etcd:3.4.16-0',
      etcd_anchor_busybox_image: 'localhost/lab/busybox:1',
      etcd_anchor_period: 2,
      keepalived_vrid: 61,
    }),
  });
  const addresses = {
    cluster_vip: lab.network.spareAddress(3),
    keepalived_vip: lab.network.spareAddress(4),
    cluster_kubeconfig_dest: release.path('admin.conf'),
  };
  const play = (playbook) =>
    cluster.play(playbook, ['--diff', '-e', JSON.stringify(addresses)], release.path(inventory));

  try {
    // That release reads the nodes' pod ranges without waiting for a new node to get one; a later run finds them.
    await play(release.path('site.yml')).catch(async (error) => {
      if (!error.message.includes('routed_network.yml')) throw error;
      const ask = `kubectl --kubeconfig=/etc/kubernetes/admin.conf get node ${worker} --output=jsonpath={.spec.podCIDR}`;
      await waitFor("the worker's pod range", async () => (await hosts[0].tryRun(ask)).stdout, {
        seconds: 300,
        intervalMs: 1000,
      });
      return play(release.path('site.yml'));
    });
    const { recap, output } = await play(SITE);
    expect([recap[controlPlane].changed, recap[worker].changed], output).toEqual([0, 0]);
    expect(output).toContain('Pods reach each other on 2 nodes');
  } finally {
    await Promise.all(hosts.map((host) => host.stop()));
  }
});
