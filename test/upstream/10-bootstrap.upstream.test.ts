import { expect, test } from 'vitest';
import { describeSpans, watchAddress } from './address-watch.ts';
import { UpstreamCluster } from './upstream-cluster.ts';

/** A kube-vip that starts removes the address, and puts it back after two API calls, which a busy machine slows. */
const RESTART_SECONDS = 5;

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
  const replaced = Date.parse(items[0].status.containerStatuses[0].state.running.startedAt) / 1000;
  expect(spans[1].from, 'the address must stay until the new pod runs').toBeGreaterThanOrEqual(replaced - 1);
  expect(JSON.stringify(items)).not.toContain('vip_preserve_on_leadership_loss');
});

test('the nodes run containerd 2, and Kubernetes has three members of etcd', async () => {
  const { items } = await cluster.get('nodes');
  const runtimes = items.map(({ status }) => status.nodeInfo.containerRuntimeVersion);
  expect(runtimes).toEqual(Array(4).fill(expect.stringMatching(/^containerd:\/\/v?2\./)));
  expect(await cluster.etcdMembers()).toEqual(['h1', 'h2', 'h3']);
});
