// What speed must rest on, and what it must not. Nothing here is timed.
import { beforeAll, expect, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { Project } from '../project.ts';
import { countRoundTrips, Relay, through } from './relay.ts';

const lab = await useLab({ hosts: 1 });
const host = lab.host('h1');
const relay = await Relay.start(host);

const TASKS = [
  { setup: {} },
  { file: { path: '/srv/{{ item }}', state: 'directory', owner: 'ops', mode: '0750' }, loop: ['a', 'b', 'c'] },
  { copy: { content: 'value 1\n', dest: '/srv/copied', mode: '0644' } },
  { template: { src: 'page.j2', dest: '/srv/{{ item }}/page', mode: '0600' }, loop: ['a', 'b', 'c'] },
  { lineinfile: { path: '/srv/lines', regexp: '^{{ item }} ', line: '{{ item }} 1', create: true }, loop: ['a', 'b'] },
  { blockinfile: { path: '/srv/block', block: 'value 1', create: true } },
  { file: { src: '/srv/copied', dest: '/srv/link', state: 'link' } },
  { file: { path: '/srv/gone', state: 'absent' } },
  { stat: { path: '/srv/copied' } },
  { slurp: { src: '/srv/copied' } },
  { command: 'true', changed_when: false },
];

const project = new Project({
  'site.yml': JSON.stringify([{ hosts: 'all', become: true, gather_facts: false, tasks: TASKS }]),
  'page.j2': '{{ item }} 1\n',
});
project.write({ 'hosts.yml': lab.inventory(through([relay], project)) });

async function changesOf(playbooks = ['site.yml']): Promise<number> {
  const { exitCode, output, recap } = await project.deployctl(['run', ...playbooks, '-i', 'hosts.yml']);
  expect(exitCode, output).toBe(0);
  return recap.h1.changed;
}

beforeAll(() => changesOf());

test('a converged host costs one round trip for each task, loops included', async () => {
  const play = async (playbooks: string[]) => expect(await changesOf(playbooks)).toBe(0);
  expect(await countRoundTrips(relay, project, 'site.yml', play)).toBe(TASKS.length);
});

test('a file edited by hand is found, though its size, inode and time are as before', async () => {
  const files = '/srv/copied /srv/b/page /srv/lines /srv/block';
  const look = () => host.run(`stat -c '%s %i %y' ${files}`);
  const [content, status] = [await host.run(`cat ${files}`), await look()];
  await host.run(`for file in ${files}; do
    cp -p $file /tmp/kept && tr 1 2 </tmp/kept >$file && touch -r /tmp/kept $file
  done`);
  expect(await look()).toBe(status);
  expect(await host.run(`cat ${files}`)).not.toBe(content);

  expect(await changesOf()).toBe(4);
  expect(await host.run(`cat ${files}`)).toBe(content);
});
