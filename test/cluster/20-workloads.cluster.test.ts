import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { SITE } from '../lab/cluster.ts';
import { waitFor } from '../lab/wait.ts';
import { useCluster } from './use-cluster.ts';

const SOURCE = '/var/lib/local-volumes/vol1';
const TARGET = '/mnt/local-volumes/vol1';

const cluster = await useCluster();
const [first] = cluster.controlPlanes;

function pod(name, host, script, { volumes = undefined, volumeMounts = undefined } = {}) {
  const container = { name, image: 'localhost/lab/busybox:1', command: ['sh', '-ec', script], volumeMounts };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, labels: { app: name } },
    spec: {
      nodeSelector: { 'kubernetes.io/hostname': host.name },
      tolerations: [{ operator: 'Exists' }],
      restartPolicy: 'OnFailure',
      terminationGracePeriodSeconds: 1,
      containers: [container],
      volumes,
    },
  };
}

const apply = (...items) =>
  cluster.kubectlEventually(['apply', '-f', '-'], stringify({ apiVersion: 'v1', kind: 'List', items }));
const succeeded = (name) =>
  cluster.kubectlEventually(['wait', '--for=jsonpath={.status.phase}=Succeeded', `pod/${name}`, '--timeout=20s']);

test("a pod writes to a local volume, and the bytes are in the host's source folder", async () => {
  const claim = {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name: 'data' },
    spec: {
      storageClassName: 'local-storage',
      accessModes: ['ReadWriteOnce'],
      resources: { requests: { storage: '1Mi' } },
    },
  };
  const storage = {
    volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }],
    volumeMounts: [{ name: 'data', mountPath: '/data' }],
  };
  await apply(claim, pod('writer', cluster.worker, 'echo from the pod >/data/note', storage));
  await succeeded('writer');
  expect(await cluster.worker.read(`${SOURCE}/note`)).toBe('from the pod\n');
  await cluster.kubectlEventually(['delete', 'pod', 'writer', '--ignore-not-found']);
});

test('mount -a brings an unmounted volume back', async () => {
  expect(await cluster.worker.run(`umount ${TARGET} && ls -A ${TARGET}`)).toBe('');
  expect(await cluster.worker.run(`mount -a && cat ${TARGET}/note`)).toBe('from the pod');
});

test('a pod reaches a Service on another node by name, and keeps its own address', async () => {
  const service = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'server' },
    spec: { selector: { app: 'server' }, ports: [{ port: 80 }] },
  };
  const serve = 'echo hello >/tmp/index.html; exec httpd -f -v -h /tmp';
  const fetchPage = 'until timeout 5 wget -q -O /dev/null http://server; do sleep 1; done';
  await apply(service, pod('server', first, serve), pod('client', cluster.worker, fetchPage));
  await succeeded('client');
  const address = await cluster.kubectlEventually(['get', 'pod', 'client', '--output=jsonpath={.status.podIP}']);
  expect(await cluster.kubectlEventually(['logs', 'server'])).toContain(address);
  await cluster.kubectlEventually(['delete', 'pod/server', 'pod/client', 'service/server', '--ignore-not-found']);
});

test("exactly one node holds the keepalived DaemonSet's address", async () => {
  await cluster.kubectlEventually([
    'rollout',
    'status',
    '--namespace=openstack',
    'daemonset/keepalived',
    '--timeout=20s',
  ]);
  const pods = await cluster.kubectlEventually(['get', 'pods', '--namespace=openstack', '--output=name']);
  expect(pods.trim().split('\n')).toHaveLength(3);
  await waitFor('one holder', async () => (await cluster.holdersOf(cluster.serviceVip)).length === 1);
});

test("a real kubelet accepts kube-vip's manifest, and doctor names the pod that cannot start", async () => {
  const settings = {
    kube_vip_enabled: true,
    kube_vip_address: cluster.lab.network.spareAddress(2),
    kube_vip_interface: 'eth0',
    kube_vip_controlplane_enabled: true,
    kube_vip_arp_enabled: true,
    kube_proxy_strict_arp: true,
  };
  await cluster.play(SITE, ['--tags=kube_vip', `--limit=${first.name}`, '-e', JSON.stringify(settings)]);
  // There is no image, so the pod gets as far as mounting its kubeconfig and asking for one.
  const reason = '--output=jsonpath={.status.containerStatuses[0].state.waiting.reason}';
  const isPulling = async () =>
    /Image/.test(await cluster.kubectlEventually(['get', 'pod', '--namespace=kube-system', 'kube-vip-h1', reason]));
  await waitFor('kubelet to pull the image', isPulling, { intervalMs: 1000 });
  const { exitCode, stdout } = await cluster.deployctl(['doctor', '-e', '{"doctor_checks": ["doctor_pods"]}']);
  await first.run('rm /etc/kubernetes/manifests/kube-vip.yml');
  expect([exitCode, stdout]).toEqual([10, expect.stringContaining('The pod kube-vip-h1 is not ready')]);
  expect(stdout).not.toContain('NOT CHECKED');
});
