import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Content, playbook } from './content.ts';

const at = (name: string) => `{{ playbook_dir }}/${name}`;
const merge = (name: string, ...parts: string[]) => ({ 'acme.tools.merge': { parts, dest: at(name) } });
const shout = { shout: { src: at('shout.j2'), dest: at('shouted') } };
const withRole = { import_role: { name: 'web' }, when: false };
const command = (line: string) => ({
  name: 'Low level',
  snippet: { code: `self._low_level_execute_command('${line}', chdir=task_vars['playbook_dir']); return {}` },
});
const action = (body: string) => `
from ansible.plugins.action import ActionBase
class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        ${body}
        return {}
`;

test('action plugins get what Ansible gives them, with any ansible-core', async () => {
  const { exitCode, recap, output } = await new Content('actions').play('run site.yml -i a,b,');
  expect(exitCode, output).toBe(0);
  expect(recap.a).toMatchObject({ ok: 25, changed: 7, skipped: 1, ignored: 4 });
  expect(output).toMatch(/KeyError: 'key' \(\S+snippet\.py:\d+\)/);
});

test('a saved plan shows and admits their changes, which a rollback undoes', async () => {
  const project = new Content('actions', {
    'site.yml': playbook(withRole, merge('merged', 'new'), shout),
    'shout.j2': 'one\n',
    merged: 'old\n',
  });
  const planned = await project.play('plan site.yml -i a, --save saved.plan');
  expect(planned.stdout).toMatch(/-old\n\s*\+new/);
  expect([project.read('merged'), existsSync(project.path('shouted'))]).toEqual(['old\n', false]);

  project.write({ 'shout.j2': 'two\n' });
  const refused = await project.play('run --plan saved.plan -i a,');
  expect(refused.output).toMatch(/Refused to write \S+shouted/);
  expect([project.read('merged'), existsSync(project.path('shouted'))]).toEqual(['new\n', false]);

  project.write({ 'shout.j2': 'one\n' });
  const resumed = await project.play('run --resume');
  expect(resumed.exitCode, resumed.output).toBe(0);
  expect(project.read('shouted')).toBe('ONE\n');

  const undone = await project.play('rollback --yes');
  expect(undone.exitCode, undone.output).toBe(0);
  expect([project.read('merged'), existsSync(project.path('shouted'))]).toEqual(['old\n', false]);
});

test('their commands and their acts on the controller are not tried in a plan, and stop a rollback', async () => {
  const acting = { name: 'Acting', snippet: { code: "open('acted', 'w').close(); return {'changed': True}" } };
  const project = new Content('actions', {
    'site.yml': playbook(merge('merged', 'x'), command('touch ran'), acting, { boasting: null }, { hiding: null }),
    'action_plugins/boasting.py': action("self._supports_check_mode = True; open('boasted', 'w').close()"),
    'action_plugins/hiding.py': action(
      "self._execute_module('changing', {})  # check_mode\n        open('hid', 'w').close()",
    ),
    'library/changing': `#!/bin/sh\n# WANT_JSON\necho '{"changed": true}'`,
  });
  const made = () => ['merged', 'ran', 'acted', 'boasted', 'hid'].filter((name) => existsSync(project.path(name)));
  const planned = await project.play('plan site.yml -i a, --save saved.plan');
  expect(planned.stdout).toMatch(/Low level.*action plugin.*Acting.*action plugin/s);
  expect(made()).toEqual([]);
  await project.play('run site.yml -i a, --check');
  expect(made()).toEqual(['boasted']);

  const played = await project.play('run --plan saved.plan -i a,');
  expect(made(), played.output).toEqual(['merged', 'ran', 'acted', 'boasted', 'hid']);

  const undone = await project.play('rollback --yes');
  expect(undone.output).toMatch(/cannot undo: hiding.*cannot undo: Acting.*STOPPED: 'Low level/s);
  expect(undone.exitCode).not.toBe(0);
  expect(made()).toContain('merged');
});

test('what they make of a secret reaches neither the output nor the journal, with any ansible-core', async () => {
  const code = `
import base64
secret = self._templar.template(task_vars['token'])
coded = base64.b64encode(secret.encode()).decode()
print('printing', coded); self._display.warning('warning ' + coded)
self._execute_module('copy', {'content': 'key = ' + coded, 'dest': task_vars['playbook_dir'] + '/coded'})
self._low_level_execute_command('echo ' + coded)
raise AnsibleError('failing ' + coded)`;
  const project = new Content('actions', {
    'site.yml': playbook(
      withRole,
      shout,
      { snippet: { code: "print('unspeakable'); return {'said': 'unspeakable'}" }, no_log: true },
      { snippet: { code: "self._task.no_log = True; raise AnsibleError('un' + 'speakable')" }, ignore_errors: true },
      { snippet: { code } },
    ),
    'shout.j2': 'password = {{ token }}\n',
    'sealed.yml': readFileSync(join(import.meta.dirname, 'sources/sealed.yml'), 'utf8'),
    password: 'test-password',
  });
  const { output } = await project.play('run site.yml -i a, -e @sealed.yml --vault-password-file password --diff -vv');
  expect(project.read('shouted')).toBe('PASSWORD = TANGERINE-ZEBRA-4471\n');
  const coded = project.read('coded').replace('key = ', '');
  const state = join(project.home, '.local/state/deployctl');
  const journal = readdirSync(state, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.jsonl'))
    .map((file) => readFileSync(join(state, file), 'utf8'));
  expect(journal).not.toEqual([]);
  expect(output).toMatch(/fatal: .*\*{8}/);
  for (const text of [output, ...journal]) expect(text).not.toMatch(new RegExp(`zebra|unspeakable|${coded}`, 'i'));
});

test('a plugin that cannot run is refused before any change, where the way to it is known', async () => {
  const include = (file: string, rest = {}) => ({ include_tasks: file, vars: { flavour: 'known' }, ...rest });
  const project = new Content('actions', {
    'site.yml': playbook(merge('merged', 'x'), include('{{ flavour }}.yml'), include('off.yml', { when: 'who == 1' })),
    'known.yml': '[{needy: }, {debug: {msg: "{{ 1 | unborn }}"}}]',
    'off.yml': '[{garbled: }]',
    'action_plugins/needy.py': 'import no_such_library',
    'action_plugins/garbled.py': 'def (',
    'filter_plugins/unborn.py': "import no_such_thing\nfilters = {'unborn': 1}",
  });
  const refused = await project.play('run site.yml -i a,');
  expect([refused.exitCode, refused.stdout]).toEqual([4, '']);
  expect(refused.stderr).toMatch(/action plugin needy cannot run: .*no_such_library.*\n.*known\.yml:1/);
  expect(refused.stderr).toMatch(/filter 'unborn' cannot run: .*no_such_thing/);
  expect(refused.stderr).not.toContain('garbled');

  rmSync(project.path('filter_plugins'), { recursive: true });
  project.write({ 'known.yml': '[]' });
  symlinkSync('unreadable', project.path('unreadable'));
  const played = await project.play('run site.yml -i a,');
  expect(played.stderr).toMatch(/will fail if the run comes to this: The action plugin garbled cannot run/);
  expect(played.exitCode).toBe(0);
});

test('a use that needs an action which cannot run is refused at once, unless it has a condition', async () => {
  const restore = { 'community.general.iptables_state': { state: 'restored', path: '/absent' } };
  const project = new Content('actions', {
    'site.yml': playbook({ debug: null }, restore),
    'passed-over.yml': playbook({ ...restore, when: false }),
  });
  expect((await project.play('run passed-over.yml -i a,')).recap.a).toMatchObject({ skipped: 1, failed: 0 });
  const { exitCode, stdout, stderr } = await project.play('run site.yml -i a,');
  expect([exitCode, stdout]).toEqual([4, '']);
  expect(stderr).toContain("With 'state: restored'");
});

test('their module loader sees the library of the playbook and of a role', async () => {
  const code = "return {'found': [n for n in args['names'] if self._shared_loader_obj.module_loader.has_plugin(n)]}";
  const project = new Content('actions', {
    'site.yml': playbook(
      withRole,
      { snippet: { code, names: ['beside', 'in_role', 'nowhere'] }, register: 'asked' },
      { assert: { that: "asked.found == ['beside', 'in_role']" } },
    ),
    'library/beside.py': '',
    'roles/web/library/in_role.py': '',
  });
  const { exitCode, output } = await project.play('run site.yml -i a,');
  expect(exitCode, output).toBe(0);
});

test('a filter that cannot load only warns behind a condition that the run decides', async () => {
  const project = new Content('actions', {
    'site.yml': playbook(
      { command: 'false', register: 'probe', ignore_errors: true },
      { debug: { msg: '{{ 1 | exotic }}' }, when: 'probe is success' },
    ),
    'filter_plugins/exotic.py': "import no_such_library\nNAMES = ['exotic']",
  });
  const { exitCode, output } = await project.play('run site.yml -i a,');
  expect([exitCode, output]).toEqual([0, expect.stringMatching(/if the run comes to this.*exotic/)]);
});
