import { expect, test } from 'vitest';
import { UpstreamCluster } from './upstream-cluster.ts';

const cluster = await UpstreamCluster.open();

test('a second run changes nothing', async () => {
  const { recap, output } = await cluster.playSite();
  const changes = Object.values(recap).map(({ changed }) => changed);
  expect(changes, output).toEqual([0, 0, 0, 0]);
});

test('doctor finds nothing', async () => {
  const { exitCode, stdout, output } = await cluster.deployctl(['doctor', '--json']);
  expect(exitCode, output).toBe(0);
  expect(JSON.parse(stdout).hosts.map(({ findings }) => findings)).toEqual([[], [], [], []]);
});
