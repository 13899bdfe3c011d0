import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../src/package-root.ts';
import { LISTED } from '../compare/plays/listed.ts';
import { Project } from '../project.ts';

const FILES = {
  inventory: 'a\nb\n[all:vars]\nansible_connection=local\nansible_host="{{ inventory_hostname }}.lan"\n',
  ssh: '#!/bin/sh\nexit 255\n',
  'note.yml': '- raw: echo {{ item }} >>{{ inventory_hostname }}.log\n',
  'imports.yml': '- import_tasks: nothing.yml\n',
  'nothing.yml': '- meta: noop\n',
  'roles/ending/tasks/main.yml': '[{meta: end_role}, {import_role: {name: inner}}, {fail: {}}]',
  'roles/inner/tasks/main.yml': '[{fail: {}}]',
  'roles/guarded/tasks/main.yml': '[{debug: {}}, {meta: end_role}, {import_role: {name: inner}}]',
  'roles/rescuing/tasks/main.yml':
    '[{block: [import_role: {name: once}], rescue: [set_fact: {put_back: true}]}, debug: {}]',
  'roles/once/tasks/main.yml': '[{fail: {}, when: again is defined}, {set_fact: {again: true}}]',
  'site.yml': `
- hosts: all
  gather_facts: false
  roles: [ending]
  tasks:
    - {include_tasks: "{{ inventory_hostname and 'imports.yml' }}", loop: [1]}
    - block: [{fail: {}, when: inventory_hostname == 'a', any_errors_fatal: true, ignore_errors: "{{ false }}"}]
      rescue: [{set_fact: {stopped: true}}]
    - assert: {that: stopped}
    - block: [{fail: {}, run_once: true}]
      rescue: [{raw: "echo rescued >>{{ inventory_hostname }}.log"}]
    - block: [{include_tasks: absent.yml}]
      rescue: [{assert: {that: [ansible_failed_task.action == 'include_tasks', ansible_play_hosts | length == 2]}}]
    - {include_tasks: note.yml, loop: "{{ [1, 2] if inventory_hostname == 'a' else [2, 1] }}"}
    - {raw: "echo {{ ansible_delegated_vars.b.ansible_host }} >>{{ inventory_hostname }}.log", delegate_to: b}
    - raw: 'true'
      run_once: true
      ignore_unreachable: true
      vars: {ansible_connection: ssh, ansible_ssh_executable: "{{ playbook_dir }}/ssh"}
    - {debug: {}, delegate_to: "{{ missing }}", when: false}
    - {debug: {}, environment: "{{ missing }}"}
    - {setup: {gather_subset: ['!all', '!min', env]}, failed_when: ansible_facts.env is not defined}
    - block:
        - block: [{fail: {}, when: inventory_hostname == 'a'}]
        - meta: clear_host_errors
        - {raw: 'echo cleared >>{{ inventory_hostname }}.log', notify: note}
  handlers: [{name: note, raw: 'echo handled >>{{ inventory_hostname }}.log'}]
`,
  'limit.yml': `
- hosts: all
  gather_facts: false
  max_fail_percentage: 0
  tasks:
    - block:
        - block: [{fail: {}, when: inventory_hostname == 'a'}]
          rescue: [{fail: {}, run_once: true}]
      always: [{raw: 'echo {{ inventory_hostname }} >>always.log', throttle: 1}]
    - raw: echo on >>always.log
`,
  'again.yml': `
- {hosts: a, gather_facts: false, roles: [guarded, guarded, rescuing, rescuing], tasks: [assert: {that: put_back}]}
- {hosts: a, gather_facts: false, tasks: [{block: [fail: {}], rescue: [block: [meta: end_host], fail: {}]}]}
- {hosts: a, gather_facts: false, tasks: [raw: echo on >later.log]}
`,
  'classic.yml': `
- hosts: a
  gather_facts: false
  vars: {ansible_connection: ssh, ansible_ssh_executable: "{{ playbook_dir }}/ssh"}
  tasks: [{raw: 'true', loop: [1], register: it, ignore_unreachable: true}, assert: {that: it is unreachable}]
`,
  'fail.yml': '- fail:\n',
  'batches.yml': `
- hosts: a
  gather_facts: false
  post_tasks:
    - {debug: {}, changed_when: true, notify: [first, second]}
    - {block: [meta: flush_handlers], rescue: [debug: {}]}
  handlers: [{name: first, include_tasks: fail.yml}, {name: second, raw: echo ran >second.log}]
- hosts: all
  gather_facts: false
  serial: 1
  any_errors_fatal: true
  tasks: [{raw: 'true', vars: {ansible_connection: ssh, ansible_ssh_executable: "{{ playbook_dir }}/ssh"}}]
`,
};

test('each deliberate difference has its result, its warning and its row', async () => {
  const project = new Project(FILES);
  chmodSync(project.path('ssh'), 0o755);
  const { exitCode, stderr } = await project.deployctl(['run', 'site.yml', '-i', 'inventory', '--skip-tags', 'always']);
  expect(exitCode, stderr).toBe(0);
  expect(project.read('a.log')).toBe('rescued\n1\n2\nb.lan\n');
  expect(project.read('b.log')).toBe('rescued\n2\n1\nb.lan\ncleared\nhandled\n');
  expect(stderr.match(/'(delegate_to|environment)' is undefined/g)).toHaveLength(2);
  const limited = await project.deployctl(['run', 'limit.yml', '-i', 'inventory']);
  expect([limited.exitCode, project.read('always.log')]).toEqual([2, 'a\nb\n']);
  const batches = await project.deployctl(['run', 'batches.yml', '-i', 'inventory']);
  expect([Object.keys(batches.recap), project.read('second.log')]).toEqual([['a'], 'ran\n']);
  const again = await project.deployctl(['run', 'again.yml', '-i', 'inventory']);
  expect([again.exitCode, project.read('later.log')], again.output).toEqual([0, 'on\n']);
  const classic = await project.deployctl(['run', 'classic.yml', '-i', 'inventory', '--ansible-version', '2.18']);
  expect(classic.exitCode, classic.output).toBe(0);
  const page = readFileSync(join(packageRoot, 'docs/compatibility.md'), 'utf8');
  for (const { row, warning } of LISTED) {
    expect(stderr + limited.stderr + batches.stderr + again.stderr + classic.stderr).toMatch(warning);
    expect(page).toContain(`| ${row}`);
  }
});

test('templates warn where they do not give what Ansible gives', async () => {
  const project = new Project({
    'site.yml': `
- hosts: localhost
  gather_facts: false
  vars: {name_part: a, result_a: 1, half: "{{ missing }}"}
  tasks:
    - debug: {var: "result_{{ name_part }}"}
    - debug: {msg: ["{{ omit }}", "{{ '{1, 2}' }}", "{{ vars.half | default('none') }}"]}
`,
  });
  const warningsOf = async (...flags: string[]) =>
    (await project.deployctl(['run', 'site.yml', '-i', 'localhost,', ...flags])).stderr.trim().split('\n');
  expect(await warningsOf()).toEqual([expect.stringContaining('put together from pieces')]);
  expect(await warningsOf('--ansible-version', '2.18')).toEqual(
    ['looks like a set', 'text unrendered', 'left out of a list'].map((words) => expect.stringContaining(words)),
  );
});

test('compat reports the differences that a run cannot notice', async () => {
  const project = new Project({
    'site.yml': `
- hosts: all
  vars: {token: "{{ 99 | random }}", minute: "{{ 60 | random(seed=inventory_hostname) }}"}
  tasks:
    - debug: {msg: "{{ token }} {{ minute }} {{ 9 | random }} {{ item.encode() | length }}"}
      with_fileglob: '*.yml'
`,
  });
  const { exitCode, stdout } = await project.deployctl(['compat', 'site.yml', '-i', 'a,b,c,d,e,f']);
  expect(exitCode).toBe(0);
  expect(stdout.match(/^(Differs.*| {2}\S+ \S+|Tasks: 1 native)/gm)).toEqual([
    'Differs from Ansible',
    '  All hosts',
    '  encode() gives',
    '  fileglob sorts',
    "  'token' has",
    'Tasks: 1 native',
  ]);
});

test("a delegate is reached with its own options, not with those of the task's host", async () => {
  const project = new Project({
    'inventory.yml': `
all:
  hosts: {a: , b: }
  vars:
    ansible_ssh_executable: "{{ inventory_dir }}/ssh"
    ansible_ssh_common_args: -o HostName={{ inventory_hostname }}.lan
`,
    ssh: '#!/bin/sh\necho "$*" >>"$0.log"\nexit 255\n',
    'site.yml': '- {hosts: a, gather_facts: false, tasks: [{raw: "true", delegate_to: b}]}',
  });
  chmodSync(project.path('ssh'), 0o755);
  const { stderr } = await project.deployctl(['run', 'site.yml', '-i', 'inventory.yml']);
  expect([...new Set(project.read('ssh.log').match(/\w\.lan/g))]).toEqual(['b.lan']);
  expect(stderr).toContain('ansible_ssh_common_args is made from its own');
});

test("doctor reports a user's check whose own include cannot be understood, and goes on", async () => {
  const project = new Project({
    'roles/garbled/tasks/main.yml': '- include_tasks: inner.yml',
    'roles/garbled/tasks/inner.yml': '- no_such_module: {}',
    'site.yml': `
- hosts: localhost
  gather_facts: false
  vars: {doctor_report: [], _doctor_role: garbled}
  tasks:
    - include_role: {name: deployctl.cluster.doctor, tasks_from: check}
    - assert: {that: "doctor_report[0].status == 'unchecked'"}
`,
  });
  const { exitCode, output } = await project.deployctl(['run', 'site.yml']);
  expect(exitCode, output).toBe(0);
});

test("a script's arguments do not see the task's environment, and the run says so", async () => {
  const project = new Project({
    show: '#!/bin/sh\necho "$1$MINE"\n',
    'site.yml': `
- hosts: localhost
  gather_facts: false
  tasks:
    - {script: 'show "<$MINE>"', environment: {MINE: x}, register: it, failed_when: "it.stdout_lines != ['<>x']"}
`,
  });
  const { exitCode, output } = await project.deployctl(['run', 'site.yml', '-i', 'localhost,', '-c', 'local']);
  expect(exitCode, output).toBe(0);
  expect(output).toContain("arguments do not see the task's $MINE");
});
