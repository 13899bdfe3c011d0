// This build against another one of deployctl. Their runs take turns, so that a drift of the machine affects both.
import type { Bench } from '../bench.ts';
import { atMost, type Line, median, type Sample } from '../figures.ts';
import { controllerRun } from './scale.ts';

/** Two equal builds differ by about this much. */
const NOISE = 1.05;

async function compare(
  bench: Bench,
  measure: string,
  take: (bench: Bench) => Promise<Pick<Sample, 'seconds'>>,
): Promise<Line> {
  const other = bench.withBuild(bench.options.baseline);
  const [ours, theirs]: number[][] = [[], []];
  while (ours.length < bench.options.repeats) {
    theirs.push((await take(other)).seconds);
    ours.push((await take(bench)).seconds);
  }
  const figures = `${median(ours).toFixed(2)} s against ${median(theirs).toFixed(2)} s`;
  return atMost(NOISE, median(ours) / median(theirs), `${measure}, time against the baseline`, figures);
}

export async function* baseline(bench: Bench): AsyncGenerator<Line> {
  if (!bench.options.baseline) return;
  const hosts = await bench.hosts();
  const { inventoryHosts } = bench.options;
  const exec = ['exec', 'all', '-a', 'uptime', ...bench.inventory(hosts)];
  yield compare(bench, `${hosts.length} fresh hosts`, (each) => each.fresh('deployctl', hosts, 1));
  yield compare(bench, `${hosts.length} converged hosts`, (each) => each.converged('deployctl', hosts, 1));
  yield compare(bench, `\`exec\` on ${hosts.length} hosts`, (each) => each.deployctl(exec));
  yield compare(bench, `${inventoryHosts} inventory hosts`, (each) => controllerRun(each, inventoryHosts));
}
