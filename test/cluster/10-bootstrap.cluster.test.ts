import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { $ } from 'zx';
import { CLUSTER_INVENTORY, SITE } from '../lab/cluster.ts';
import { waitFor } from '../lab/wait.ts';
import { openCluster } from './use-cluster.ts';

const WITHOUT_WORKER = join(CLUSTER_INVENTORY, 'control-planes.yml');
const TOKEN = String.raw`\b[a-z0-9]{6}\.[a-z0-9]{16}\b`;

const cluster = await openCluster();
const [first, second] = cluster.controlPlanes;

async function readyNodes() {
  const { items } = JSON.parse(await cluster.kubectlEventually(['get', 'nodes', '--output=json']));
  const isReady = ({ status }) => status.conditions.some(({ type, status }) => type === 'Ready' && status === 'True');
  return items.filter(isReady).map(({ metadata }) => metadata.name);
}

test('a plan for a virtual address that is in use shows the table of problems', async () => {
  const taken = `--extra-vars=cluster_vip=${cluster.worker.address}`;
  const { exitCode, stdout } = await cluster.deployctl(['plan', SITE, taken], WITHOUT_WORKER);
  const table = new RegExp(`vip .*${cluster.worker.address}.*The table above`, 's');
  expect([exitCode, stdout]).toEqual([2, expect.stringMatching(table)]);
});

test('a plan of bare hosts says what each becomes, with the files and objects', async () => {
  const { exitCode, stdout, output } = await cluster.deployctl(['plan', SITE], WITHOUT_WORKER);
  expect(exitCode, output).toBe(10);
  expect(stdout).toContain('h1: install, and create the cluster\nh2: install and join\nh3: install and join\n');
  for (const step of ['write /usr/local/bin/kubeadm', 'write /etc/containerd/config.toml', 'create StorageClass'])
    expect(stdout).toContain(`~ ${step}`);
});

test('the hosts start bare, without Python', async () => {
  for (const host of cluster.lab.hosts) {
    expect(await host.run('ls -d /usr/bin/python* /etc/kubernetes /usr/local/bin/* 2>/dev/null || true')).toBe('');
  }
});

test('a bootstrap killed during a join finishes on the next run', async () => {
  const { child, output, result } = cluster.startDeployctl(['run', SITE], WITHOUT_WORKER);
  const hasJoinBegun = () => {
    if (child.exitCode !== null) throw new Error(output());
    return existsSync(second.path('/var/lib/cluster-bootstrap/attempt'));
  };
  await waitFor('the first join', hasJoinBegun, { seconds: 600 });
  // The worst moment: etcd has been told of a member that is not running yet.
  await second.run(`timeout 300 sh -c 'until [ -e /etc/kubernetes/manifests/etcd.yaml ]; do sleep 0.1; done'
    kill -STOP $(pidof kubeadm)`);
  child.kill('SIGKILL');
  await result;
  await second.tryRun('kill -KILL $(pidof kubeadm)');
  expect(existsSync(second.path('/var/lib/cluster-bootstrap/joined'))).toBe(false);

  await cluster.play(SITE, [], WITHOUT_WORKER);
  expect(await readyNodes()).toEqual(['h1', 'h2', 'h3']);
  expect(await cluster.etcdMembers()).toEqual(['h1', 'h2', 'h3']);
});

test('a worker added to the inventory joins as planned, by a token that is withdrawn and reaches no log', async () => {
  const plan = await cluster.deployctl(['plan', SITE, '--save=worker.plan']);
  expect([plan.exitCode, plan.stdout.match(/^h\d: .*/gm)], plan.output).toEqual([10, ['h4: install and join']]);
  const { output } = await cluster.play(SITE, ['--plan=worker.plan', '-vvv', '--diff']);
  expect(await readyNodes()).toEqual(['h1', 'h2', 'h3', 'h4']);

  expect(output).not.toMatch(new RegExp(TOKEN));
  expect((await $({ nothrow: true })`grep -rlE ${TOKEN} ${cluster.project.home}`).stdout).toBe('');
  for (const host of [first, second, cluster.worker]) {
    const search = `journalctl | grep -E '${TOKEN}'; grep -rlIE '${TOKEN}' /var/lib/cluster-bootstrap /run/cluster-*`;
    expect((await host.tryRun(search)).stdout).toBe('');
  }
  const secrets = await cluster.kubectlEventually(['get', 'secrets', '--namespace=kube-system', '--output=name']);
  expect(secrets).not.toMatch(/bootstrap-token|kubeadm-certs/);
});

test('the run that joined a node is not rolled back', async () => {
  const { exitCode, output } = await cluster.deployctl(['rollback', '--yes']);
  expect([exitCode, output]).toEqual([2, expect.stringContaining('deployctl.cluster.remove-node with -e node=h4')]);
  expect(output).not.toContain('done: ');
});

test('a plan then finds no drift, and a further run changes nothing', async () => {
  const plan = await cluster.deployctl(['plan', SITE]);
  expect([plan.exitCode, plan.stdout]).toEqual([0, expect.stringContaining('No drift on 4 hosts.')]);
  const { recap } = await cluster.play(SITE);
  const changes = Object.entries(recap).map(([host, { changed }]) => [host, changed]);
  expect(Object.fromEntries(changes)).toEqual({ h1: 0, h2: 0, h3: 0, h4: 0 });
});

test("the operator's kubeconfig is private and goes through the virtual address", async () => {
  expect(statSync(cluster.kubeconfigFile).mode & 0o777).toBe(0o600);
  const server = await cluster.kubectl(['config', 'view', '--output=jsonpath={.clusters[0].cluster.server}']);
  expect(server).toBe(`https://${cluster.vip}:6443`);
});
