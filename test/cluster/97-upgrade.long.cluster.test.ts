// On the shared hosts, once they have been wiped.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { $ } from 'zx';
import { SITE } from '../lab/cluster.ts';
import { waitFor } from '../lab/wait.ts';
import { KUBERNETES_VERSION, PREVIOUS_KUBERNETES_VERSION } from '../setup/requirements.ts';
import { credentialsOf, keepCalling } from './client.ts';
import { apply, BUSYBOX, ofNodes, onAll, UNATTENDED } from './operations.ts';
import { openCluster } from './use-cluster.ts';

const MANIFESTS = '/etc/kubernetes/manifests';
const NODE_PORT = 30080;

const cluster = await openCluster();
const backup = cluster.project.path('before-upgrade.tar.gz');
const settings = {
  kube_version: KUBERNETES_VERSION,
  cluster_backup_file: backup,
  // kubeadm gives its trial Job 15 s, which four nodes on two cores may need. The lab's CoreDNS is older than its Corefile.
  cluster_ignore_kubeadm_checks: ['SystemVerification', 'CreateJob', 'CoreDNSUnsupportedPlugins', 'CoreDNSMigration'],
};
const UPGRADE = ['deployctl.cluster.upgrade', '-e', JSON.stringify(settings)];

const labels = { app: 'web' };
const budget = (minAvailable) => ({
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  metadata: { name: 'web', labels },
  spec: { minAvailable, selector: { matchExpressions: [{ key: 'app', operator: 'In', values: ['web', 'shop'] }] } },
});
const container = {
  name: 'web',
  image: BUSYBOX,
  command: ['sh', '-c', 'echo hello >/tmp/index.html; exec httpd -f -h /tmp'],
  readinessProbe: { tcpSocket: { port: 80 }, periodSeconds: 2, timeoutSeconds: 10 },
};
const deployment = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web', labels },
  spec: {
    replicas: 2,
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: {
        tolerations: [{ key: 'node-role.kubernetes.io/control-plane' }],
        // httpd ignores SIGTERM, so it serves for this long while kube-proxy takes it out.
        terminationGracePeriodSeconds: 5,
        containers: [container],
      },
    },
  },
};
const service = {
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'web', labels },
  spec: { type: 'NodePort', selector: labels, ports: [{ port: 80, nodePort: NODE_PORT }] },
};

async function setBudget(minAvailable) {
  await apply(cluster, budget(minAvailable));
  for (const [field, value] of Object.entries({ currentHealthy: 2, desiredHealthy: minAvailable })) {
    await cluster.kubectlEventually(['wait', `--for=jsonpath={.status.${field}}=${value}`, 'pdb/web']);
  }
}

const kubelets = () => ofNodes(cluster, '.status.nodeInfo.kubeletVersion');

beforeAll(async () => {
  if (!cluster.isBootstrapped) await cluster.play(SITE, await cluster.previousVersionFlags());
  await cluster.settle();
  await apply(cluster, deployment, service);
});

test('a skipped minor and a copy beside a manifest are named before anything starts', async () => {
  const host = cluster.lab.host('h2');
  // Of another kind than Pod, so that kubelet leaves the real one alone meanwhile.
  await host.run(
    `sed 's/^kind: Pod/kind: Copy/' ${MANIFESTS}/kube-scheduler.yaml >${MANIFESTS}/kube-scheduler.yaml.bak`,
  );
  const { exitCode, output } = await cluster.deployctl(['run', ...UPGRADE, ...UNATTENDED, '-e', 'kube_version=1.35.0']);
  await host.run(`rm ${MANIFESTS}/kube-scheduler.yaml.bak`);
  expect(exitCode).toBe(2);
  expect(output).toMatch(/h1 +version +runs 1\.33\.4, and cannot skip a minor/);
  expect(output).toMatch(/h2 +manifests +has \S+kube-scheduler\.yaml\.bak/);
});

test('so is a budget that would block a drain, with its pods', async () => {
  await setBudget(2);
  const { exitCode, output } = await cluster.deployctl(['run', ...UPGRADE, ...UNATTENDED]);
  expect(exitCode).toBe(2);
  expect(output).toMatch(/budget default\/web has 2 healthy pods and needs 2.* default\/web-\S+ on h\d, default\/web-/);
});

test('a plan shows the upgrade, and without confirmation nothing happens', async () => {
  await setBudget(1);
  const plan = await cluster.deployctl(['plan', ...UPGRADE]);
  expect([plan.exitCode, plan.output]).toEqual([10, expect.stringContaining(`kubelet ${KUBERNETES_VERSION}`)]);
  const { exitCode, output } = await cluster.deployctl(['run', ...UPGRADE]);
  expect([exitCode, output]).toEqual([2, expect.stringContaining('Answer yes')]);
  expect(await cluster.worker.run('kubeadm version --output short')).toBe(`v${PREVIOUS_KUBERNETES_VERSION}`);
  expect(existsSync(backup)).toBe(false);
});

async function killInsideKubeadm() {
  const { child, output, result } = cluster.startDeployctl(['run', ...UPGRADE, ...UNATTENDED]);
  const hasNewServer = (host) => {
    const manifest = host.path(`${MANIFESTS}/kube-apiserver.yaml`);
    return existsSync(manifest) && readFileSync(manifest, 'utf8').includes(KUBERNETES_VERSION);
  };
  const findUpgrading = () => {
    if (child.exitCode !== null) throw new Error(output());
    return cluster.controlPlanes.find(hasNewServer);
  };
  const host = await waitFor('the first new API server', findUpgrading, { seconds: 600, intervalMs: 500 });
  child.kill('SIGKILL');
  await result;
  await host.run('kill -KILL $(pidof kubeadm)');
}

test('an upgrade that is killed once completes, and clients hardly notice', async () => {
  expect(await kubelets()).toEqual(onAll(`v${PREVIOUS_KUBERNETES_VERSION}`));
  const api = `https://${cluster.vip}:6443/api/v1/namespaces/default`;
  const clients = [
    keepCalling(api, credentialsOf(cluster.kubeconfigFile)),
    keepCalling(`http://${cluster.worker.address}:${NODE_PORT}/`),
  ];
  const stopClients = () => Promise.all(clients.map((stop) => stop()));
  onTestFinished(async () => void (await stopClients()));

  await killInsideKubeadm();
  const taken = statSync(backup).mtimeMs;
  await cluster.play(UPGRADE[0], [...UPGRADE.slice(1), ...UNATTENDED]);
  const [ofApi, ofService] = await stopClients();
  console.log({ ofApi, ofService });

  expect(await kubelets()).toEqual(onAll(`v${KUBERNETES_VERSION}`));
  expect(await ofNodes(cluster, '.spec.unschedulable')).toEqual(onAll(''));
  await cluster.kubectlEventually(['rollout', 'status', '--namespace=kube-system', 'daemonset/kube-proxy']);
  const images = await cluster.kubectlEventually([
    'get',
    'pods',
    '--all-namespaces',
    '--output=jsonpath={..spec..image}',
  ]);
  expect(images).not.toContain(PREVIOUS_KUBERNETES_VERSION);

  expect(statSync(backup).mtimeMs).toBe(taken);
  expect(JSON.parse(await $`tar -xzOf ${backup} backup.json`.text()).kubernetes).toBe(PREVIOUS_KUBERNETES_VERSION);

  expect(ofApi.lost / ofApi.calls).toBeLessThanOrEqual(0.01);
  expect(ofService.lost / ofService.calls).toBeLessThanOrEqual(0.01);
  expect(ofApi.longestGapSeconds).toBeLessThanOrEqual(10);
}, 1_800_000);

test('a further upgrade passes over every node', async () => {
  await cluster.kubectlEventually(['delete', 'deployments,services,pdb', '--selector=app=web']);
  const { recap } = await cluster.play(UPGRADE[0], UPGRADE.slice(1));
  expect(Object.values(recap).map(({ changed }) => changed)).toEqual([0, 0, 0, 0]);
});
