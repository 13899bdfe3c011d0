import { hostname } from 'node:os';
import { expect, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { waitFor } from '../lab/wait.ts';
import { Project } from '../project.ts';

const lab = await useLab({ hosts: [{}, { busybox: true }, {}] });
const [first, second, third] = lab.hosts;
const PATIENCE = { seconds: 120 };
const project = new Project({
  'hold.yml': `
- hosts: all
  gather_facts: false
  tasks:
    - meta: reset_connection
    - {name: Hold, shell: "until [ -e /tmp/{{ until }} ]; do sleep 0.2; done"}`,
  'write.yml': `
- hosts: all
  gather_facts: false
  tasks: [{copy: {dest: "/tmp/{{ file }}", content: x}}]`,
  'delegate.yml': `
- hosts: h2
  gather_facts: false
  tasks: [{copy: {dest: /tmp/delegated, content: x}, delegate_to: h1}]`,
});
const run = (...args) => project.startDeployctl(['run', '-i', lab.inventoryFile, ...args]);
const write = (file, ...flags) => run('write.yml', '-e', `file=${file}`, ...flags).result;
const exists = async (host, file) => (await host.tryRun(`test -e /tmp/${file}`)).exitCode === 0;
const release = (until) => Promise.all(lab.hosts.map((host) => host.run(`touch /tmp/${until}`)));

async function hold(until, ...flags) {
  const running = run('hold.yml', '--lock', '-e', `until=${until}`, ...flags);
  await waitFor('the run to hold its locks', () => running.output().includes('[Hold]'), PATIENCE);
  return running;
}

test('a second run says who holds the lock and changes nothing, while plain runs go ahead', async () => {
  const holder = await hold('a', '-l', 'h1,h2', '-e', 'ansible_user=root');
  expect((await write('plain')).exitCode).toBe(0);
  const refused = await Promise.all([
    write('locked', '--lock', '-e', 'ansible_user=ops'),
    project.deployctl(['rollback', '--yes']),
    project.deployctl(['repair', 'all', '--yes', '-i', lab.inventoryFile]),
  ]);
  for (const { exitCode, stderr } of refused) {
    expect(exitCode).toBe(1);
    for (const host of ['h1', 'h2']) {
      expect(stderr).toMatch(
        new RegExp(
          `${host} is locked by \\w+ on ${hostname()} \\(process ${holder.child.pid}\\) since 20.*run hold.yml`,
        ),
      );
    }
  }
  expect([await exists(third, 'locked'), await exists(first, 'plain')]).toEqual([false, true]);

  await release('a');
  expect((await holder.result).exitCode).toBe(0);
  expect((await write('locked', '--lock')).exitCode).toBe(0);
});

test('a delegate is locked too, and the lock of a killed run goes by itself', async () => {
  const holder = await hold('b', '-l', 'h1');
  expect((await run('delegate.yml', '--lock').result).output).toContain('is locked by');
  expect(await exists(first, 'delegated')).toBe(false);
  holder.child.kill('SIGKILL');
  await waitFor('the lock to go', async () => (await write('after-kill', '--lock')).exitCode === 0, PATIENCE);
  await release('b');
});

test('it needs no disk, holds where /proc hides other users, and lets one run use two names of a host', async () => {
  await third.run(
    'mount -o remount,hidepid=2 /proc; for d in /run/lock /var/tmp; do mount -t tmpfs -o ro none $d; done',
  );
  project.write({ 'alias.ini': `twin ansible_host=${third.address} ansible_timeout=77` });
  const holder = await hold('c', '-i', 'alias.ini', '-l', 'h3,twin', '-e', 'ansible_user=root');
  expect((await write('hidden', '--lock', '-l', 'h3', '-e', 'ansible_user=ops')).stderr).toContain('h3 is locked by');
  await release('c');
  expect((await holder.result).exitCode).toBe(0);
});

test('runs that want the same hosts at once never both get them, and never hang', async () => {
  const rivals = [1, 2].map(() => run('hold.yml', '--lock', '-e', 'until=d'));
  expect((await Promise.race(rivals.map(({ result }) => result))).stderr).toContain('is locked by');
  await release('d');
  await Promise.all(rivals.map(({ result }) => result));
  expect(rivals.filter((rival) => rival.output().includes('[Hold]')).length).toBeLessThan(2);
});

// To the host, a controller that is frozen is one whose link was cut: the connection stays open, and is silent.
test('the lock of a silent run lapses, and that of a live one does not', { timeout: 240_000 }, async () => {
  const live = await hold('e', '-l', 'h1');
  const silent = await hold('e', '-l', 'h2');
  silent.child.kill('SIGSTOP');
  const hasLock = async (host) => (await host.run('cat /proc/[0-9]*/cmdline 2>&1 || :')).match(/deployctl-lock:\d/);
  await waitFor('the lease to end', async () => !(await hasLock(second)), { ...PATIENCE, intervalMs: 1000 }).finally(
    () => silent.child.kill('SIGKILL'),
  );
  expect(await hasLock(first)).toBeTruthy();
  await release('e');
  expect((await live.result).exitCode).toBe(0);
});
