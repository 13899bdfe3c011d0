import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { packageRoot } from '../../src/package-root.ts';
import { SITE } from '../lab/cluster.ts';
import { waitFor } from '../lab/wait.ts';
import { useCluster } from './use-cluster.ts';

const REMOVE = join(packageRoot, 'remove-etcd-member.yml');
const CONFIG = '/etc/etcd-anchor/app-etcd';
const DATA = '/var/lib/etcd-anchor/app-etcd';
const SNAPSHOTS = '/var/backups/etcd-anchor/app-etcd';
const MANIFEST = '/etc/kubernetes/manifests/app-etcd.yaml';
const ETCD_PID = "pgrep -f '^etcd --config-file=/etcd/state'";
const PATIENTLY = { seconds: 300, intervalMs: 1000 };
const SETTINGS = {
  etcd_anchor_enabled: true,
  etcd_anchor_image: 'localhost/lab/etcd:3.4.16-0',
  etcd_anchor_busybox_image: 'localhost/lab/busybox:1',
  etcd_anchor_period: 2,
  etcd_anchor_wait_timeout: 400,
  etcd_anchor_settings: { 'heartbeat-interval': 200, 'election-timeout': 2000 },
  cluster_confirm: true,
};

const cluster = await useCluster();
const hosts = cluster.controlPlanes;
const [h1, h2, h3] = hosts;

const variables = (more = {}) => ['-e', JSON.stringify({ ...SETTINGS, ...more })];
const playRole = (more = {}) => cluster.play(SITE, ['--tags=etcd_anchor', ...variables(more)]);
const planRole = () => cluster.deployctl(['plan', SITE, '--tags=etcd_anchor', ...variables()]);
const inSystem = (...args) => cluster.kubectlEventually(['--namespace=kube-system', ...args]);
const onEach = (script) => Promise.all(hosts.map((host) => host.run(script)));
const anchors = (...flags) => inSystem('get', 'pods', '--selector=app.kubernetes.io/name=etcd-anchor', ...flags);

async function etcdctl(host, ...args) {
  const pod = await anchors(`--field-selector=spec.nodeName=${host.name}`, '--output=name');
  return inSystem('exec', pod.trim(), '--container=anchor', '--', '/anchor/anchor.sh', 'etcdctl', ...args);
}

/** The ID of each voting member, by name. */
async function voters(askedHost = h1) {
  const { members } = JSON.parse(await etcdctl(askedHost, 'member', 'list', '--write-out=json'));
  return Object.fromEntries(members.filter(({ isLearner }) => !isLearner).map(({ name, ID }) => [name, ID]));
}

const storedOn = (host) => etcdctl(host, 'get', 'greeting', '--print-value-only');

afterAll(async () => {
  await inSystem('delete', 'daemonset/app-etcd-anchor', '--cascade=foreground', '--ignore-not-found');
  await inSystem('label', 'nodes', '--all', 'etcd-anchor/app-etcd-');
  await onEach(`rm -rf ${MANIFEST} ${CONFIG} ${DATA} ${SNAPSHOTS}`);
});

test('the anchors form a three-member etcd, and a second run changes nothing', async () => {
  expect(await planRole()).toMatchObject({ exitCode: 10, stdout: expect.stringContaining('~ apply DaemonSet') });
  await playRole();
  expect(Object.keys(await voters()).sort()).toEqual(['h1', 'h2', 'h3']);
  await etcdctl(h1, 'put', 'greeting', 'hello');
  expect(await onEach(`ls ${CONFIG}/state`)).not.toContainEqual(expect.stringContaining('bootstrap'));
  expect((await planRole()).stdout).toContain('No drift');
  const { recap } = await playRole();
  expect(hosts.map(({ name }) => recap[name].changed)).toEqual([0, 0, 0]);
});

test('a rolling restart of the anchors and renewed certificates leave every etcd running', async () => {
  const [members, processes, pods] = [await voters(), await onEach(ETCD_PID), await anchors('--output=name')];
  await inSystem('rollout', 'restart', 'daemonset/app-etcd-anchor');
  await playRole({ etcd_anchor_extra_names: ['etcd.example.org'] });
  const restarted = (await anchors('--output=name')).trim().split('\n');
  expect(restarted.filter((pod) => !pods.includes(pod))).toHaveLength(3);
  expect([await voters(), await onEach(ETCD_PID), await storedOn(h3)]).toEqual([members, processes, 'hello\n']);

  // As a workload would connect, but insisting on the new name.
  const serviceIp = await inSystem('get', 'service/app-etcd', '--output=jsonpath={.spec.clusterIP}');
  const request = `curl --silent --max-time 10 --connect-to ::${serviceIp}: https://etcd.example.org:2379/version \
    --cacert ${CONFIG}/tls/client-ca.crt --cert ${CONFIG}/ca/workload.crt --key ${CONFIG}/ca/workload.key`;
  await waitFor('the Service', async () => (await h1.tryRun(request)).stdout.includes('etcdserver'), PATIENTLY);
});

test('the member that founded the cluster loses its data, and joins again with the key', async () => {
  const before = await voters();
  await h1.run(`rm -rf ${DATA}/member && kill -KILL $(${ETCD_PID})`);
  const isReplaced = async () => ![undefined, before.h1].includes((await voters(h2)).h1);
  await waitFor('a new member on h1', isReplaced, PATIENTLY);
  expect(await storedOn(h1)).toBe('hello\n');
  expect(await voters()).toEqual({ ...before, h1: expect.any(Number) });
});

test('removal refuses to break quorum, and takes a snapshot before it removes a member that is down', async () => {
  await inSystem('rollout', 'status', 'daemonset/app-etcd-anchor', '--timeout=20s');
  await h3.run(`kill -STOP $(${ETCD_PID})`);
  try {
    // h3 may have been the leader.
    await etcdctl(h1, 'endpoint', 'health');
    const refused = await cluster.deployctl(['run', REMOVE, ...variables({ node: 'h2' })]);
    expect([refused.exitCode, refused.output]).toEqual([2, expect.stringMatching(/Refusing to remove h2: .*quorum/)]);
    expect(Object.keys(await voters()).sort()).toEqual(['h1', 'h2', 'h3']);
    await cluster.play(REMOVE, variables({ node: 'h3' }));
  } finally {
    await h3.tryRun(`kill -CONT $(${ETCD_PID})`);
  }
  expect([Object.keys(await voters()).sort(), await storedOn(h2)]).toEqual([['h1', 'h2'], 'hello\n']);
  expect((await onEach(`ls ${SNAPSHOTS}`)).join('')).toMatch(/^before-removing-h3-\w+\.db$/);
  expect(await h3.run(`ls ${DATA} && test ! -e ${MANIFEST} && ls ${CONFIG}`)).toMatch(/^stale-\w+$/);
});
