import { expect, test } from 'vitest';
import { SITE } from '../lab/cluster.ts';
import { ofNodes, settingsFlags, UNATTENDED } from './operations.ts';
import { useCluster } from './use-cluster.ts';

const cluster = await useCluster();
const { worker } = cluster;

test('with the first control plane just dead, the others apply the objects', async () => {
  const [first] = cluster.controlPlanes;
  await first.stop();
  const { recap, output } = await cluster.deployctl(['run', SITE, '--tags=keepalived,local_volumes']);
  await first.start();
  const lost = Object.keys(recap).filter((name) => recap[name].unreachable + recap[name].failed > 0);
  expect(lost, output).toEqual([first.name]);
  expect(output).toContain(`${cluster.serviceVip} is held by`);
  await cluster.settle();
});

test('a reinstalled worker is joined again, and has its taint from the start', async () => {
  await cluster.play('deployctl.cluster.reset', [`--limit=${worker.name}`, ...UNATTENDED]);
  const node_taints = `{{ ['dedicated=db:NoSchedule'] if inventory_hostname == '${worker.name}' else [] }}`;
  const { output } = await cluster.play(SITE, settingsFlags(cluster, { node_taints }));
  expect((await ofNodes(cluster, '.spec.taints[?(@.key=="dedicated")].value'))[worker.name]).toBe('db');
  expect(output).not.toContain('Set the labels and taints');

  await cluster.play(SITE, ['--tags=bootstrap', ...UNATTENDED]);
  expect((await ofNodes(cluster, '.spec.taints'))[worker.name]).toBe('');
});
