import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkArguments } from '../../src/cli/arguments.ts';
import { addPlaybookOptions } from '../../src/cli/commands/run.ts';
import { addPlayOptions } from '../../src/cli/run-options.ts';
import { Project } from '../project.ts';
import { Shimmed } from '../shimmed.ts';
import { buildArchive, buildCollection } from './galaxy-server.ts';

const HOSTS = '[web]\na ansible_connection=local\nb ansible_connection=local\n';
const play = (...tasks: object[]) => JSON.stringify([{ hosts: 'all', gather_facts: false, tasks }]);

/** Behind the shims there is a shell, and whichever of Ansible's programs `files` has in bin/. */
async function shimmed(files: Record<string, string | Uint8Array> = {}) {
  const behind = new Project(files);
  mkdirSync(behind.path('bin'), { recursive: true });
  for (const program of readdirSync(behind.path('bin'))) chmodSync(behind.path(`bin/${program}`), 0o755);
  for (const program of readdirSync('/usr/bin').filter((name) => !name.startsWith('ansible')))
    if (!existsSync(behind.path(`bin/${program}`))) symlinkSync(`/usr/bin/${program}`, behind.path(`bin/${program}`));
  return Shimmed.create({ hosts: HOSTS, ...files }, behind.path('bin'));
}

const bare = await shimmed({
  'play.yml': play({ name: 'Tell', debug: { msg: '{{ word }} {{ ansible_forks }} {{ ansible_version.minor }}' } }),
  'web.tar.gz': buildArchive([{ path: 'web/meta/main.yml', text: 'dependencies: []' }]),
  'requirements.yml': '{roles: [{src: web.tar.gz, name: web}], collections: [acme-base-1.2.0.tar.gz]}',
  'ansible.cfg': '[defaults]\ntimeout = 7\n',
  'acme-base-1.2.0.tar.gz': buildCollection('acme.base', '1.2.0'),
});

test('shims replace only shims, and all or none', async () => {
  const project = new Project({ 'bin/ansible-vault': '#!/usr/bin/python3\n' });
  symlinkSync('nowhere', project.path('bin/ansible'));
  const refused = await project.deployctl(['shims', 'bin']);
  expect([refused.exitCode, refused.stderr]).toEqual([
    1,
    expect.stringMatching(/bin\/ansible, .*bin\/ansible-vault\n/),
  ]);
  expect(readdirSync(project.path('bin'))).toEqual(['ansible', 'ansible-vault']);
  expect(project.read('bin/ansible-vault')).toBe('#!/usr/bin/python3\n');
  expect((await bare.deployctl(['shims', bare.shims])).exitCode).toBe(0);
  expect(readdirSync(bare.shims)).toHaveLength(6);
});

test("ansible-playbook takes Packer's and Vagrant's flags, and has Ansible's forks", async () => {
  const flags = ['--inventory-file=hosts', '--lim=a', '-e=word="it\'s so"', '--timeout=30', '--scp-extra-args', '-O'];
  const { exitCode, stdout, stderr } = await bare.call(['ansible-playbook', 'play.yml', ...flags]);
  expect([exitCode, stderr]).toEqual([0, '[WARNING]: --scp-extra-args has no effect: deployctl runs no scp.\n']);
  expect(stdout).toMatch(/^TASK \[Tell\] \*+\nok: \[a\] => \{\n {4}"msg": "it's so 5 20"\n\}\n\nPLAY RECAP/m);
});

test('a syntax check tells its error as ansible-lint reads it', async () => {
  bare.write({ 'wrong.yml': '- hosts: all\n  tasks:\n    - no.such.module:\n' });
  const { exitCode, stderr } = await bare.call('ansible-playbook --syntax-check -vv wrong.yml');
  expect(exitCode).toBe(4);
  expect(stderr).toMatch(/^\[ERROR\]: couldn't resolve module\/action 'no.such.module'.*\nOrigin: \S+wrong.yml:3:7$/m);
});

test('ansible prints each host by itself, with the exit codes of ansible', async () => {
  const ansible = async (...args: string[]) => {
    const { exitCode, stdout } = await bare.call(['ansible', '-i', 'hosts', '-f', '1', ...args]);
    return [exitCode, stdout];
  };
  expect(await ansible('web', '-m', 'shell', '-a', 'echo o; echo e >&2; exit 3')).toEqual([
    2,
    ['a', 'b'].map((host) => `${host} | FAILED | rc=3 >>\noenon-zero return code\n`).join(''),
  ]);
  expect(await ansible('a', '-om', 'ping', '-t', 'tree')).toEqual([
    0,
    'a | SUCCESS => {"changed": false,"ping": "pong"}\n',
  ]);
  expect(JSON.parse(bare.read('tree/a'))).toEqual({ changed: false, ping: 'pong' });
  expect(await ansible('a', '-m', 'nosuch')).toEqual([2, expect.stringMatching(/^a \| FAILED! => .*nosuch/s)]);
  expect(await ansible('a', '-l', 'b', '-m', 'ping')).toEqual([1, '']);
});

test('ansible-inventory gives a program the values that ansible-vault has encrypted', async () => {
  const env = { ANSIBLE_VAULT_PASSWORD_FILE: 'password' };
  const project = await Shimmed.create({ hosts: HOSTS, 'host_vars/a.yml': 'token: unspeakable-1', password: 'pw' });
  await project.call('ansible-vault encrypt -v host_vars/a.yml', { env });
  expect(project.read('host_vars/a.yml')).toMatch(/^\$ANSIBLE_VAULT;1.1;AES256\n/);
  expect((await project.call('ansible-vault view hosts', { env })).exitCode).toBe(1);
  const { stdout } = await project.call('ansible-inventory -i hosts --list --export', { env });
  expect(JSON.parse(stdout)._meta.hostvars.a.token).toBe('unspeakable-1');
  expect((await project.call('ansible-inventory -i hosts --host nobody', { env })).exitCode).toBe(5);
});

test('without Ansible, ansible-galaxy and ansible-config do what they can, and name the rest', async () => {
  expect(await bare.call('ansible-galaxy install -vvv -r requirements.yml')).toMatchObject({
    stdout: expect.stringMatching(
      /^- web was installed successfully\n.*\nacme.base:1.2.0 was installed successfully\n$/,
    ),
    stderr: '',
  });
  expect((await bare.call('ansible-galaxy collection install -r requirements.yml')).stdout).toMatch(/^Nothing to do/);
  expect((await bare.call('ansible-galaxy collection list acme.base')).stdout).toMatch(
    /^\n# .*ansible_collections\nCollection Version\n-{10} -{7}\nacme.base {2}1.2.0 {2}\n$/,
  );
  expect((await bare.call('ansible-config dump --only-changed')).stdout).toBe(
    `CONFIG_FILE() = ${bare.path('ansible.cfg')}\nDEFAULT_TIMEOUT(${bare.path('ansible.cfg')}) = 7\n`,
  );
  expect((await bare.call('ansible-galaxy collection install ./nowhere')).exitCode).toBe(1);
  const refused = await bare.call('ansible-galaxy collection build');
  expect([refused.exitCode, refused.stderr]).toEqual([2, expect.stringMatching(/'build'.*no ansible-galaxy of/s)]);
});

test('the Ansible behind the shims gives its version and gets the rest, but never a play', async () => {
  const project = await shimmed({
    'bin/ansible-playbook': '#!/usr/bin/python3\nprint("played by Ansible")\n',
    'bin/python3': '#!/bin/sh\n',
    'bin/ansible-galaxy': '#!/bin/sh\nprintf "<%s>" "$@"; exit 7\n',
    // As a version manager's does, when it falls back to PATH.
    'bin/ansible-config': '#!/bin/sh\nexec ansible-config "$@"\n',
    'lib/python3/dist-packages/ansible/release.py': "__version__ = '2.17.6'\n",
    'play.yml': play({ debug: { var: 'ansible_version.full' } }),
  });
  expect((await project.call('ansible --version')).stdout).toMatch(/^ansible \[core 2\.17\.6\]\n.*deployctl version/s);
  expect((await project.call('ansible-playbook -i hosts play.yml')).stdout).toContain('"2.17.6"');
  expect(await project.call('ansible-playbook --novel play.yml')).toMatchObject({ exitCode: 2, stdout: '' });
  expect(await project.call(['ansible-galaxy', 'role', 'init', 'a b'])).toMatchObject({
    exitCode: 7,
    stdout: '<role><init><a b>',
  });
  const env = { ANSIBLE_GALAXY_GPG_KEYRING: 'ring' };
  expect((await project.call('ansible-galaxy collection install a.b', { env })).stdout).toBe(
    '<collection><install><a.b>',
  );
  const looped = await project.call('ansible-config dump');
  expect([looped.exitCode, looped.stderr]).toEqual([1, expect.stringContaining('leads back to a shim')]);
});

test('whatever a value looks like, it is not taken for a flag', () => {
  const value = fc.oneof(fc.string(), fc.constantFrom('--lim', '-i=x', '--', '-e', '--inv=x', '-', '-l a'));
  fc.assert(
    fc.property(value, fc.constantFrom('-e', '-be', '--extra', '--extra-vars'), (text, flag) => {
      const command = addPlayOptions(new Command()).exitOverride();
      const apart = /^-\S+$/.test(text) ? [`--extra=${text}`] : [flag, text];
      command.parse(checkArguments([...apart, `--start-at=${text}`, `-u=${text}`], command), { from: 'user' });
      expect(command.opts()).toMatchObject({ extraVars: [text], startAtTask: text, user: text });
    }),
    { seed: 14 },
  );
});

test('a flag is never taken for the value that an empty shell variable has left out', async () => {
  const check =
    (line: string, name = 'ansible-playbook') =>
    () =>
      checkArguments(
        line.split(' '),
        addPlayOptions(addPlaybookOptions(new Command(name)))
          .exitOverride()
          .configureOutput({ outputError: () => {} }),
      );
  for (const line of ['-t --check', '-bu -CD', '--skip -lweb', '-M --lim=a', '--ssh-extra-args -C', '-u --list-hosts'])
    expect(check(line), line).toThrow(/needs a value/);
  for (const line of ['--ssh-extra-args -v', '--ssh-extra-args=-C', '-u -', '--start-at-task --odd', '-- -t -C'])
    expect(check(line), line).not.toThrow();
  expect(check('--ssh-extra-args -C', 'run')).not.toThrow();
  bare.write({ 'make.yml': play({ copy: { dest: './made', content: '' } }) });
  const flags = ['make.yml', '-i', 'hosts', '--skip-tags', '--check'];
  for (const ended of [await bare.call(['ansible-playbook', ...flags]), await bare.deployctl(['run', ...flags])])
    expect([ended.exitCode, ended.stderr]).toEqual([2, expect.stringContaining('--skip-tags needs a value')]);
  expect(existsSync(bare.path('made'))).toBe(false);
});

test('ansible says so where a script gets a mask in place of a value', async () => {
  bare.write({ password: 'pw', 'vault.yml': 'token: unspeakable-1' });
  await bare.call('ansible-vault encrypt --vault-id password vault.yml');
  const show = (name: string) =>
    bare.call(`ansible -i hosts web -m debug -a var=${name} -e @vault.yml --vault-id password`);
  expect((await show('token')).stderr).toMatch(/^\[WARNING\]: Secrets in the results are shown as \*{8}.*\n$/);
  expect((await show('groups')).stderr).toBe('');
});

test('a shim says what to do when deployctl has moved', async () => {
  const text = readFileSync(join(bare.shims, 'ansible'), 'utf8');
  bare.write({ 'old/ansible': text.replaceAll('cli.mjs', 'gone.mjs') });
  expect(await bare.call('sh old/ansible --version')).toMatchObject({
    exitCode: 127,
    stderr: expect.stringMatching(/^ansible: Node or deployctl has moved.*deployctl shims old\n$/),
  });
});

test('a journal that is being written is not removed to make room', async () => {
  const project = await Shimmed.create({ hosts: HOSTS, 'play.yml': play({ wait_for: { path: 'go', sleep: 1 } }) });
  const long = project.begin(['ansible-playbook', '-i', 'hosts', '-l', 'a', 'play.yml']);
  await expect.poll(long.output, { timeout: 120_000 }).toContain('TASK [');
  const runs = join(project.home, '.local/state/deployctl/runs');
  const [journal] = readdirSync(runs);
  project.write(
    Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`../home/.local/state/deployctl/runs/9${at}.jsonl`, ''])),
  );
  await project.call('ansible -i hosts a -m ping');
  project.write({ go: '' });
  await long.result;
  expect(readdirSync(runs)).toContain(journal);
  expect(readdirSync(runs)).toHaveLength(51);
});
