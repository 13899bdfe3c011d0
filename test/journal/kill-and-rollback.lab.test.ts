import fc from 'fast-check';
import { expect, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { Project } from '../project.ts';

const lab = await useLab({ hosts: 2, api: true });
const [first] = lab.hosts;
await lab.api.installKubeconfig(first);

const SITE = `
- hosts: all
  become: true
  gather_facts: false
  handlers:
    - {name: reload, copy: {dest: /srv/reloaded, content: "{{ conf.checksum }}"}}
  tasks:
    - {file: {path: "/srv/{{ item }}", state: directory, mode: "0750"}, loop: [data, new/deep]}
    - {copy: {dest: /srv/conf, content: "new\\n", owner: ops, mode: "0600"}, register: conf, notify: reload}
    - {lineinfile: {path: /srv/lines, line: "{{ item }}"}, loop: [two, three]}
    - file: {path: /srv/old, state: absent}
    - file: {src: conf, dest: /srv/link, state: link}
    - ansible.posix.mount: {src: /srv/data, path: /srv/mounted, fstype: none, opts: bind, state: mounted}
    - kubernetes.core.k8s:
        definition:
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: made, namespace: default}, data: {k: new}}
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: edited, namespace: default}, data: {k: new}}
      run_once: true
    - {name: Look around, command: ls /srv}
`;
const INVENTORY = ['-i', lab.inventoryFile];
const RUN = ['run', 'site.yml', ...INVENTORY];
const STATE = `cd /srv; find . -mindepth 1 -printf '%p %y %m %u %l\\n' | sort; grep -r '' . | sort; cat /etc/fstab; grep -c /srv/mounted /proc/mounts || true`;

async function state() {
  const { items } = await lab.api.get('/api/v1/namespaces/default/configmaps');
  return {
    hosts: await Promise.all(lab.hosts.map((host) => host.run(STATE))),
    objects: items.map(({ metadata, data }) => [metadata.name, data]),
  };
}

for (const host of lab.hosts)
  await host.run('cd /srv; echo old >conf; echo one >lines; echo gone >old; chmod 604 old; echo "# mine" >/etc/fstab');
await lab.api.request('POST', '/api/v1/namespaces/default/configmaps', {
  metadata: { name: 'edited' },
  data: { k: 'old', other: 'kept' },
});
const original = await state();
let converged: unknown;

async function rollBack(project: Project, ...flags: string[]) {
  const { exitCode, output } = await project.deployctl(['rollback', '--yes', ...flags]);
  expect(exitCode, output).toBe(0);
  return output;
}

test('rollback restores files, mounts and objects, and says what it cannot', async () => {
  const project = new Project({ 'site.yml': SITE });
  const { exitCode, output } = await project.deployctl(RUN);
  expect(exitCode, output).toBe(0);
  converged = await state();
  const asked = await project.deployctl(['rollback']);
  expect([asked.exitCode, asked.stdout]).toEqual([1, expect.stringContaining('undo: ')]);
  expect(await state()).toEqual(converged);
  const said = await rollBack(project);
  expect(said).toContain('cannot undo: Look around');
  expect(said).toContain('handlers worth running: reload');
  expect(await state()).toEqual(original);
});

const kills = fc.sample(fc.tuple(fc.integer({ min: 1, max: 8 }), fc.nat(30)), { seed: 11, numRuns: 6, unbiased: true });

test.each(kills)(
  'killed in task %i after %i ms, a run resumes to the same state and rolls back',
  async (task, delay) => {
    const project = new Project({ 'site.yml': SITE });
    const running = project.startDeployctl(RUN);
    running.child.stdout.on('data', () => {
      if (running.output().split('TASK [').length > task) setTimeout(() => running.child.kill('SIGKILL'), delay);
    });
    // The kill may come too late, and then there is nothing to resume.
    const ended = (await running.result).recap.h1 !== undefined;
    const resumed = await project.deployctl([...RUN, '--resume', '--unsure', 'repeat']);
    if (!ended && !resumed.stderr.includes('nothing to resume')) expect(resumed.exitCode, resumed.output).toBe(0);
    expect(await state()).toEqual(converged);
    await rollBack(project);
    expect(await state()).toEqual(original);
  },
);

test('rollback leaves and names what was changed or written since', async () => {
  const project = new Project({ 'site.yml': SITE });
  await project.deployctl([...RUN, '-l', 'h1']);
  await first.run('echo edited >/srv/conf; echo precious >/srv/mounted/file');
  const stopped = await project.deployctl(['rollback', '--yes']);
  expect([stopped.exitCode, stopped.output]).toEqual([
    2,
    expect.stringContaining('/srv/mounted/file has been written'),
  ]);
  expect(await rollBack(project, '--force')).toMatch(/skipped: .*\/srv\/conf/);
  expect(await first.run('cat /srv/conf /srv/data/file /srv/lines')).toMatch(/^edited\nprecious\none\n?$/);
});

test('a run with --no-undo cannot be rolled back', async () => {
  const project = new Project({ 'site.yml': SITE });
  await project.deployctl([...RUN, '--no-undo', '-l', 'h1']);
  expect((await project.deployctl(['rollback', '--yes'])).stderr).toContain('--no-undo');
});
