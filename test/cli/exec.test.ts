import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Project } from '../project.ts';
import { LOCAL_HOSTS } from './local-hosts.ts';

function open(files = {}) {
  const project = new Project({ hosts: LOCAL_HOSTS, ...files });
  return { project, exec: (...args) => project.deployctl(['exec', '-i', 'hosts', ...args]) };
}

test('hosts with the same output are shown together, the odd one last', async () => {
  const { stdout, exitCode } = await open().exec('all', '-a', 'echo {{ tier }} a=b');
  expect(stdout).toBe('web1, web2 | CHANGED | rc=0 >>\nfront a=b\ndb1 | CHANGED | rc=0 >>\nback a=b\n');
  expect(exitCode).toBe(0);
});

test('-o gives a line for each host, and a failure exits with 2', async () => {
  const { stdout, exitCode } = await open().exec('db', '-o', '-m', 'shell', '-a', '{ echo a; echo b; exit 3; }');
  expect(stdout).toBe('db1 | FAILED | rc=3 | (stdout) a\\nb (stderr) non-zero return code\n');
  expect(exitCode).toBe(2);
});

test('the settings name the module and its arguments, and their tags skip nothing', async () => {
  const { exec } = open({ 'ansible.cfg': '[defaults]\nmodule_name=ping\nmodule_args=data=hello\n[tags]\nrun=other\n' });
  expect((await exec('web')).stdout).toMatch(/^web1, web2 \| SUCCESS => \{\n.*"ping": "hello"/s);
});

test('--playbook-dir gives variables and roles', async () => {
  const { exec } = open({
    'site/group_vars/db.yml': 'word: deep',
    'site/roles/say/tasks/main.yml': '- command: echo {{ word }}',
  });
  const { stdout } = await exec('db', '--playbook-dir', 'site', '-m', 'include_role', '-a', 'name=say');
  expect(stdout).toBe('db1 | CHANGED | rc=0 >>\ndeep\n');
});

test('a change can be checked, made and rolled back, and its arguments are not in the header', async () => {
  const { project, exec } = open({ motd: 'old\n' });
  const copy = ['db', '-m', 'copy', '-a', JSON.stringify({ dest: project.path('motd'), content: '{{ tier }}\n' })];
  expect((await exec(...copy, '--check', '--diff')).stdout).toContain('-old\n+back\n');
  expect(project.read('motd')).toBe('old\n');
  const { run, results } = JSON.parse((await exec(...copy, '--json')).stdout);
  expect(results).toMatchObject([{ host: 'db1', status: 'changed' }]);
  const journal = readFileSync(join(project.home, '.local/state/deployctl/runs', `${run}.jsonl`), 'utf8');
  expect(journal.split('\n')[0]).not.toContain('motd');
  await exec('db', '-a', 'true');
  expect((await project.deployctl(['rollback', '--yes'])).exitCode).toBe(0);
  expect(project.read('motd')).toBe('old\n');
});

test('many uses of exec do not push out the journal of a run', async () => {
  const folder = '../home/.local/state/deployctl/runs';
  const old = Array.from({ length: 60 }, (_, index) => [`${folder}/20200102-0000${index}-exec.jsonl`, '']);
  const { project, exec } = open({ [`${folder}/20200101-000000.jsonl`]: '', ...Object.fromEntries(old) });
  await exec('db', '-m', 'ping');
  expect(existsSync(project.path(`${folder}/20200101-000000.jsonl`))).toBe(true);
  expect(readdirSync(project.path(folder))).toHaveLength(51);
});

test.each([
  [['web', '--list-hosts'], 0, '  hosts (2):\n    web1\n    web2\n'],
  [['nobody', '-m', 'ping'], 0, 'No hosts matched'],
  [['site.yml'], 5, 'deployctl run site.yml'],
  [['db', '-m', 'pign'], 4, "Did you mean 'ping'?"],
  [['db', '-a', 'true', '--tree', 'out'], 2, '--tree'],
  [['db', '-a', 'sleep 600', '--task-timeout', '1'], 2, 'Timed out after 1 second'],
  [['db', '-a', 'true', '-B', '60', '-P', '0'], 0, 'ansible_job_id'],
])('exec %j exits with %i', async (args, status, text) => {
  const { output, exitCode } = await open().exec(...args);
  expect(output).toContain(text);
  expect(exitCode).toBe(status);
});
