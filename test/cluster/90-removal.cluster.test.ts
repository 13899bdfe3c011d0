import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../src/package-root.ts';
import { useCluster } from './use-cluster.ts';

const REMOVE_NODE = join(packageRoot, 'remove-node.yml');
const RESET = join(packageRoot, 'reset.yml');
const CONFIRMED = ['-e', 'cluster_confirm=true'];

const cluster = await useCluster();

async function leftoversOn(host) {
  const { stdout } =
    await host.tryRun(`find /etc/kubernetes/manifests /etc/kubernetes/*.conf /var/lib/etcd/member -type f
    pidof kubelet etcd kube-apiserver kube-proxy
    ip route show protocol 177
    ip -o address show to ${cluster.vip}`);
  return stdout;
}

test('nothing is removed without confirmation', async () => {
  for (const args of [[RESET], [REMOVE_NODE, '-e', 'node=h1']]) {
    const { exitCode, output } = await cluster.deployctl(['run', ...args]);
    expect([exitCode, output]).toEqual([2, expect.stringContaining('Nothing was changed')]);
  }
});

test('remove-node.yml takes out the first control plane and its etcd member', async () => {
  await cluster.play(REMOVE_NODE, ['-e', 'node=h1', ...CONFIRMED]);
  expect(await cluster.kubectlEventually(['get', 'nodes', '--output=name'])).toBe('node/h2\nnode/h3\nnode/h4\n');
  expect(await cluster.etcdMembers('h2')).toEqual(['h2', 'h3']);
  expect(await leftoversOn(cluster.lab.host('h1'))).toBe('');
  expect(await cluster.worker.run('ip route show protocol 177')).not.toContain(cluster.lab.host('h1').address);
});

test('a dead host is removed only by force', async () => {
  await cluster.worker.stop();
  const refused = await cluster.deployctl(['run', REMOVE_NODE, '-e', 'node=h4', ...CONFIRMED]);
  expect([refused.exitCode, refused.output]).toEqual([2, expect.stringContaining('h4 cannot be reached')]);
  await cluster.play(REMOVE_NODE, ['-e', 'node=h4', '-e', 'cluster_remove_force=true', ...CONFIRMED]);
  expect(await cluster.kubectlEventually(['get', 'nodes', '--output=name'])).not.toContain('node/h4');
  await cluster.worker.start();
});

test('reset.yml wipes every host and keeps the data of local volumes', async () => {
  await cluster.worker.write('/mnt/local-volumes/vol1/kept', 'still here');
  await cluster.play(RESET, CONFIRMED);
  for (const host of cluster.lab.hosts) expect(await leftoversOn(host)).toBe('');
  expect(await cluster.worker.read('/var/lib/local-volumes/vol1/kept')).toBe('still here');
});
