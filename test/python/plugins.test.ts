import { expect, test } from 'vitest';
import { Project, runCli } from '../project.ts';

const FILTER = "class FilterModule:\n    def filters(self):\n        return {'shout': str.upper}\n";
const playbook = (filter: string) => `
- hosts: localhost
  gather_facts: false
  tasks:
    - debug: {msg: first}
    - debug: {msg: "{{ 'a' | ${filter} }}"}
`;

function runWithoutAnsible(filter: string) {
  const project = new Project({ 'filter_plugins/mine.py': FILTER, 'site.yml': playbook(filter) });
  return project.deployctl(['run', 'site.yml'], { env: { PATH: project.home } });
}

test('without Ansible, a Python filter is refused before anything runs', async () => {
  const { exitCode, output } = await runWithoutAnsible('shout');
  expect(output).toContain("The Python filter 'shout' needs an installed Ansible");
  expect(output).toContain('site.yml:6');
  expect([exitCode === 0, output.includes('TASK')]).toEqual([false, false]);
});

test('Python plugins that are not used need no Ansible', async () => {
  expect((await runWithoutAnsible('upper')).exitCode).toBe(0);
});

test('without Ansible, looking ahead through includes and templates stops no run', async () => {
  const tasks = [{ include_vars: 'a.yml' }, { include_tasks: 'b.yml' }, { template: { src: 'c.j2', dest: 'out' } }];
  const project = new Project({
    'site.yml': JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }]),
    'a.yml': 'a: 1',
    'b.yml': '- debug: var=a',
    'c.j2': "{% include 'd.j2' %}",
    'd.j2': '{{ a }}',
  });
  const { exitCode, output } = await project.deployctl(['run', 'site.yml'], { env: { PATH: project.home } });
  expect([exitCode, project.read('out')], output).toEqual([0, '1']);
});

test('the Python facts describe the interpreter that modules would run with', async () => {
  const check = (that: string) => ({ assert: { that } });
  const tasks = [
    { file: { path: 'python3.14', mode: '0755' } },
    { setup: { gather_subset: ['min'] }, vars: { ansible_python_interpreter: '{{ playbook_dir }}/python3.14' } },
    check("ansible_python.executable == playbook_dir ~ '/python3.14' and discovered_interpreter_python is undefined"),
    check("ansible_python.version_info == [3, 14, 0, 'candidate', 2]"),
    { setup: { filter: 'none' }, environment: { PATH: '{{ playbook_dir }}:/usr/bin:/bin' } },
    check("ansible_facts.discovered_interpreter_python == playbook_dir ~ '/python3.14'"),
  ];
  const site = JSON.stringify([{ hosts: 'all', connection: 'local', gather_facts: false, tasks }]);
  const files = { 'site.yml': site, 'python3.14': '#!/bin/sh\necho Python 3.14.0rc2\n' };
  const { exitCode, output } = await runCli(files, ['run', 'site.yml', '-i', 'a,']);
  expect(exitCode, output).toBe(0);
});

test('without Ansible, a run does not go on without the facts of its cache plugin', async () => {
  const project = new Project({ 'site.yml': playbook('upper') });
  const env = { PATH: project.home, ANSIBLE_CACHE_PLUGIN: 'community.general.redis' };
  const { exitCode, output } = await project.deployctl(['run', 'site.yml'], { env });
  expect(output).toContain('needs an installed Ansible');
  expect([exitCode, output.includes('TASK')]).toEqual([4, false]);
});
