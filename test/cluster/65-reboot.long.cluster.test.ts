import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { waitFor } from '../lab/wait.ts';
import { apply, BUSYBOX, ofNodes, onAll, UNATTENDED } from './operations.ts';
import { useCluster } from './use-cluster.ts';

const REBOOT = ['run', 'deployctl.cluster.reboot', ...UNATTENDED];

const cluster = await useCluster();
const { worker } = cluster;
const bootOf = (host) => host.read('/proc/sys/kernel/random/boot_id');

test('a pod without a controller is named, and a node whose drain fails is uncordoned', async () => {
  const boot = await bootOf(worker);
  await apply(cluster, {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'stubborn', finalizers: ['example.com/stay'] },
    spec: {
      nodeName: worker.name,
      terminationGracePeriodSeconds: 1,
      containers: [{ name: 'main', image: BUSYBOX, command: ['sleep', '3600'] }],
    },
  });
  const refused = await cluster.deployctl([...REBOOT, '--limit=h4']);
  expect([refused.exitCode, refused.output]).toEqual([2, expect.stringContaining('pod default/stubborn on h4')]);

  const forced = ['-e', 'cluster_drain_force=true', '-e', 'cluster_drain_timeout=3'];
  const failed = await cluster.deployctl([...REBOOT, '--limit=h4', ...forced]);
  await cluster.kubectlEventually(['patch', 'pod', 'stubborn', '--patch={"metadata": {"finalizers": null}}']);
  await cluster.kubectlEventually(['delete', 'pod', 'stubborn', '--ignore-not-found']);
  expect([failed.exitCode, failed.output]).toEqual([2, expect.stringContaining('h4 could not be drained')]);
  expect(await ofNodes(cluster, '.spec.unschedulable')).toEqual(onAll(''));
  expect(await bootOf(worker)).toBe(boot);
});

test("a killed run is taken up without rebooting a node twice, and an administrator's cordon stays", async () => {
  const [holder] = await cluster.holdersOf(cluster.vip);
  const args = [...REBOOT, `--limit=${holder.name},h4`];
  const before = await Promise.all([worker, holder].map(bootOf));
  await cluster.kubectlEventually(['cordon', holder.name]);

  const { child, output, result } = cluster.startDeployctl(args);
  const hasRebooted = () => {
    if (child.exitCode !== null) throw new Error(output());
    return (
      existsSync(worker.path('/run/lab-booted')) &&
      bootOf(worker).then(
        (boot) => boot !== before[0] && boot,
        () => false,
      )
    );
  };
  const second = await waitFor('the worker to reboot', hasRebooted, { seconds: 600, intervalMs: 500 });
  child.kill('SIGKILL');
  await result;
  await waitFor('its sshd', () => existsSync(worker.path('/run/sshd.pid')));

  await cluster.play(args[1], args.slice(2));
  expect(await bootOf(worker)).toBe(second);
  expect(await bootOf(holder)).not.toBe(before[1]);
  expect(await ofNodes(cluster, '.spec.unschedulable')).toEqual({ ...onAll(''), [holder.name]: 'true' });
  await cluster.kubectlEventually(['uncordon', holder.name]);
});
