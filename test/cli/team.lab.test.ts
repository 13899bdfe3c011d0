import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { expect, test } from 'vitest';
import { Project } from '../project.ts';

const RUN = ['run', 'site.yml', '-i', 'a,', '-c', 'local'];
const site = (...tasks) => ({ 'site.yml': JSON.stringify([{ hosts: 'all', gather_facts: false, tasks }]) });

async function git(project: Project, ...args: string[]) {
  const { stdout, exitCode, output } = await project.start('git', [
    '-c',
    'user.name=A',
    '-c',
    'user.email=a@example.com',
    ...args,
  ]).result;
  expect(exitCode, output).toBe(0);
  return stdout.trim();
}

test('the journal, runs and the report say who ran which commit, and from where', async () => {
  const project = new Project(site({ debug: {} }));
  const env = { SUDO_USER: 'alice', SSH_CONNECTION: '192.0.2.7 50000 192.0.2.1 22' };
  await git(project, 'init', '--initial-branch=trunk');
  await project.deployctl(RUN, { env });
  await git(project, 'add', '.');
  await git(project, 'commit', '-m', 'First');
  const commit = await git(project, 'rev-parse', 'HEAD');
  await project.deployctl(RUN, { env });
  project.write(site({ debug: { msg: 'edited' } }));
  await project.deployctl(RUN, { env });

  const { runs } = JSON.parse((await project.deployctl(['runs', '--json'])).stdout);
  const who = { user: 'alice', controller: hostname(), client: '192.0.2.7' };
  expect(runs).toMatchObject([{ ...who, commit, branch: 'trunk', dirty: true }, { commit, dirty: false }, who]);
  expect(runs[2].commit).toBeUndefined();
  await project.deployctl(['report', '-o', 'page.html']);
  for (const text of [(await project.deployctl(['runs'])).stdout, project.read('page.html')]) {
    expect(text).toContain(`alice@${hostname()} from 192.0.2.7`);
    expect(text).toContain(`${commit.slice(0, 10)}-dirty`);
  }
});

test('a commit that does not hold the playbook is dirty, and a stray log does not make it so', async () => {
  const project = new Project(site({ debug: {} }));
  await git(project, 'init');
  await git(project, 'commit', '--allow-empty', '-m', 'First');
  await project.deployctl(RUN);
  await git(project, 'add', '.');
  await git(project, 'commit', '-m', 'Second');
  project.write({ 'run.log': '' });
  await project.deployctl(RUN);
  const { runs } = JSON.parse((await project.deployctl(['runs', '--json'])).stdout);
  expect(runs).toMatchObject([{ dirty: false }, { dirty: true }]);
});

test('log_path gets what runs print, errors too, without colour or secrets', async () => {
  const project = new Project({
    ...site({ name: 'Hidden', shell: 'echo HIDDEN-TEXT', no_log: true }, { name: 'Stop', fail: { msg: 'no way' } }),
    'ansible.cfg': '[defaults]\nlog_path = run.log\nforce_color = true\n',
  });
  await project.deployctl([...RUN, '-vvv'], { env: { SUDO_USER: 'alice' } });
  await project.deployctl(['run', 'missing.yml', '-i', 'a,']);
  await project.deployctl(['explain', 'a', 'inventory_hostname', '-i', 'a,']);
  const log = project.read('run.log');
  expect(log).toMatch(/^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} p=\d+ u=alice n=deployctl INFO\| PLAY \[all\]/);
  expect(log).toMatch(/TASK \[Stop\].*no way.*PLAY RECAP.*ERROR\| .*missing\.yml/s);
  for (const text of ['HIDDEN-TEXT', '\x1b', 'inventory_hostname']) expect(log).not.toContain(text);
});

test('a log that cannot be written earns one warning', async () => {
  const env = { ANSIBLE_LOG_PATH: 'no/such/folder/run.log' };
  const { exitCode, stderr } = await new Project(site({ debug: {} })).deployctl(RUN, { env });
  expect([exitCode, stderr.match(/log_path cannot be written/g)?.length]).toEqual([0, 1]);
});

test('the setting lock keeps a second run off the hosts, unless that says --no-lock or only checks', async () => {
  const wait = 'mkdir first || exit 0; for i in $(seq 2400); do test -e go && break; sleep 0.05; done';
  const project = new Project({ ...site({ shell: wait }), 'ansible.cfg': '[deployctl]\nlock = true\n' });
  const first = project.startDeployctl(RUN);
  await expect.poll(() => existsSync(project.path('first')), { timeout: 120_000 }).toBe(true);
  const others = await Promise.all(
    [[], ['--no-lock'], ['--check']].map((flags) => project.deployctl([...RUN, ...flags])),
  );
  const exec = await project.deployctl(['exec', 'all', '-a', 'true', ...RUN.slice(2)]);
  project.write({ go: '' });
  expect(exec.stderr).toContain(String(first.child.pid));
  expect(others.map(({ exitCode }) => exitCode === 0)).toEqual([false, true, true]);
  expect(others[0].stderr).toContain(String(first.child.pid));
  expect((await first.result).exitCode).toBe(0);
});
