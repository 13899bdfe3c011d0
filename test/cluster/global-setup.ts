import { Cluster } from '../lab/cluster.ts';

/** Starts bare hosts for all files, unless `npm run lab -- exec` has named a lab that is up already. */
export default async function setUp(): Promise<(() => Promise<void>) | undefined> {
  if (process.env.LAB) return undefined;
  const { lab } = await Cluster.start();
  process.env.LAB = lab.folder;
  return () => lab.stop();
}
