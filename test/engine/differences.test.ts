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
  'site.yml': `
- hosts: all
  gather_facts: false
  tasks:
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
};

test('each deliberate difference has its result, its warning and its row', async () => {
  const project = new Project(FILES);
  chmodSync(project.path('ssh'), 0o755);
  const { exitCode, stderr } = await project.deployctl(['run', 'site.yml', '-i', 'inventory', '--skip-tags', 'always']);
  expect(exitCode, stderr).toBe(0);
  expect(project.read('a.log')).toBe('rescued\n1\n2\nb.lan\n');
  expect(project.read('b.log')).toBe('rescued\n2\n1\nb.lan\ncleared\nhandled\n');
  expect(stderr.match(/'(delegate_to|environment)' is undefined/g)).toHaveLength(2);
  const page = readFileSync(join(packageRoot, 'docs/compatibility.md'), 'utf8');
  for (const { row, warning } of LISTED) {
    expect(stderr).toMatch(warning);
    expect(page).toContain(`| ${row}`);
  }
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
