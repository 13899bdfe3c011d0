// A tree of many small files, beside rsync with the same guarantees: it compares by content, and syncs each file.
import { randomBytes } from 'node:crypto';
import { system } from '../../lab/sandbox.ts';
import type { Bench } from '../bench.ts';
import { atMost, type Line, median, time, times } from '../figures.ts';

const FILES = 2000;
const FILES_PER_FOLDER = 20;
/** Every so-manieth file is binary. */
const BINARY = 10;
const DESTINATION = '/tmp/tree';

/** From 100 bytes to 4 KiB. */
function contentOf(index: number): Buffer | string {
  const size = 100 + ((index * 997) % 4000);
  return index % BINARY === 0 ? randomBytes(size) : randomBytes(size).toString('base64').slice(0, size);
}

export async function* tree(bench: Bench): AsyncGenerator<Line> {
  const { lab, project } = bench;
  const [host] = await bench.hosts(1);
  const source = project.path('tree');
  const name = (index: number) => `tree/folder-${Math.floor(index / FILES_PER_FOLDER)}/file-${index}`;
  project.write(Object.fromEntries(Array.from({ length: FILES }, (_, index) => [name(index), contentOf(index)])));
  const task = { copy: { src: `${source}/`, dest: DESTINATION } };
  project.write({ 'tree.yml': JSON.stringify([{ hosts: 'nodes', gather_facts: false, tasks: [task] }]) });
  const args = ['run', 'tree.yml', ...bench.inventory([host])];
  const rsync = ['rsync', '-rc', '--fsync', `--rsh=ssh -F ${lab.sshConfigFile}`];
  const senders = [
    () => bench.deployctl(args),
    () => bench.time([...rsync, `${source}/`, `${host.name}:${DESTINATION}`]),
  ];

  // In turns, so that both meet the same load.
  const seconds = { fresh: senders.map((): number[] => []), converged: senders.map((): number[] => []) };
  for (let round = 0; round < bench.options.slowRepeats; round++) {
    for (const [index, send] of senders.entries()) {
      await system`sync --file-system ${source}`;
      seconds.fresh[index].push((await send()).seconds);
      const again = await send();
      if (again.recap[host.name]?.changed) throw new Error('deployctl changed a tree that was converged');
      seconds.converged[index].push(again.seconds);
      await system`diff -r ${source} ${host.path(DESTINATION)}`;
      await host.run(`rm -r ${DESTINATION}`);
    }
  }
  const compared = (samples: number[][]) => {
    const [ours, theirs] = samples.map((each) => ({ seconds: median(each) }));
    return { ratio: ours.seconds / theirs.seconds, figures: `${time(ours)} against ${time(theirs)}` };
  };
  const [fresh, converged] = [compared(seconds.fresh), compared(seconds.converged)];
  yield atMost(8, fresh.ratio, `Copying ${FILES} small files, against \`rsync -rc --fsync\``, fresh.figures);
  yield { measure: 'The same tree, converged', figures: `${converged.figures}: ${times(converged.ratio)}` };
}
