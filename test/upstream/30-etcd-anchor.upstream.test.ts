import { expect, test } from 'vitest';
import { waitFor } from '../lab/wait.ts';
import { PATIENTLY, UpstreamCluster } from './upstream-cluster.ts';

const ETCD_PID = "pgrep -f '^etcd --config-file=/etcd/state'";
const IN_SYSTEM = '--namespace=kube-system';

const cluster = await UpstreamCluster.open();
const [h1, h2, h3] = cluster.controlPlanes;

async function etcdctl(host, ...args) {
  const own = ['--selector=app.kubernetes.io/name=etcd-anchor', `--field-selector=spec.nodeName=${host.name}`];
  const [{ metadata }] = (await cluster.get('pods', IN_SYSTEM, ...own)).items;
  const inAnchor = ['exec', IN_SYSTEM, metadata.name, '--container=anchor', '--', '/anchor/anchor.sh', 'etcdctl'];
  return (await cluster.kubectlEventually([...inAnchor, ...args])).trim();
}

/** The ID of each voting member, by name. */
async function voters() {
  const rows = (await etcdctl(h2, 'member', 'list')).matchAll(/^(\w+), started, (\S+), .*, false$/gm);
  return Object.fromEntries([...rows].map(([, id, name]) => [name, id]));
}

const storedOn = (host) => etcdctl(host, 'get', 'greeting', '--print-value-only');

test('the anchors form a three-member etcd 3.6', async () => {
  cluster.configure({ etcd_anchor_enabled: true });
  await cluster.playSite('--tags=etcd_anchor');
  expect(Object.keys(await voters()).sort()).toEqual(['h1', 'h2', 'h3']);
  const [{ Status }] = JSON.parse(await etcdctl(h1, 'endpoint', 'status', '--write-out=json'));
  expect(Status.version).toMatch(/^3\.6\./);
  await etcdctl(h1, 'put', 'greeting', 'hello');
});

test('it survives a restart of every member at once', async () => {
  const before = await voters();
  await Promise.all(cluster.controlPlanes.map((host) => host.run(`kill -KILL $(${ETCD_PID})`)));
  expect([await storedOn(h1), await storedOn(h3), await voters()]).toEqual(['hello', 'hello', before]);
});

test('a member whose data is wiped is replaced, and gets the data back', async () => {
  const before = await voters();
  await h1.run(`rm -rf /var/lib/etcd-anchor/app-etcd/member && kill -KILL $(${ETCD_PID})`);
  await waitFor('a new member on h1', async () => ![undefined, before.h1].includes((await voters()).h1), PATIENTLY);
  expect([await storedOn(h1), await voters()]).toEqual(['hello', { ...before, h1: expect.any(String) }]);
  await cluster.kubectlEventually(['rollout', 'status', IN_SYSTEM, 'daemonset/app-etcd-anchor', '--timeout=20s']);
});
