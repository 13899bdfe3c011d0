// The workloads against the peers and the floor.
import { basename } from 'node:path';
import type { Host } from '../../lab/host.ts';
import type { InventoryOptions } from '../../lab/lab.ts';
import { type Bench, workloadFile } from '../bench.ts';
import { atLeast, atMost, type Line, type Medians, medians, memory, time, times } from '../figures.ts';
import { installPeer, type Peer } from '../peers.ts';
import { Relay, through } from '../relay.ts';

/** As many as the workload has tasks that reach a host. */
const FLOOR_REQUESTS = 15;
const DELAY_MS = 50;
const PYTHON_WORKLOADS = ['python-modules.yml', 'action-plugins.yml'];

function speed(subject: string, peer: string, ours: Medians, theirs: Medians, target?: number): Line {
  const [measure, figures] = [`${subject}, speed against ${peer}`, `${time(ours)} against ${time(theirs)}`];
  const ratio = theirs.seconds / ours.seconds;
  return target ? atLeast(target, ratio, measure, figures) : { measure, figures: `${figures}: ${times(ratio)}` };
}

/** A peer that is not held to a target may be unable to play the workload. */
async function tryPeer(bench: Bench, subject: string, peer: Peer, ours: Medians): Promise<Line> {
  try {
    return speed(subject, peer, ours, await bench.converged(peer, await bench.hosts(), bench.options.slowRepeats));
  } catch (error) {
    const [first, complaint = first] = (error as Error).message.split('\n');
    return { measure: `${subject}, with ${peer}`, figures: `it cannot play the workload: ${complaint}` };
  }
}

/** pyinfra reads no playbook, so it gets the same work as a deploy. */
async function pyinfra(bench: Bench, hosts: Host[]): Promise<Medians> {
  const { user, privateKeyFile, knownHostsFile } = bench.lab;
  const login = { ssh_user: user, ssh_key: privateKeyFile, ssh_known_hosts_file: knownHostsFile };
  const nodes = hosts.map(({ name, address }) => [name, { ...login, ssh_hostname: address }]);
  bench.project.write({ 'inventory.py': `nodes = [tuple(node) for node in ${JSON.stringify(nodes)}]\n` });
  const command = [`${await installPeer('pyinfra')}/pyinfra`, 'inventory.py', workloadFile('node_prep.py')];
  const deploy = () => bench.time([...command, '--sudo', '--yes', `--parallel=${hosts.length}`]);
  // Its first run compiles its Python.
  await deploy();
  return medians(bench.options.slowRepeats, deploy);
}

/** Converges the hosts, and times the runs after that. */
async function timeOurs(bench: Bench, hosts: Host[], options?: InventoryOptions): Promise<Medians> {
  await bench.play('deployctl', hosts, options);
  return bench.converged('deployctl', hosts, bench.options.repeats, options);
}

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
  yield speed(`${hosts.length} fresh hosts`, 'Mitogen', ours, mitogen);
  yield sameFiles('Mitogen on fresh hosts', await bench.files(hosts), theirFiles);
}

export async function* converged(bench: Bench): AsyncGenerator<Line> {
  const { repeats, slowRepeats } = bench.options;
  const hosts = await bench.hosts();
  const subject = `${hosts.length} converged hosts`;
  const ours = await timeOurs(bench, hosts);
  const ourFiles = await bench.files(hosts);
  const floor = await medians(repeats, () => bench.floor(hosts, FLOOR_REQUESTS));
  yield {
    measure: `${subject}, time against the floor`,
    figures: `${time(ours)} and ${memory(ours)} against ${time(floor)}: ${times(ours.seconds / floor.seconds)}`,
  };
  for (const [peer, target] of [
    ['Mitogen', 25],
    ['Ansible', 60],
  ] as const) {
    yield speed(subject, peer, ours, await bench.converged(peer, hosts, slowRepeats), target);
    yield sameFiles(`${peer} on hosts that deployctl converged`, ourFiles, await bench.files(hosts));
  }
  if (bench.workload === workloadFile('node-prep.yml')) {
    yield speed(subject, 'pyinfra', ours, await pyinfra(bench, hosts));
    yield sameFiles('pyinfra on hosts that deployctl converged', ourFiles, await bench.files(hosts));
  }
  yield tryPeer(bench, subject, 'ansible-core-rs', ours);
}

export async function* python(bench: Bench): AsyncGenerator<Line> {
  const hosts = await bench.hosts();
  for (const name of PYTHON_WORKLOADS) {
    const [own, subject] = [bench.withWorkload(name), `\`${name}\` on ${hosts.length} hosts`];
    const ours = await timeOurs(own, hosts);
    yield speed(subject, 'Mitogen', ours, await own.converged('Mitogen', hosts, bench.options.slowRepeats), 2);
    yield tryPeer(own, subject, 'ansible-core-rs', ours);
  }
}

export async function* distant(bench: Bench): AsyncGenerator<Line> {
  const hosts = await bench.hosts();
  const delayed = through(await Promise.all(hosts.map((host) => Relay.start(host, DELAY_MS))), bench.project);
  for (const own of [bench, ...PYTHON_WORKLOADS.map((name) => bench.withWorkload(name))]) {
    const ours = await timeOurs(own, hosts, delayed);
    const theirs = await own.converged('Mitogen', hosts, bench.options.slowRepeats, delayed);
    yield speed(`\`${basename(own.workload)}\` with ${DELAY_MS} ms added to a round trip`, 'Mitogen', ours, theirs);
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
