import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { encryptVault } from '../../src/formats/vault.ts';
import { pathWithTools } from '../lab/tools.ts';
import { Content, playbook } from './content.ts';

const PATIENT = { DEPLOYCTL_CALLBACK_TIMEOUT: '150' };
const callback = (type: string, body: string) => `
import os, time
from ansible.plugins.callback import CallbackBase
class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = '${type}'
    def v2_runner_on_ok(self, result):
        ${body}
`;

test('vars, cache and callback plugins serve a run, with any ansible-core', async () => {
  const project = new Content('sources');
  const first = await project.play('run site.yml -i a,', { ...PATIENT, ANSIBLE_STDOUT_CALLBACK: 'oneline' });
  expect(first.exitCode, first.output).toBe(0);
  expect(first.stdout).toContain('a | CHANGED | rc=0 | (stdout) ********');
  expect(first.stdout).not.toMatch(/TASK \[|unspeakable/);
  expect(first.stderr).toContain('diary failed in v2_runner_on_skipped: ValueError');
  const counts = { ok: 7, failures: 0, unreachable: 0, changed: 3, skipped: 1, rescued: 0, ignored: 1 };
  // As ansible-playbook has it, but for the mask.
  expect(
    project
      .read('diary.jsonl')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual([
    ['play', 'Sources'],
    ...[
      ['task', 'Variables'],
      ['ok', 'a', false, null],
      ['task', 'Count'],
      ['ok', 'a', false, null],
    ],
    ...[
      ['task', 'Secret'],
      ['ok', 'a', true, '********'],
      ['task', 'Hidden'],
      ['ok', 'a', true, null],
    ],
    ...[
      ['task', 'Figures'],
      ['item', 1],
      ['item', 2],
      ['ok', 'a', false, null],
      ['task', 'Skipped'],
    ],
    ...[
      ['task', 'Forgiven'],
      ['failed', 'oops', true],
      ['handler', 'Told'],
      ['ok', 'a', true, 'told'],
    ],
    ['stats', counts, { _run: { sum: 3, runs: 2 } }],
  ]);

  const timed = process.env.DEPLOYCTL_TEST_ANSIBLE ? {} : { ANSIBLE_CALLBACKS_ENABLED: 'profile_tasks' };
  const second = await project.play('run site.yml -i a, --output jsonl --ansible-version 2.18 -e classic=1', {
    ...PATIENT,
    ...timed,
  });
  const events = second.stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  // The count has come from the cache.
  expect(events.at(-1).stats).toEqual({ _run: { sum: 3, runs: '22' } });
  if (timed.ANSIBLE_CALLBACKS_ENABLED) expect(second.stderr).toMatch(/^Secret -+ [\d.]+s$/m);
});

test('a callback that hangs or crashes costs the run neither its end nor its output', async () => {
  const project = new Content('actions', {
    'site.yml': playbook({ debug: { msg: 'first' } }, { debug: { msg: 'second' } }),
    'callback_plugins/stuck.py': callback('notification', 'time.sleep(3600)'),
    'callback_plugins/fragile.py': callback('stdout', 'os._exit(1)'),
  });
  const env = { ANSIBLE_STDOUT_CALLBACK: 'fragile', DEPLOYCTL_CALLBACK_TIMEOUT: '1' };
  const { exitCode, stdout, stderr, recap } = await project.play('run site.yml -i a,', env);
  expect([exitCode, recap.a?.ok]).toEqual([0, 2]);
  expect(stdout).toMatch(/first.*second/s);
  expect(stderr).toMatch(/stuck was ended 1 s after the run/);
});

test.each([
  ['compat', 'cache', 'ANSIBLE_CACHE_PLUGIN'],
  ['compat', 'vars', 'ANSIBLE_VARS_ENABLED'],
  ['run', 'vars', 'ANSIBLE_VARS_ENABLED'],
])('%s refuses a %s plugin that is not there', async (command, kind, setting) => {
  const project = new Content('actions', { 'site.yml': playbook({ debug: null }) });
  const { exitCode, output } = await project.play(`${command} site.yml -i a,`, { ...PATIENT, [setting]: 'absent' });
  expect(output).toContain(`The ${kind} plugin absent cannot run`);
  expect([exitCode === 0, output.includes('TASK [')]).toEqual([false, false]);
});

test('without its cache plugin a run goes on, until it reads a host that only the cache could know', async () => {
  const project = new Content('actions', {
    'site.yml': playbook(
      { set_fact: { rack: 1, cacheable: true } },
      { debug: { msg: '{{ hostvars.b.rack | d(0) }}' } },
    ),
  });
  const env = { ...PATIENT, ANSIBLE_CACHE_PLUGIN: 'absent' };
  const whole = await project.play('run site.yml -i a,b,', env);
  expect(whole.exitCode, whole.output).toBe(0);
  expect(whole.output.match(/The cache plugin absent cannot run/g)).toHaveLength(1);
  const limited = await project.play('run site.yml -i a,b, -l a', env);
  expect([limited.exitCode, limited.output]).toEqual([2, expect.stringContaining('cached facts of b are needed')]);
});

test('vars plugins are refused where the variable files would have to change their place', async () => {
  const refused = await new Content('sources').play('run site.yml -i a,', { ANSIBLE_RUN_VARS_PLUGINS: 'start' });
  expect(refused.output).toContain('run_vars_plugins = start is not supported');
  expect(refused.exitCode).not.toBe(0);
});

test('settings and folders whose plugins would not change the result need no Ansible', async () => {
  const foreign = { include_tasks: 'foreign.yml', when: "ansible_system == 'Other'" };
  const project = new Content('actions', {
    'site.yml': playbook({ setup: { gather_subset: 'min' } }, foreign, { debug: { var: 'ansible_python_version' } }),
    'foreign.yml': '[{snippet: {code: pass}}]',
    'host_vars/a.yml': 'ansible_python_interpreter: "{{ ansible_env.HOME }}/venv/bin/python"',
    'host_vars/b.yml': 'ansible_python_interpreter: /not/yet/python',
    'callback_plugins/unused.py': callback('notification', 'pass'),
    'vars_plugins/shared.py': 'import absent',
    'vars_plugins/dormant.py': 'class VarsModule:\n    REQUIRES_ENABLED = True',
  });
  const PATH = pathWithTools()
    .split(delimiter)
    .filter((folder) => !existsSync(join(folder, 'ansible-playbook')))
    .join(delimiter);
  const env = { PATH, ANSIBLE_STDOUT_CALLBACK: 'absent', ANSIBLE_CALLBACKS_ENABLED: 'timer' };
  const { exitCode, stdout, stderr } = await project.play('run site.yml -i a,b,', env);
  expect(exitCode, stderr + stdout).toBe(0);
  expect(stderr).toContain('The callback plugin absent cannot run');
  expect(stdout.match(/"ansible_python_version": "3/g)).toHaveLength(2);
});

test('an encrypted TOML inventory is read, and its values are secrets', async () => {
  const toml = `[site]\nchildren = ["web"]\nvars = {token = "hush-hush", ratio = 1e20}\n[web.hosts]\n"w[1:2]" = {next = "{{ 1 + 1 }}"}\n`;
  const sealed = (text: string) => encryptVault(Buffer.from(text), { id: 'default', password: Buffer.from('key') });
  const that = ["groups.site == ['w1', 'w2']", 'next == 2', 'ratio is float', 'token | length == 9'];
  const project = new Content('actions', {
    'site.yml': playbook({ assert: { that } }, { debug: { var: 'token' } }),
    'hosts.toml': await sealed(toml),
    'broken.toml': await sealed('[web]\nvars = hush-hush'),
    key: 'key',
  });
  const { exitCode, output } = await project.play('run site.yml -i hosts.toml --vault-password-file key');
  expect([exitCode, output.includes('ok: [w2]'), output.includes('hush')], output).toEqual([0, true, false]);
  const broken = await project.play('run site.yml -i broken.toml --vault-password-file key');
  expect([broken.exitCode, broken.output]).toEqual([1, expect.stringMatching(/broken\.toml as TOML.*line 2/)]);
});
