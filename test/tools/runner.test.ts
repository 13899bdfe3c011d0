import { existsSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { artifacts, privateFolder, story } from './runner.ts';
import { journalled } from './tools.ts';

const lab = await useLab({
  hosts: [
    {
      sshdConfig: ['PasswordAuthentication yes'],
      setup:
        'useradd -m typist; echo typist:login-secret | chpasswd; echo "typist ALL=(ALL) ALL" >/etc/sudoers.d/typist',
    },
  ],
});
const RUN = ['ansible-runner', 'run', '.', '-i', 'job'];
const LONG = { timeout: 120_000, interval: 100 };

test.each([
  ['a playbook', ['-p', 'site.yml', '--cmdline=--diff'], 'successful', ['a', 'b']],
  ['a failing run with an unreachable host', ['-p', 'failing.yml'], 'failed', ['a', 'gone']],
  ['an ad-hoc run', ['-m', 'command', '-a', 'echo hi', '--hosts', 'a,gone'], 'failed', ['a', 'gone']],
])('%s gives the events, status and stats that Ansible gives', async (_, args, status, hosts) => {
  const env = { ANSIBLE_DISPLAY_ARGS_TO_STDOUT: '1', ANSIBLE_PIPELINING: '1' };
  const [real, shimmed] = await Promise.all([privateFolder(), privateFolder()]);
  await Promise.all([
    // With more forks, Ansible names the hosts of an include in the order that they happen to end.
    real.call([...RUN, ...args], { env: { ...env, PATH: real.behind, ANSIBLE_FORKS: '1' } }),
    shimmed.call([...RUN, ...args], { env }),
  ]);
  const [expected, got] = [artifacts(real), artifacts(shimmed)];
  expect([await journalled(real), await journalled(shimmed)].map((runs) => runs.length)).toEqual([0, 1]);
  expect([got.status, got.rc], got.stdout).toEqual([status, expected.rc]);
  expect(expected.status).toBe(status);
  for (const host of hosts) expect(story(got.events, host)).toEqual(story(expected.events, host));
  expect(got.events.filter(({ event }) => event === 'verbose')).toEqual([]);
  expect(JSON.stringify(got)).not.toContain('hunter2');
});

test('its fact cache is that of Ansible, both ways', async () => {
  const project = await privateFolder();
  const adHoc = (module: string, args: string, env = {}) =>
    project.call([...RUN, '--hosts', 'a', '-m', module, '-a', args], { env });
  await adHoc('set_fact', 'colour=blue cacheable=true');
  await adHoc('set_fact', 'shade=light-{{colour}} cacheable=true', { PATH: project.behind });
  expect((await adHoc('debug', 'var=shade')).output).toContain('"shade": "light-blue"');
});

test('it answers the prompts for passwords, and no event holds a secret', async () => {
  const knownHosts = `ansible_ssh_common_args='-o UserKnownHostsFile=${lab.knownHostsFile}'`;
  const host = `h1 ansible_host=${lab.host('h1').address} ansible_user=typist ${knownHosts}`;
  const tasks = [
    { command: 'id -un', become: true },
    { debug: { msg: 'is {{ vaulted }}' } },
    { debug: { msg: '{{ vaulted | reverse }}' } },
  ];
  const project = await privateFolder({
    'inventory/hosts': host,
    'env/cmdline': '--ask-pass --ask-become-pass --vault-id prod@prompt',
    // AWX's own patterns.
    'env/passwords': JSON.stringify({
      'SSH password:\\s*?$': 'login-secret',
      'BECOME password.*:\\s*?$': 'login-secret',
      'Vault password \\(prod\\):\\s*?$': 'vault-secret',
    }),
    'project/asks.yml': JSON.stringify([{ hosts: 'all', gather_facts: false, vars_files: ['vault.yml'], tasks }]),
    'project/vault.yml': 'vaulted: unspeakable-1',
    password: 'vault-secret',
  });
  await project.call('ansible-vault encrypt --vault-id prod@password project/vault.yml');
  await project.call([...RUN, '-p', 'asks.yml'], { env: { ANSIBLE_DISPLAY_ARGS_TO_STDOUT: '1' } });
  const got = artifacts(project);
  expect(got.status, got.stdout).toBe('successful');
  const results = got.events.filter(({ event }) => event === 'runner_on_ok').map(({ event_data }) => event_data.res);
  expect(results).toMatchObject([{ stdout: 'root' }, { msg: 'is ********' }, { msg: '********' }]);
  expect(JSON.stringify(got)).not.toMatch(/login-secret|vault-secret|unspeakable|elbakaepsnu/);
});

test('a secret reaches the next job exactly or not at all, and the end of an async job is told', async () => {
  const tasks = [
    { set_stats: { data: { plain: [1], url: 'http://u:{{ vaulted }}@h' } } },
    { set_stats: { data: { hidden: { word: 'hunter2' } } }, no_log: true },
    { command: '{{ item }}', loop: ['true', 'false'], async: 100, poll: 1, ignore_errors: true },
  ];
  const project = await privateFolder({
    'env/cmdline': '--vault-id ../password',
    'project/stats.yml': JSON.stringify([{ hosts: 'a', gather_facts: false, vars_files: ['vault.yml'], tasks }]),
    'project/vault.yml': 'vaulted: unspeakable-1',
    password: 'vault-secret',
  });
  await project.call('ansible-vault encrypt --vault-id password project/vault.yml');
  const job = async (id: string, env = {}) => {
    await project.call(['ansible-runner', 'run', '.', '-i', id, '-p', 'stats.yml'], { env });
    return artifacts(project, `artifacts/${id}`);
  };
  const [usual, trusting] = await Promise.all([job('usual'), job('trusting', { DEPLOYCTL_SECRET_ARTIFACTS: '1' })]);
  expect(usual.events.at(-1).event_data.artifact_data).toEqual({ plain: [1] });
  expect(usual.stdout).toMatch(/left out of the job's\s+artifacts:\s+url,\s+hidden/);
  expect(JSON.stringify([usual, trusting.events.slice(0, -1), trusting.stdout])).not.toMatch(/unspeakable|hunter2/);
  expect(trusting.events.at(-1).event_data.artifact_data).toEqual({
    plain: [1],
    url: 'http://u:unspeakable-1@h',
    hidden: { word: 'hunter2' },
  });
  const kinds = usual.events.map(({ event }) => event).filter((kind) => kind.includes('async'));
  expect(kinds).toEqual(['runner_on_async_ok', 'runner_on_async_failed']);
});

test('with the setting lock, a job is kept off the hosts of another, but not off its delegates', async () => {
  const holding = [
    { command: 'true', delegate_to: 'h1' },
    { wait_for: { path: '{{ playbook_dir }}/go' }, delegate_to: 'localhost' },
  ];
  const project = await privateFolder({
    'hold.yml': JSON.stringify([{ hosts: 'all', gather_facts: false, tasks: holding }]),
    'ansible.cfg': `[defaults]\ninventory = inventory/hosts,${lab.inventoryFile}\n[deployctl]\nlock = true`,
  });
  const jobs = ['h1', 'a'].map((host) => project.begin(['ansible-playbook', 'hold.yml', '-l', host]));
  await vi.waitUntil(() => jobs.every((job) => /TASK \[wait_for|RECAP|ERROR/.test(job.output())), LONG);
  const third = await project.call('ansible h1 -m ping');
  project.write({ go: '' });
  expect([third.exitCode, third.stderr]).toEqual([1, expect.stringContaining('locked')]);
  for (const { result } of jobs) expect(await result).toMatchObject({ exitCode: 0 });
});

test('a job that is cancelled has told of its running task, and starts no other', async () => {
  const tasks = [{ name: 'Long', shell: 'touch ../begun; sleep 20' }, { shell: 'touch ../went-on' }];
  const project = await privateFolder({
    'project/long.yml': JSON.stringify([{ hosts: 'a', gather_facts: false, tasks }]),
  });
  const job = project.begin([...RUN, '-p', 'long.yml']);
  await vi.waitUntil(() => existsSync(project.path('begun')) && job.output().includes('TASK [Long]'), LONG);
  job.child.kill('SIGTERM');
  await job.result;
  const { status, rc, events } = artifacts(project);
  expect([status, rc]).toEqual(['canceled', 254]);
  expect(events.map(({ event }) => event)).toContain('playbook_on_task_start');
  expect(JSON.parse((await project.deployctl(['runs', '--json'])).stdout).runs).toMatchObject([{ state: 'killed' }]);
  expect(existsSync(project.path('went-on'))).toBe(false);
});

test('the slices of a job run side by side through transmit, worker and process', async () => {
  const tasks = [
    { shell: 'touch "$HOME/{{ inventory_hostname }}"', delegate_to: 'localhost' },
    // Each slice waits for the other, while both work on the controller.
    { command: 'sh -c "ls ~/a ~/b"', register: 'both', until: 'both.rc == 0', retries: 100, delay: 1 },
  ];
  const slice = (host: string) => ({
    [`${host}/inventory/hosts`]: `${host} ansible_connection=local`,
    [`${host}/project/play.yml`]: JSON.stringify([{ hosts: 'all', gather_facts: false, tasks }]),
    [`${host}/project/ansible.cfg`]: '[deployctl]\nlock = true',
  });
  const project = await privateFolder({ ...slice('a'), ...slice('b') });
  const pipeline =
    'ansible-runner transmit "$0" -p play.yml | ansible-runner worker | ansible-runner process "$0" -i job';
  await Promise.all(['a', 'b'].map((host) => project.call(['sh', '-c', pipeline, project.path(host)])));
  for (const host of ['a', 'b']) {
    const { status, events, stdout } = artifacts(project, `${host}/artifacts/job`);
    expect(status, stdout).toBe('successful');
    expect(events.at(-1).event_data.ok).toEqual({ [host]: 2 });
  }
  expect(await journalled(project)).toEqual(['play.yml', 'play.yml']);
});
