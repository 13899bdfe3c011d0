// What the workload asks of the network.
import { randomBytes } from 'node:crypto';
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { system } from '../../lab/sandbox.ts';
import type { Bench } from '../bench.ts';
import { atMost, type Line, medians, memory, time } from '../figures.ts';
import { countRoundTrips, Relay, through } from '../relay.ts';

const CONTROLLER_TASK = /^\s+(ansible\.builtin\.)?(assert|debug|set_fact):/gm;
/** `countRoundTrips` plays this many tasks of its own. */
const COUNTING_TASKS = 3;
/** Memory counts as flat if a file of this many times the size takes at most `FLAT` times as much. */
const GROWTH = 4;
const FLAT = 1.25;

export async function* roundTrips(bench: Bench): AsyncGenerator<Line> {
  const { project, workload } = bench;
  const hosts = await bench.hosts();
  await bench.play('deployctl', hosts);
  const counter = await Relay.start(hosts[0]);
  const others = await Promise.all(hosts.slice(1).map((host) => Relay.start(host)));
  const inventory = bench.inventory(hosts, through([counter, ...others], project));
  let tasks = 0;
  const counted = await countRoundTrips(counter, project, workload, async (playbooks) => {
    const { recap } = await bench.deployctl(['run', ...playbooks, ...inventory]);
    const onController = readFileSync(workload, 'utf8').match(CONTROLLER_TASK)?.length ?? 0;
    tasks = recap[counter.host.name].ok - COUNTING_TASKS - onController;
  });
  yield {
    measure: 'Round trips on a converged host, after logging in',
    figures: `${counted} for ${tasks} tasks that reach it`,
    target: 'at most one for each',
    met: counted <= tasks,
  };
}

export async function* copy(bench: Bench): AsyncGenerator<Line> {
  const { lab, project } = bench;
  const { fileMib, slowRepeats } = bench.options;
  const [host] = await bench.hosts(1);
  const source = project.path('large');
  const destination = '/tmp/large';
  const task = { copy: { src: source, dest: destination } };
  project.write({ 'copy.yml': JSON.stringify([{ hosts: 'nodes', gather_facts: false, tasks: [task] }]) });
  const args = ['run', 'copy.yml', ...bench.inventory([host])];
  const timeCopies = (send: () => ReturnType<Bench['time']>) =>
    medians(slowRepeats, async () => {
      // Or the timed run would pay for writing out what came before it.
      await system`sync --file-system ${source}`;
      const sample = await send();
      await system`cmp ${source} ${host.path(destination)} && rm ${host.path(destination)}`;
      return sample;
    });
  const grow = (mib: number) => {
    for (let written = 0; written < mib; written++) appendFileSync(source, randomBytes(2 ** 20));
  };

  const smallMib = Math.ceil(fileMib / GROWTH);
  grow(smallMib);
  const small = await timeCopies(() => bench.deployctl(args));
  grow(fileMib - smallMib);
  const ours = await timeCopies(() => bench.deployctl(args));
  const scp = await timeCopies(() =>
    bench.time(['scp', '-F', lab.sshConfigFile, source, `${host.name}:${destination}`]),
  );
  rmSync(source);
  const subject = `Copying ${fileMib} MiB`;
  yield atMost(2, ours.seconds / scp.seconds, `${subject}, time against scp`, `${time(ours)} against ${time(scp)}`);
  const figures = `${memory(ours)} against ${memory(small)}`;
  yield atMost(FLAT, ours.peakMib / small.peakMib, `${subject}, memory against ${smallMib} MiB`, figures);
}
