import { expect, test } from 'vitest';
import { Project, runCli } from '../project.ts';

const WITHOUT_ANSIBLE = { env: { PATH: '/nonexistent' } };

function play(tasks, more = '') {
  return `- hosts: all\n  gather_facts: false\n${more}  tasks:\n${tasks.map((task) => `    - ${task}\n`).join('')}`;
}

/** The host is a documentation address, and is never reached. */
async function compat(files, ...flags) {
  const project = new Project({ hosts: 'far ansible_host=192.0.2.1', ...files });
  const result = await project.deployctl(['compat', 'site.yml', '-i', 'hosts', '--json', ...flags], WITHOUT_ANSIBLE);
  const report = JSON.parse(result.stdout);
  const named = (verdict) => report.tasks.filter((task) => task.verdict === verdict).map(({ name }) => name);
  const reasons = (name) => report.tasks.find((task) => task.name === name).reasons;
  return { ...result, report, blocked: named('blocked').sort(), native: named('native'), reasons };
}

test('native tasks pass, and so does a module that is no Python', async () => {
  const { exitCode, report } = await compat({
    'site.yml': play(['command: uptime', 'debug: {msg: "{{ [1] | first }}"}', 'own: {}', 'meta: noop']),
    'library/own': '#!/bin/sh\necho {}',
  });
  expect(report).toMatchObject({ version: 1, canRun: true, counts: { native: 4, python: 0, blocked: 0 }, general: [] });
  expect(exitCode).toBe(0);
});

test('everything that cannot run is named at once, with its place', async () => {
  const { exitCode, blocked, reasons, report } = await compat({
    'site.yml': play([
      '{name: module, coppy: {}}',
      '{name: parameter, file: {path: /x, stat: absent}}',
      '{name: original, uri: {url: "http://localhost", unix_socket: /s}}',
      '{name: test, ping: , when: 1 is nothing}',
      '{name: lookup, ping: , with_nothing: [1]}',
      '{name: syntax, debug: {msg: "{{ 1 + }}"}}',
      '{name: connection, ping: , connection: winrm}',
      '{name: file, include_tasks: gone.yml}',
      '{name: fine, set_fact: {when: not an expression !}}',
      'import_role: {name: gone}',
    ]),
  });
  expect(blocked).toEqual(['connection', 'file', 'lookup', 'module', 'original', 'parameter', 'syntax', 'test']);
  expect(reasons('module')).toMatchObject([
    { subject: 'module', hint: expect.stringMatching(/copy/), position: { line: 4 } },
  ]);
  expect(reasons('original')[0].message).toMatch(/unix_socket.*Ansible|unix_socket.*original/);
  expect(report.general).toMatchObject([{ consequence: 'blocked', message: expect.stringMatching(/role 'gone'/) }]);
  expect(exitCode).toBe(1);
});

test('a task is judged by the variables and template files that it reaches', async () => {
  const files = {
    'site.yml': play(
      [
        '{name: chain, debug: {var: outer}}',
        '{name: file, template: {src: "{{ item }}.j2", dest: /x}, loop: [a]}',
        `{name: lookup, debug: {msg: "{{ lookup('template', 'part.j2') }}"}}`,
        '{name: delimiters, template: {src: b.j2, dest: /x, variable_start_string: "[[", variable_end_string: "]]"}}',
        '{name: reader, include_vars: late.yml}',
        '{name: late, debug: {var: late}}',
      ],
      '  vars_files: [v.yml]\n',
    ),
    'v.yml': 'outer: ["{{ inner }}", "{{ outer }}"]',
    'group_vars/all.yml': 'inner: "{{ 1 | nope }}"\nidle: "{{ 1 | never }}"',
    'vars/late.yml': 'late: "{{ 1 | nope }}"',
    'templates/a.j2': '{% include "part.j2" %}',
    'templates/part.j2': '\n{{ [1] | map("nope") }}',
    'templates/b.j2': '{{ .Go }} [[ 1 ]]',
  };
  const { blocked, reasons, report } = await compat(files);
  expect(blocked).toEqual(['chain', 'file', 'late', 'lookup']);
  expect(reasons('file')).toMatchObject([{ position: { file: expect.stringMatching(/part.j2$/), line: 2 } }]);
  expect(report.general).toMatchObject([{ consequence: 'unknown', message: expect.stringMatching(/'never'/) }]);
  expect((await compat(files, '-e', 'inner=1')).blocked).not.toContain('chain');
});

test('includes are followed: written, looped, computed and recursive ones, and their handlers', async () => {
  const { blocked, native, reasons } = await compat({
    'site.yml': play([
      'include_role: {name: "{{ item }}", apply: {tags: "{{ item }}"}}\n      loop: [os]',
      'include_role: {name: "net_{{ kind }}", tasks_from: "{{ step }}"}',
      '{name: open, include_tasks: "{{ anything }}"}',
      '{name: chosen, action: "{{ tool }} name=x"}',
    ]),
    'roles/os/tasks/main.yml': '- include_tasks: "{{ ansible_os_family }}.yml"',
    'roles/os/tasks/Debian.yml': '- {name: debian, nope: }\n- include_tasks: Debian.yml',
    'roles/os/tasks/more/Suse.yml': '- {name: suse, ping: }',
    'roles/os/handlers/main.yml': '- {name: handler, nope: }',
    'roles/net_a/tasks/up.yml': '- {name: up, nope: }',
    'roles/unused/tasks/main.yml': '- {name: unused, nope: }',
  });
  expect(blocked).toEqual(['net_a : up', 'os : debian', 'os : handler']);
  expect(native).toContain('os : suse');
  for (const name of ['open', 'chosen']) expect(reasons(name)).toMatchObject([{ consequence: 'unknown' }]);
});

test('tags and the limit narrow it', async () => {
  const files = {
    hosts: 'far\nwindows ansible_connection=winrm',
    'site.yml': play(['{nope: , tags: old}', 'ping:']),
  };
  expect((await compat(files, '--skip-tags', 'old')).report.general[0].message).toMatch(/winrm/);
  expect((await compat(files, '--skip-tags', 'old', '-l', 'far')).exitCode).toBe(0);
});

test('no lookup is run, and the text names each cause once', async () => {
  const project = new Project({
    'site.yml': play([
      `include_tasks: "{{ lookup('pipe', 'echo > ran') }}"`,
      '{name: one, nope: }',
      '{name: two, nope: }',
    ]),
  });
  const { stdout } = await project.deployctl(['compat', 'site.yml'], WITHOUT_ANSIBLE);
  expect(stdout).toMatch(
    /Cannot run\n {2}The module 'nope' was not found.*\n {4}site.yml:5 {2}one\n {4}site.yml:6 {2}two\n/,
  );
  expect(stdout).toContain('Tasks: 1 native, 0 need Python, 2 cannot run.');
  expect(() => project.read('ran')).toThrow();
});

test('without Ansible, run names the Python content of includes and templates first, and still plays', async () => {
  const project = new Project({
    'site.yml': play(['{include_tasks: more.yml, when: false}', '{template: {src: t.j2, dest: x}, when: false}']),
    'more.yml': '- pip: {name: x}',
    't.j2': '{{ 1 | own }}',
    'filter_plugins/own.py': "class FilterModule:\n  def filters(self): return {'own': str}",
  });
  const { exitCode, stderr } = await project.deployctl(['run', 'site.yml', '-i', 'a,', '-c', 'local'], WITHOUT_ANSIBLE);
  expect(stderr).toMatch(/'pip'.*more.yml:1/);
  expect(stderr).toMatch(/filter 'own' needs an installed Ansible.*t.j2:1/);
  expect(exitCode).toBe(0);
});

test('--list-tasks puts no role before the name of an include_role', async () => {
  const project = new Project({
    'site.yml': '- {hosts: all, roles: [outer]}',
    'roles/outer/tasks/main.yml': '- {name: Inner, include_role: {name: inner}}\n- {name: Own, ping: }',
  });
  const { stdout } = await project.deployctl(['run', 'site.yml', '-i', 'a,', '--list-tasks']);
  expect(stdout).toContain('      Inner\tTAGS: []\n      outer : Own\tTAGS: []');
});

test('a file that only fits a computed name may be a template for another program', async () => {
  const files = {
    'site.yml': '[{hosts: all, roles: [r]}]',
    'roles/r/tasks/main.yml': '[{template: {src: "{{ found }}", dest: /x}}]',
    'roles/r/templates/go.tmpl': '{{ $x := .Y }}',
  };
  const { exitCode, stdout } = await runCli(files, ['compat', 'site.yml', '-i', 'a,']);
  expect([exitCode, stdout]).toEqual([0, expect.stringContaining('If the task renders this file')]);
});
