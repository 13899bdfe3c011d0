import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { useCluster } from './use-cluster.ts';

const LIMIT_SECONDS = 15;

const cluster = await useCluster();

/** Attempts overlap, because one that went to the lost host or the lost etcd leader hangs until its timeout. */
async function secondsUntilWrite() {
  const start = performance.now();
  const attempts = Array.from({ length: LIMIT_SECONDS }, (_, second) => second);
  let elapsed = Number.POSITIVE_INFINITY;
  const write = async (second) => {
    await sleep(second * 1000);
    if (Number.isFinite(elapsed)) return;
    await cluster.kubectl(
      ['create', '--raw=/api/v1/namespaces/default/configmaps', '--filename=-', '--request-timeout=8s'],
      JSON.stringify({ metadata: { generateName: 'failover-' } }),
    );
    elapsed = Math.min(elapsed, (performance.now() - start) / 1000);
  };
  await Promise.allSettled(attempts.map(write));
  return elapsed;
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
