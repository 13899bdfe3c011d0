// The control planes have had the provisioner from the start. On the worker, the role made the volume itself.
import { expect, test } from 'vitest';
import { waitFor } from '../lab/wait.ts';
import { PATIENTLY, UpstreamCluster } from './upstream-cluster.ts';

const SOURCE = '/var/lib/local-volumes/vol1';

const cluster = await UpstreamCluster.open();
const { worker } = cluster;

const nodeOf = ({ spec }) => spec.nodeAffinity.required.nodeSelectorTerms[0].matchExpressions[0].values[0];
const volumes = async () => (await cluster.get('persistentvolumes')).items;
const workersVolume = async () => (await volumes()).find((volume) => nodeOf(volume) === worker.name);

test('the provisioner is Ready and publishes each mount once, also where the role had made the volume', async () => {
  expect((await workersVolume()).metadata.annotations).toBeUndefined();
  cluster.configure({ local_volumes_provisioner: true });
  await cluster.playSite('--tags=local_volumes');
  const inSystem = '--namespace=kube-system';
  const selector = '--selector=app.kubernetes.io/name=local-volume-provisioner';
  const daemonSet = (
    await cluster.kubectlEventually(['get', 'daemonsets', inSystem, selector, '--output=name'])
  ).trim();
  await cluster.kubectlEventually(['rollout', 'status', inSystem, daemonSet, '--timeout=20s']);

  const mountsOf = async (host) =>
    (await host.run('findmnt --fstab --noheadings --options=bind --output=TARGET'))
      .split('\n')
      .map((path) => `${host.name}:${path}`);
  const mounts = (await Promise.all(cluster.lab.hosts.map(mountsOf))).flat();
  expect(mounts).toHaveLength(4);
  expect((await volumes()).map((volume) => `${nodeOf(volume)}:${volume.spec.local.path}`).sort()).toEqual(mounts);
});

test('a pod writes to a claim, and the volume comes back clean after its release', async () => {
  const before = await workersVolume();
  const container = {
    name: 'writer',
    image: 'localhost/lab/busybox:1',
    command: ['sh', '-c', 'echo from the pod >/data/note'],
    volumeMounts: [{ name: 'data', mountPath: '/data' }],
  };
  await cluster.apply(
    {
      apiVersion: 'v1',
      kind: 'PersistentVolumeClaim',
      metadata: { name: 'data' },
      spec: {
        storageClassName: 'local-storage',
        accessModes: ['ReadWriteOnce'],
        resources: { requests: { storage: '1Mi' } },
      },
    },
    {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'writer' },
      spec: {
        restartPolicy: 'OnFailure',
        containers: [container],
        volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }],
      },
    },
  );
  await cluster.kubectlEventually(['wait', '--for=jsonpath={.status.phase}=Succeeded', 'pod/writer', '--timeout=20s']);
  expect(await worker.read(`${SOURCE}/note`)).toBe('from the pod\n');

  await cluster.kubectlEventually(['delete', 'pod/writer', 'persistentvolumeclaim/data', '--ignore-not-found']);
  const isPublishedAgain = async () => {
    const volume = await workersVolume();
    return volume?.status.phase === 'Available' && volume.metadata.uid !== before.metadata.uid;
  };
  await waitFor('the volume to be published again', isPublishedAgain, PATIENTLY);
  expect(await worker.run(`ls -A ${SOURCE}`)).toBe('');
});
