import { readdirSync, readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { $ } from 'zx';
import { SITE } from '../lab/cluster.ts';
import { apply, BUSYBOX, ofNodes, onAll, settingsFlags, UNATTENDED } from './operations.ts';
import { useCluster } from './use-cluster.ts';

const RESTORE = 'deployctl.cluster.restore';
const FILE = ['-e', 'cluster_backup_file=backups/cluster.vault'];
const ENCRYPTED = [...FILE, '-e', 'cluster_backup_vault_password_file=password', '-vvv'];
/** What the inventory has gained since the backup. */
const SINCE = { cluster_kubelet_config: { maxPods: 88 } };

const cluster = await useCluster();
const { project } = cluster;
const printed = [];

const mark = (name) =>
  apply(cluster, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, labels: { mark: '' } } });
const marks = () => cluster.kubectlEventually(['get', 'configmaps', '--selector=mark', '--output=name']);

/** Runs a script in a pod on the worker's local volume, and gives its output. */
async function onVolume(script) {
  const resources = { requests: { storage: '1Mi' } };
  const claim = { storageClassName: 'local-storage', accessModes: ['ReadWriteOnce'], resources };
  const volumeMounts = [{ name: 'data', mountPath: '/data' }];
  const spec = {
    nodeSelector: { 'kubernetes.io/hostname': cluster.worker.name },
    restartPolicy: 'OnFailure',
    containers: [{ name: 'main', image: BUSYBOX, command: ['sh', '-ec', script], volumeMounts }],
    volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }],
  };
  await apply(
    cluster,
    { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'data' }, spec: claim },
    { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'keeper' }, spec },
  );
  await cluster.kubectlEventually(['wait', '--for=jsonpath={.status.phase}=Succeeded', 'pod/keeper', '--timeout=20s']);
  const output = await cluster.kubectlEventually(['logs', 'keeper']);
  await cluster.kubectlEventually(['delete', 'pod', 'keeper', '--ignore-not-found']);
  return output;
}

test('a backup is private and encrypted, and leaves no other copy', async () => {
  await mark('before');
  await onVolume('echo kept >/data/restored');
  project.write({ password: 'lab-only\n' });
  printed.push((await cluster.play('deployctl.cluster.backup', [...ENCRYPTED, '--diff'])).output);
  await mark('after');

  const file = project.path('backups/cluster.vault');
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readFileSync(file, 'utf8')).toMatch(/^\$ANSIBLE_VAULT;/);
  expect(readdirSync(project.path('backups'))).toEqual(['cluster.vault']);
  for (const host of cluster.controlPlanes)
    expect(await host.run('ls /var/lib/cluster-bootstrap')).not.toContain('backup');
});

test('nothing is restored without confirmation', async () => {
  const { exitCode, output } = await cluster.deployctl(['run', RESTORE, ...ENCRYPTED]);
  expect([exitCode, output]).toEqual([2, expect.stringContaining('Answer yes')]);
});

test('after all control planes are wiped, restore brings back the objects, the worker and its data', async () => {
  const key = await cluster.controlPlanes[0].read('/etc/kubernetes/pki/ca.key');
  await cluster.play('deployctl.cluster.reset', ['--limit=kube_control_plane', ...UNATTENDED]);
  for (const host of cluster.controlPlanes)
    await host.run('rm -r /etc/kubernetes /var/lib/etcd /var/lib/cluster-bootstrap');

  const plan = await cluster.deployctl(['plan', RESTORE, ...ENCRYPTED]);
  expect([plan.exitCode, plan.output]).toEqual([10, expect.stringContaining('rebuild it from the backup')]);
  printed.push((await cluster.play(RESTORE, [...ENCRYPTED, '--diff', ...settingsFlags(cluster, SINCE)])).output);

  const dns = ['get', 'deployment/coredns', '--namespace=kube-system', '--output=jsonpath={.status.readyReplicas}'];
  expect(await cluster.kubectlEventually(dns)).not.toBe('');
  await cluster.settle();
  expect(await marks()).toBe('configmap/before\n');
  expect(await cluster.etcdMembers()).toEqual(['h1', 'h2', 'h3']);
  for (const host of cluster.controlPlanes)
    expect(await host.read('/etc/kubernetes/manifests/etcd.yaml')).toMatch(/--initial-cluster=h1=\S+,h2=\S+,h3=/);
  // etcd 3.4 cannot raise its revision.
  const { metadata } = JSON.parse(await cluster.kubectlEventually(['get', '--raw=/api/v1/namespaces?limit=1']));
  expect(Number(metadata.resourceVersion) > 1e9).toBe(
    !/^3\.4/.test(cluster.settings.cluster_kubeadm_config.etcd.local.imageTag),
  );
  expect(await onVolume('cat /data/restored')).toBe('kept\n');

  const line = key.split('\n')[1];
  expect(printed.join('')).not.toContain(line);
  expect((await $({ nothrow: true })`grep -rlF -e ${line} ${project.home}`).stdout).toBe('');
  expect(await $`find ${project.home} -name backup.tar.gz`.text()).toBe('');
});

test('site.yml takes the restored cluster for its own, and knows what its files were made from', async () => {
  await cluster.kubectlEventually(['delete', 'configmaps', '--selector=mark']);
  expect((await cluster.play(SITE, UNATTENDED)).output).toContain('Pods reach each other on 4 nodes');
  expect(await ofNodes(cluster, '.status.capacity.pods')).toEqual(onAll('110'));
});
