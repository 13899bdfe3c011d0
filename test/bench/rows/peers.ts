// The workload against Ansible, Mitogen and the floor.
import type { Bench } from '../bench.ts';
import { atLeast, atMost, type Line, medians, memory, time, times } from '../figures.ts';

/** About as many as the workload has items that reach a host. */
const FLOOR_REQUESTS = 38;

function sameFiles(how: string, ours: string, theirs: string): Line {
  const met = ours === theirs;
  return { measure: `Files left by ${how}`, figures: met ? 'the same' : 'different', target: "deployctl's", met };
}

export async function* fresh(bench: Bench): AsyncGenerator<Line> {
  const { repeats, slowRepeats } = bench.options;
  const hosts = await bench.hosts();
  const mitogen = await bench.fresh('Mitogen', hosts, slowRepeats);
  const theirFiles = await bench.files(hosts);
  const ours = await bench.fresh('deployctl', hosts, repeats);
  const figures = `${time(ours)} against ${time(mitogen)}`;
  yield atLeast(10, mitogen.seconds / ours.seconds, `${hosts.length} fresh hosts, speed against Mitogen`, figures);
  yield sameFiles('Mitogen on fresh hosts', await bench.files(hosts), theirFiles);
}

export async function* converged(bench: Bench): AsyncGenerator<Line> {
  const { repeats, slowRepeats } = bench.options;
  const hosts = await bench.hosts();
  const subject = `${hosts.length} converged hosts`;
  await bench.play('deployctl', hosts);
  const ourFiles = await bench.files(hosts);
  const ours = await bench.converged('deployctl', hosts, repeats);
  const floor = await medians(repeats, () => bench.floor(hosts, FLOOR_REQUESTS));
  yield {
    measure: `${subject}, time against the floor`,
    figures: `${time(ours)} and ${memory(ours)} against ${time(floor)}: ${times(ours.seconds / floor.seconds)}`,
  };
  for (const [peer, target] of [
    ['Mitogen', 20],
    ['Ansible', 60],
  ] as const) {
    const theirs = await bench.converged(peer, hosts, slowRepeats);
    const figures = `${time(ours)} against ${time(theirs)}`;
    yield atLeast(target, theirs.seconds / ours.seconds, `${subject}, speed against ${peer}`, figures);
    yield sameFiles(`${peer} on hosts that deployctl converged`, ourFiles, await bench.files(hosts));
  }
}

export async function* exec(bench: Bench): AsyncGenerator<Line> {
  const { repeats } = bench.options;
  const hosts = await bench.hosts();
  const args = ['exec', 'all', '-a', 'uptime', ...bench.inventory(hosts)];
  const ours = await medians(repeats, () => bench.deployctl(args));
  const floor = await medians(repeats, () => bench.floor(hosts, 1));
  const measure = `\`exec all -a uptime\` on ${hosts.length} hosts, time against the floor with one request`;
  yield atMost(1.5, ours.seconds / floor.seconds, measure, `${time(ours)} against ${time(floor)}`);
}
