import { expect, test } from 'vitest';
import { describeSpans, watchAddress } from './address-watch.ts';
import { UpstreamCluster } from './upstream-cluster.ts';

/** A kube-vip that starts removes the address, and puts it back when it has read the Lease. TCP rides that out. */
const RESTART_SECONDS = 2;

const cluster = await UpstreamCluster.open();

test('kube-vip holds the address from kubeadm init on, through the change of kubeconfig and both joins', async () => {
  const endWatch = watchAddress(cluster.lab.hosts, cluster.vip);
  const failure = await cluster.playSite().then(() => undefined, String);
  const spans = endWatch();
  console.log(`The address was held by: ${describeSpans(spans)}`);
  expect(failure).toBeUndefined();
  expect(spans.map(({ holders }) => holders)).toEqual([['h1'], [], ['h1']]);
  expect(spans[1].seconds).toBeLessThan(RESTART_SECONDS);

  const { items } = await cluster.get('pods', '--namespace=kube-system', '--selector=k8s-app=kube-vip');
  expect(items.map(({ spec }) => spec.volumes[0].hostPath.path)).toEqual(Array(3).fill('/etc/kubernetes/admin.conf'));
  expect(JSON.stringify(items)).not.toContain('vip_preserve_on_leadership_loss');
});

test('the nodes run containerd 2, and Kubernetes has three members of etcd', async () => {
  const { items } = await cluster.get('nodes');
  const runtimes = items.map(({ status }) => status.nodeInfo.containerRuntimeVersion);
  expect(runtimes).toEqual(Array(4).fill(expect.stringMatching(/^containerd:\/\/v?2\./)));
  expect(await cluster.etcdMembers()).toEqual(['h1', 'h2', 'h3']);
});
