import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Project } from '../project.ts';
import { failedRun, gate, journalText, log, RESUME, RUN, site, words } from './broken-runs.ts';

test('each host goes on from where it stopped, with its results, facts and pending handlers', async () => {
  const project = await failedRun(
    site(
      [
        log('first', { notify: 'handler' }),
        { shell: 'echo $$', register: 'pid' },
        { set_fact: { kept: { 1: '{{ 2.0 }}', big: '{{ 2 ** 70 }}', drawn: '{{ 1000000000 | random }}' } } },
        { copy: { dest: 'before-{{ inventory_hostname }}', content: '{{ pid.stdout }} {{ kept }}' } },
        log('once', { run_once: true }),
        gate,
        { copy: { dest: 'after-{{ inventory_hostname }}', content: '{{ pid.stdout }} {{ kept }}' } },
      ],
      { handlers: [log('handler')] },
    ),
  );
  const { exitCode, output, recap } = await project.deployctl(['run', '--resume']);
  expect(exitCode, output).toBe(0);
  expect(words(project, 'a')).toEqual(['first', 'once', 'handler']);
  expect(words(project, 'b')).toEqual(['first', 'handler']);
  expect(project.read('after-a')).toBe(project.read('before-a'));
  expect(recap).toMatchObject({ a: { ok: 3 } });
  expect((await project.deployctl(RESUME)).stderr).toContain('nothing to resume');
});

test('a run_once task that another host took over is not repeated', async () => {
  const project = await failedRun(site([gate, log('once', { run_once: true }), log('last')]));
  expect((await project.deployctl(RESUME)).exitCode).toBe(0);
  expect([words(project, 'a'), words(project, 'b')]).toEqual([['last'], ['once', 'last']]);
});

test('the failed task and those after it may be edited, twice over', async () => {
  const project = await failedRun(site([log('first'), gate, log('last')]));
  project.write(
    site([
      log('first'),
      { ...gate, shell: 'true' },
      log('new'),
      { ...gate, name: 'second gate', shell: 'test -e again' },
      log('last'),
    ]),
  );
  const second = await project.deployctl(RESUME);
  expect(second.stderr).toContain("'gate' is not repeated on the hosts that had finished it");
  project.write({ again: '' });
  expect((await project.deployctl(RESUME)).exitCode).toBe(0);
  expect(words(project, 'a')).toEqual(['first', 'new', 'last']);
  expect(words(project, 'b')).toEqual(['first', 'last', 'new']);
});

const before = [log('first'), { name: 'render', template: { src: 't.j2', dest: 'out' } }];
test.each([
  ["the task 'first' has been edited", site([{ ...before[0], shell: 'true' }, before[1], gate], { vars: { v: 1 } })],
  ["the task 'first' has been edited", site([before[1], gate], { vars: { v: 1 } })],
  ["the task 'first' has been edited", site([log('inserted'), ...before, gate], { vars: { v: 1 } })],
  ["the variable 'v' has changed", site([...before, gate], { vars: { v: 2 } })],
  ['t.j2 has changed', { 't.j2': 'other' }],
])('it refuses when %s', async (reason, edit) => {
  const project = await failedRun({ ...site([...before, gate], { vars: { v: 1 } }), 't.j2': '{{ v }}' });
  project.write(edit);
  const { exitCode, stderr } = await project.deployctl(RESUME);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining(reason)]);
  expect(words(project, 'a')).toEqual(['first']);
});

test('always runs again, and a rescue that fails leads back to the top of its block', async () => {
  const block = {
    block: [log('first'), gate, log('second')],
    rescue: [log('rescue'), { fail: {} }],
    always: [log('always')],
  };
  const project = await failedRun(site([block]));
  expect((await project.deployctl(RESUME)).exitCode).toBe(0);
  expect(words(project, 'a')).toEqual(['first', 'rescue', 'always', 'first', 'second', 'always']);
});

test('a change that was made before the task failed still notifies', async () => {
  const tasks = [
    {
      copy: { dest: '{{ item }}-{{ inventory_hostname }}', content: 'x' },
      loop: ['made'],
      notify: 'handler',
      failed_when: "'mended' is not exists",
    },
  ];
  const project = await failedRun(site(tasks, { handlers: [log('handler')] }));
  expect((await project.deployctl(RESUME)).exitCode).toBe(0);
  expect(words(project, 'a')).toEqual(['handler']);
});

test('the journal is private and holds no secret, and what was secret comes back', async () => {
  const project = new Project({ pw: 'pw' });
  const { stdout } = await project.deployctl([
    'vault',
    'encrypt_string',
    '--vault-password-file',
    'pw',
    '-n',
    'vaulted',
    'VAULTED-TEXT',
  ]);
  const tasks = [
    { name: 'hidden', shell: 'echo HIDDEN-TEXT', register: 'hidden', no_log: true },
    log('unregistered', { no_log: true }),
    { name: 'echo', shell: 'echo {{ vaulted }} {{ db_password }}', register: 'echoed' },
    { lineinfile: { path: 'conf-{{ inventory_hostname }}', line: 'HIDDEN-TEXT', create: true }, no_log: true },
    { ...gate, shell: `echo visible {{ vaulted }}; ${gate.shell}` },
    {
      copy: { dest: 'out', content: '{{ hidden.stdout }} {{ echoed.stdout }}' },
      no_log: true,
      when: "inventory_hostname == 'a'",
    },
  ];
  project.write({ ...site(tasks), 'group_vars/all.yml': stdout });
  const flags = ['--vault-password-file', 'pw', '-e', 'db_password=FLAG-TEXT', '--diff', '-vvv'];
  const first = await project.deployctl([...RUN, ...flags]);
  expect(first.stdout).toContain('"stdout": "visible ********"');
  project.write({ mended: '' });
  expect((await project.deployctl(RESUME)).stderr).toContain('was given -e');
  const second = await project.deployctl([...RESUME, ...flags]);
  expect(second.stderr).not.toContain('WARNING');
  expect(project.read('out')).toBe('HIDDEN-TEXT VAULTED-TEXT FLAG-TEXT');
  expect(words(project, 'a')).toEqual(['unregistered']);
  expect(first.output + second.output).not.toMatch(/HIDDEN-TEXT|VAULTED-TEXT/);
  expect(journalText(project)).not.toContain('-TEXT');
  expect(statSync(join(project.home, '.local/state/deployctl')).mode & 0o777).toBe(0o700);
});

test('one Ctrl-C lets the running task finish, and the run can be resumed', async () => {
  const waiting = {
    shell:
      'touch waiting-{{ inventory_hostname }}; for i in $(seq 2400); do test -e go && break; sleep 0.05; done; echo waited >> log-{{ inventory_hostname }}',
  };
  const project = new Project(site([waiting, log('last')]));
  const running = project.startDeployctl(RUN);
  await expect
    .poll(() => ['a', 'b'].every((host) => existsSync(project.path(`waiting-${host}`))), { timeout: 120_000 })
    .toBe(true);
  running.child.kill('SIGINT');
  await expect.poll(running.output, { timeout: 120_000 }).toContain('Stopping');
  expect((await project.deployctl(RESUME)).stderr).toContain('is still running');
  project.write({ go: '' });
  expect((await running.result).exitCode).toBe(99);
  expect(words(project, 'a')).toEqual(['waited']);
  expect((await project.deployctl(RESUME)).exitCode).toBe(0);
  expect(words(project, 'a')).toEqual(['waited', 'last']);
  const { runs } = JSON.parse((await project.deployctl(['runs', '--json'])).stdout);
  expect(runs).toMatchObject([{ state: 'ok', resumes: [runs[1].id] }, { state: 'interrupted' }]);
});

test('a second Ctrl-C ends the running task', async () => {
  const project = new Project(
    site([{ shell: 'touch waiting; sleep 600', run_once: true, ignore_errors: true }, log('last')]),
  );
  const running = project.startDeployctl(RUN);
  await expect.poll(() => existsSync(project.path('waiting')), { timeout: 120_000 }).toBe(true);
  running.child.kill('SIGINT');
  await expect.poll(running.output, { timeout: 120_000 }).toContain('Stopping');
  running.child.kill('SIGINT');
  expect((await running.result).exitCode).toBe(99);
  expect(existsSync(project.path('log-a'))).toBe(false);
  expect(journalText(project)).toContain('"end":"stopped"');
});
