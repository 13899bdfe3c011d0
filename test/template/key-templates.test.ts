import { expect, test } from 'vitest';
import { Project } from '../project.ts';
import { errorOf, templarWith } from './templar-with.ts';

const VARIABLES = `
root: /srv
folders: {"{{ root }}/conf": one, plain: "{{ root }}"}
owned: {"{{ root }}/home": "{{ said }}"}
unsafe: {!unsafe "{{ root }}/raw": 1}
broken: {"{{ missing }}": 1}
`;

test.each([
  ['folders | list', ['/srv/conf', 'plain']],
  ['folders | first', '/srv/conf'],
  ['folders.keys() | list', ['/srv/conf', 'plain']],
  ["folders.items() | map('first') | list", ['/srv/conf', 'plain']],
  ['folders | dictsort | last', ['/srv/conf', 'one']],
  ["folders | combine({'a': 1}) | dict2items | map(attribute='key') | list", ['/srv/conf', 'plain', 'a']],
  ["query('dict', folders) | first", { key: '/srv/conf', value: 'one' }],
  ['owned | dict2items', [{ key: '/srv/home', value: '{{ 6 * 7 }}' }]],
  ['folders', { '{{ root }}/conf': 'one', plain: '/srv' }],
  ["folders | join(',')", '{{ root }}/conf,plain'],
  ['unsafe | list', ['{{ root }}/raw']],
  ['broken.values() | list', [1]],
])('%s', async (expression, result) => {
  expect(await templarWith(VARIABLES, { given: { said: '{{ 6 * 7 }}' } }).value(expression)).toEqual(result);
});

test("a host's text that reads like a key is never rendered", async () => {
  const { value, render } = templarWith(VARIABLES, { given: { said: '{{ root }}/conf' } });
  expect(await value('[said] + folders | list')).toEqual(['{{ root }}/conf', '/srv/conf', 'plain']);
  expect(await value('{said: 1} | list')).toEqual(['{{ root }}/conf']);
  for (const template of [
    '{{ owned | dict2items }}',
    '{{ {said: 1} | combine(owned) | list }}',
    "{{ query('dict', owned) }}",
    '{% set all = [said] %}{% set _ = all.append(folders | first) %}{{ all }}',
  ])
    expect((await errorOf(() => render(template))).message, template).toContain('reads the same');
});

test('an !unsafe key is never rendered, though another mapping has the same key as a template', async () => {
  const { value, render } = templarWith(`
root: /srv
plain: {"{{ root }}/twin": 1}
mixed: {!unsafe "{{ root }}/twin": 1, "{{ root }}/b": 2}
apart: {!unsafe "{{ root }}/single": 1, "{{ root }}/b": 2}
`);
  expect(await value('apart | list')).toEqual(['{{ root }}/single', '/srv/b']);
  expect((await errorOf(() => render('{{ mixed | list }}'))).message).toContain('reads the same');
});

test('an !unsafe key of included variables is not rendered after a resume', async () => {
  const project = new Project({
    'folders.yml': 'folders: {!unsafe "{{ 6 * 7 }}": 1, "{{ 2 * 2 }}": 2}',
    'site.yml': `
- hosts: localhost
  gather_facts: false
  tasks:
    - include_vars: folders.yml
    - set_fact: {kept: "{{ folders }}"}
    - command: test -e go
    - debug: {msg: "{{ kept | list }}"}
`,
  });
  expect((await project.deployctl(['run', 'site.yml'])).exitCode).toBe(2);
  project.write({ go: '' });
  const { output } = await project.deployctl(['run', 'site.yml', '--resume']);
  expect(output).toContain('reads the same');
});

test.each(['2.20', '2.18'])('the keys of included variables are rendered after a resume, under %s', async (version) => {
  const project = new Project({
    'folders.json': '{"folders": {"{{ root }}/conf": 1}}',
    'site.yml': `
- hosts: localhost
  gather_facts: false
  vars: {root: /srv}
  tasks:
    - include_vars: folders.json
    - command: test -e go
    - {assert: {that: "item.key == '/srv/conf'"}, loop: "{{ folders | dict2items }}"}
`,
  });
  const command = ['run', 'site.yml', '--ansible-version', version];
  expect((await project.deployctl(command)).exitCode).toBe(2);
  project.write({ go: '' });
  const { exitCode, output } = await project.deployctl([...command, '--resume']);
  expect(exitCode, output).toBe(0);
});
