import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { encryptVault } from '../../src/formats/vault.ts';
import { runCli } from '../project.ts';

const RUN = ['run', 'site.yml', '-i', 'a,b,', '-c', 'local'];
const play = (tasks: string, keywords = '') => ({
  'site.yml': `- hosts: all\n  gather_facts: false\n${keywords}  tasks:\n${tasks}`,
});

test('everything that cannot run is named at once, before anything runs', async () => {
  const tasks = [
    '    - shell: touch early',
    '    - tempalte: {src: a, dest: b}',
    '    - {ping: {}, regster: r}',
    '    - {ping: {}, debugger: always}',
    '    - {ping: {}, connection: winrm}',
    '    - meta: flush_handler',
    '    - import_tasks: gone.yml',
  ];
  const { exitCode, stderr, project } = await runCli(play(tasks.join('\n'), '  strategy: debug\n'), RUN);
  expect(exitCode).toBe(4);
  for (const part of [
    "'template'?",
    "'register'?",
    "'debugger'",
    "'winrm'",
    "'flush_handlers'?",
    "'gone.yml'",
    "'debug'",
  ]) {
    expect(stderr).toContain(part);
  }
  expect(stderr).toMatch(/site\.yml:6:7\n(.*\n){2}.*6 \| {5}- tempalte/);
  expect(existsSync(project.path('early'))).toBe(false);
});

test.each([
  ['an undefined variable', "    - debug:\n        msg: '{{ inventory_hostnam }}'\n", ':5:', "'inventory_hostname'?"],
  ['an unknown parameter', '    - file:\n        path: x\n        mdoe: 1\n', ':6:', "'mode'?"],
  ['a wrong choice', '    - file:\n        path: x\n        state: directroy\n', ':6:', "'directory'?"],
  ['a template that does not parse', "    - debug:\n        msg: '{{ 1 + }}'\n", ':5:', '1 + }}'],
  ['a loop over a mapping', '    - ping:\n      loop: {a: 1}\n', ':5:', 'dict2items'],
  ['a condition that is text', '    - ping:\n      when: inventory_hostname\n', ':5:', '--ansible-version 2.18'],
  ['a file that includes itself', '    - include_tasks: self.yml\n', 'self.yml:1:', 'more than 100 deep'],
])('%s fails its task with the place, the host and a way out', async (_, tasks, place, advice) => {
  const { exitCode, stdout, output } = await runCli({ ...play(tasks), 'self.yml': '- include_tasks: self.yml\n' }, RUN);
  expect(exitCode).toBe(2);
  expect(stdout).toMatch(/\[ERROR\]: [ab]: /);
  for (const part of [place, advice, 'fatal: [a]', 'fatal: [b]']) expect(stdout).toContain(part);
  expect(output).not.toMatch(/\.js:\d|defect/);
});

test.each([
  [4, 'A playbook must be a list', { 'site.yml': 'hosts: all\n' }, []],
  [4, 'site.yml:2:', { 'site.yml': '- hosts: all\n  name: {{ x }} y\n' }, []],
  [4, "'tasks'?", { 'site.yml': '- hosts: all\n  task: []\n' }, []],
  [4, 'imports itself', { 'site.yml': '- import_playbook: site.yml\n' }, []],
  [1, 'could not be found', {}, []],
  [1, 'not key=value', play('    - ping:\n'), ['-e', 'a=two words']],
  [5, 'Put @ before', play('    - ping:\n'), ['-e', './vars.yml']],
  [5, 'was given a list', play('    - ping:\n'), ['-e', '[a]']],
  [1, 'No task matches', play('    - ping:\n'), ['--start-at-task', 'none']],
  [2, 'unknown option', play('    - ping:\n'), ['--no-such-flag']],
])('exit %i: %s', async (code, message, files, flags) => {
  const { exitCode, stderr } = await runCli(files, [...RUN, ...flags]);
  expect([exitCode, stderr]).toEqual([code, expect.stringContaining(message)]);
});

test.each([
  [4, "'ping' is rejected by", 'filter_version: 1.0\nmodule_rejectlist: [ping]'],
  [0, 'ok=1', "filter_version: '1.0'\nmodule_rejectlist: [shell]"],
  [0, 'ok=1', "filter_version: '1.0'\nmodule_rejectlist:"],
  [0, 'no module is rejected', undefined],
  [1, 'cannot be understood', "filter_version: '1.0'\nmodule_rejectlist: ping"],
  [1, 'rejects stat', 'filter_version: 1.0\nmodule_rejectlist: [stat]'],
  [1, 'cannot be understood', 'module_rejectlist: [ping]'],
])('plugin_filters_cfg, exit %i: %s', async (code, message, filters) => {
  const files = { ...play('    - ping:\n'), 'ansible.cfg': '[defaults]\nplugin_filters_cfg = filters.yml\n' };
  const { exitCode, output } = await runCli({ ...files, ...(filters && { 'filters.yml': filters }) }, RUN);
  expect([exitCode, output]).toEqual([code, expect.stringContaining(message)]);
});

test.each([
  [1, 'secret.yml'],
  [4, 'group_vars/all.yml'],
])('a wrong vault password ends the run with %i for %s', async (code, file) => {
  const sealed = await encryptVault(Buffer.from('word: x'), { id: 'default', password: Buffer.from('right') });
  const files = { ...play('    - ping:\n', '  vars_files: [secret.yml]\n'), 'secret.yml': '', key: 'wrong' };
  const { exitCode, stderr } = await runCli({ ...files, [file]: sealed }, [...RUN, '--vault-password-file', 'key']);
  expect([exitCode, stderr]).toEqual([code, expect.stringContaining('no vault password fits')]);
});

test.each([
  [0, '- {a: 1, b: 1}\n- {b: 2}\n'],
  [4, '- {a: 1, b: 2}\n- word\n'],
])('one of vars_files may list mappings, and nothing else: exit %i', async (code, list) => {
  const site = play("    - assert: {that: '[a, b] == [1, 2]'}\n", '  vars_files: [list.yml]\n');
  const { exitCode, output } = await runCli({ ...site, 'list.yml': list }, RUN);
  expect(exitCode, output).toBe(code);
});

test.each([
  [2, '[setup, rack_facts]', 'gather_facts'],
  [0, '[smart, ansible.legacy.setup]', 'gather_facts'],
  [0, '[rack_facts]', 'setup'],
])('exit %i with ansible_facts_modules %s for %s', async (code, modules, action) => {
  const site = play(`    - ${action}: {gather_subset: '!all,!min'}\n`, `  vars: {ansible_facts_modules: ${modules}}\n`);
  const { exitCode, output } = await runCli(site, RUN);
  expect([exitCode, output.includes("names 'rack_facts'")], output).toEqual([code, code === 2]);
});

test("a host's output cannot drive the terminal, and its facts cannot redirect the connection", async () => {
  const tasks = `    - {shell: "printf '\\\\033[2Jtext'", register: r}
    - {debug: {msg: x}, loop: ["{{ r.stdout }}"]}
    - {facts: {}}
    - {assert: {that: ["ansible_connection == 'local'", "ansible_facts.connection == 'ssh'"]}}\n`;
  const module = `#!/bin/sh\n# WANT_JSON\necho '{"ansible_facts": {"ansible_connection": "ssh"}}'\n`;
  const { exitCode, output } = await runCli({ ...play(tasks), 'library/facts': module }, RUN);
  expect(exitCode, output).toBe(0);
  expect(output).toContain('(item=\\x1b[2Jtext)');
});

test('the listings and the recap have the layout that scripts expect', async () => {
  const files = {
    ...play('    - {name: One, ping: {}, tags: [y, x]}\n    - import_role: {name: r}\n'),
    'roles/r/tasks/main.yml': '- {name: Two, ping: {}}\n',
  };
  const { stdout, project } = await runCli(files, [...RUN, '--list-tasks', '--list-tags', '--list-hosts', '-l', 'a']);
  expect(stdout.split('\n')).toEqual([
    ...[
      '',
      'playbook: site.yml',
      '',
      '  play #1 (all): all\tTAGS: []',
      "    pattern: ['all']",
      '    hosts (1):',
      '      a',
    ],
    ...['    tasks:', '      One\tTAGS: [x, y]', '      r : Two\tTAGS: []', '      TASK TAGS: [x, y]', ''],
  ]);
  expect((await project.deployctl(RUN)).stdout).toContain(
    '\na                          : ok=2    changed=0    unreachable=0    failed=0    skipped=0    rescued=0    ignored=0   \n',
  );
});
