import { beforeAll } from 'vitest';
import { Cluster } from '../lab/cluster.ts';
import { Lab } from '../lab/lab.ts';

/** The shared hosts, as the files before this one left them. */
export async function openCluster(): Promise<Cluster> {
  return new Cluster(await Lab.open(process.env.LAB as string));
}

/** The shared cluster, healthy before the file's first test, and built first if the file runs alone. */
export async function useCluster(): Promise<Cluster> {
  const cluster = await openCluster();
  beforeAll(async () => {
    if (!cluster.isBootstrapped) await cluster.bootstrap();
    await cluster.settle();
  });
  return cluster;
}
