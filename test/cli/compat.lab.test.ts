import { expect, test } from 'vitest';
import { runCli } from '../project.ts';

test('with Ansible installed, Python content can run', async () => {
  const tasks = [
    '{name: module, pip: {name: x}}',
    '{name: parameter, uri: {url: "http://localhost", unix_socket: /s}}',
    '{name: filter, debug: {var: derived}, vars: {derived: "{{ 1 | own }}"}}',
    `{name: lookup, debug: {msg: "{{ lookup('community.general.random_pet') }}"}}`,
    '{name: action, community.general.shutdown: }',
    '{name: use, community.general.iptables_state: {state: restored, path: /x}}',
  ];
  const files = {
    'site.yml': `- {hosts: all, tasks: [${tasks.join(', ')}]}`,
    'filter_plugins/own.py': "class FilterModule:\n  def filters(self): return {'own': str}",
  };
  const { stdout, stderr } = await runCli(files, ['compat', 'site.yml', '-i', 'a,', '--json']);
  expect(stderr).toBe('');
  const verdicts = JSON.parse(stdout).tasks.map(({ name, verdict, reasons }) => [name, verdict, reasons[0].subject]);
  expect(verdicts).toEqual([
    ['module', 'python', 'module'],
    ['parameter', 'python', 'parameter'],
    ['filter', 'python', 'filter'],
    ['lookup', 'python', 'lookup'],
    ['action', 'python', 'module'],
    ['use', 'blocked', 'module'],
  ]);
});
