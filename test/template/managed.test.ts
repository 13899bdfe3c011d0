import { expect, test } from 'vitest';
import { runCli } from '../project.ts';

test.each([
  ['{{x}} {{file}}', /^\{x\} \{file\}$/],
  ['by {{{{ team }}}} in %Y from {file}', /^by ops in \d{4} from .*t\{\{ 7 \}\}\.j2$/],
  ["{{{{ '%%s' | format(team) }}}}", /^ops$/],
])('ansible_managed = %s', async (pattern, expected) => {
  const task = '{template: {src: !unsafe "t{{ 7 }}.j2", dest: "{{ playbook_dir }}/out"}}';
  const files = {
    'ansible.cfg': `[defaults]\nansible_managed = ${pattern}\n`,
    'site.yml': `- {hosts: localhost, gather_facts: false, vars: {team: ops}, tasks: [${task}]}`,
    't{{ 7 }}.j2': '{{ ansible_managed }}',
  };
  const { exitCode, output, project } = await runCli(files, ['run', 'site.yml']);
  expect(exitCode, output).toBe(0);
  expect(project.read('out')).toMatch(expected);
});

test("a file's name is no code within an expression of ansible_managed", async () => {
  const name = "x' ~ (7 * 7) ~ '.j2";
  const task = `{template: {src: "${name}", dest: "{{ playbook_dir }}/out"}}`;
  const files = {
    'ansible.cfg': `[defaults]\nansible_managed = {{{{ '{file}' }}}} {{{{ lookup('items', ['{file}']) }}}} {file}\n`,
    'site.yml': `- {hosts: localhost, gather_facts: false, tasks: [${task}]}`,
    [name]: '{{ ansible_managed }}',
  };
  const { exitCode, output, project } = await runCli(files, ['run', 'site.yml']);
  expect(exitCode, output).toBe(0);
  expect(project.read('out')).toContain(name);
  expect(project.read('out')).not.toContain('x49');
});
