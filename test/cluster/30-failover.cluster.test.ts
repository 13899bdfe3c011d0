import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { useCluster } from './use-cluster.ts';

const LIMIT_SECONDS = 15;

const cluster = await useCluster();

function write() {
  const request = ['create', '--raw=/api/v1/namespaces/default/configmaps', '--filename=-', '--request-timeout=8s'];
  return cluster.kubectl(request, JSON.stringify({ metadata: { generateName: 'failover-' } }));
}

/** Attempts overlap, because one that went to the lost host or the lost etcd leader hangs until its timeout. */
async function secondsUntilWrite() {
  const start = performance.now();
  let isDone = false;
  const attempt = (_, second) => sleep(second * 1000).then(() => isDone || write());
  await Promise.any(Array.from({ length: LIMIT_SECONDS }, attempt));
  isDone = true;
  return (performance.now() - start) / 1000;
}

test(`with the holder cut off, the API takes a write through the virtual address within ${LIMIT_SECONDS} s`, async () => {
  const [holder] = await cluster.holdersOf(cluster.vip);
  await holder.cutLink();
  const seconds = await secondsUntilWrite();
  const successors = (await cluster.holdersOf(cluster.vip)).filter((host) => host !== holder);
  await holder.restoreLink();

  console.log(
    `The address went from ${holder.name} to ${successors[0]?.name}; first write after ${seconds.toFixed(1)} s`,
  );
  expect(seconds).toBeLessThan(LIMIT_SECONDS);
  expect(successors).toHaveLength(1);
  await cluster.settle();
});
