import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Project } from '../project.ts';
import { LOCAL_HOSTS } from './local-hosts.ts';

function open(tasks, files = {}) {
  const project = new Project({
    hosts: LOCAL_HOSTS,
    'site.yml': `- hosts: all\n  gather_facts: false\n  tasks:${tasks}`,
    ...files,
  });
  return { project, plan: (...flags) => project.deployctl(['plan', 'site.yml', '-i', 'hosts', ...flags]) };
}

test('diffs are grouped across hosts, and drift exits with 10', async () => {
  const { project, plan } = open(`\n  - copy: {dest: motd, content: "{{ tier }}\\n"}`, { motd: 'old\n' });
  const { stdout, exitCode } = await plan();
  expect(stdout).toMatch(/~ write motd {2}\[web1, web2\]\n +@@ -1 \+1 @@\n +-old\n +\+front\n/);
  expect(stdout).toMatch(/~ write motd {2}\[db1\]\n.*\n +-old\n +\+back\n/);
  expect(stdout).toContain('Drift: 1 task would change 3 of 3 hosts.');
  expect([exitCode, project.read('motd')]).toEqual([10, 'old\n']);
});

test('commands may change, and neither they nor group_by are drift', async () => {
  const { stdout, exitCode } = await open(
    '\n  - command: touch made\n  - group_by: key=x\n  - uri: url=http://127.0.0.1:1',
  ).plan();
  expect(stdout).toContain('? run touch (may change)  [db1, web1, web2]');
  expect(stdout).toContain('? run the module uri (may change)');
  expect(stdout).toContain('Undecided: 2 tasks');
  expect(stdout).not.toMatch(/drift/i);
  expect(exitCode).toBe(0);
});

test('under check_mode: false, only a command that declares itself harmless runs', async () => {
  const { project, plan } = open(`
  - check_mode: false
    block:
    - {command: echo seen, register: state, changed_when: false}
    - {command: touch made, register: made}
    - {file: path=folder state=directory, changed_when: false}
    - copy: {dest: copied, content: "{{ state.stdout }}\\n"}`);
  const { stdout, stderr } = await plan('-l', 'db1', '--json');
  const { steps, drift } = JSON.parse(stdout);
  expect(steps.map(({ verdict }) => verdict)).toEqual(['ran', 'may-change', 'unreported', 'change']);
  expect([drift, steps[3].diff]).toEqual([true, expect.stringContaining('+seen')]);
  expect(stderr).toContain("If it only reads, add 'changed_when: false'.");
  expect(readdirSync(project.folder).sort()).toEqual(['hosts', 'site.yml']);
});

test('neither no_log nor the values of a Secret in a file are shown', async () => {
  const secret = (value) => `kind: Secret\nstringData:\n  word: ${value}\n  text: |\n    ${value} line\ntype: Opaque\n`;
  const { plan } = open(
    '\n  - copy: src=new.yml dest=old.yml\n  - {lineinfile: path=old.yml line=hush, no_log: true}',
    {
      'old.yml': secret('first'),
      'new.yml': secret('second'),
    },
  );
  const { output } = await plan('-vvv');
  expect(output).toContain('+  word: ********');
  expect(output).not.toMatch(/first|second|hush/);
});

test('a failure beats drift, and the plan says that it is incomplete', async () => {
  const { stdout, exitCode } = await open('\n  - file: path=new state=directory\n  - fail: msg=broken').plan();
  expect(stdout).toMatch(/failed: db1, web1, web2 {2}fail\n.*site.yml:5:5\n {2}broken\n.*The plan is incomplete/s);
  expect(exitCode).toBe(2);
});
