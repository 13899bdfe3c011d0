import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { packageRoot } from '../../src/package-root.ts';
import { Project } from '../project.ts';

const PLAY = '- hosts: localhost\n  gather_facts: false\n  tasks:\n';

test.each(['2.20', '2.18'])(
  "the user's text stays an expression through a run and its resumption, under %s",
  async (version) => {
    const project = new Project({
      hosts: 'localhost ansible_connection=local listed="1 == 1"\n',
      'included.yml': '- assert: {that: "{{ item }}"}\n',
      'site.yml': `${PLAY}
    - {command: "printf '%d == %d' 1 1", register: said}
    - set_fact: {own: "{{ listed }}", theirs: "{{ said.stdout }}", both: ["{{ given }}", "{{ said.stdout }}"], json: "{{ [1] | to_json }}"}
    - command: test -e go
    - {assert: {that: "{{ item }}"}, loop: ["{{ own }}", "{{ hostvars.localhost.own }}", "{{ both[0] }}", 2 == 2]}
    - {include_tasks: included.yml, with_items: ["{{ own }}"]}
    - debug: var=own
    - {assert: {that: "{{ item }}"}, loop: ["{{ theirs }}", "{{ both[1] }}"], register: refused, ignore_errors: true}
    - assert: {that: ["refused.results | map(attribute='msg') | select('search', 'own files') | list | length == 2", relay is string]}
      vars: {relay: "{{ json }}"}
`,
    });
    const command = ['run', 'site.yml', '-i', 'hosts', '-e', 'given=1==1', '--ansible-version', version];
    expect((await project.deployctl(command)).exitCode).toBe(2);
    project.write({ go: '' });
    const { exitCode, output, recap } = await project.deployctl([...command, '--resume']);
    expect([exitCode, recap.localhost?.ignored], output).toEqual([0, 1]);
  },
);

test('what one run() has trusted or kept as text means nothing to the next', async () => {
  const project = new Project({
    'first.yml': `${PLAY}
    - debug: {msg: ["{{ 6 * 7 }}", 6 * 7, "{{ ['a', 'b'] | to_json }}"]}
`,
    'second.yml': `${PLAY}
    - {debug: {var: "{{ sum }}"}, register: refused, ignore_errors: true}
    - assert: {that: [refused is failed, relay is not string]}
      vars: {relay: "{{ json }}"}
`,
    'program.mjs': `
import { run } from '${pathToFileURL(join(packageRoot, 'src/launch/index.mjs'))}';

for (const [playbook, extraVars] of [['first.yml', {}], ['second.yml', { sum: '6 * 7', json: '["a", "b"]' }]])
  for await (const event of run({ playbooks: [playbook], extraVars, ansibleVersion: '2.18' }))
    if (event.type === 'run-end') console.log(event.exitCode);
`,
  });
  expect((await project.start(process.execPath, ['program.mjs']).result).output).toBe('0\n0\n');
});

test("names that come from the user's inventory, loops and variables are the user's own text", async () => {
  const project = new Project({
    hosts: '[web]\nlocalhost ansible_connection=local foo=found\n',
    'site.yml': `${PLAY}
    - {debug: {msg: a}, loop: [foo], register: looped}
    - {debug: "var={{ item.item }}", loop: "{{ looped.results }}", loop_control: {label: registered}}
    - {debug: "var={{ item }}", loop: "{{ q('varnames', '^foo$') }}"}
    - {debug: "var=hostvars['{{ item }}'].foo", loop: "{{ ansible_play_hosts }}"}
    - assert: {that: "'web' in {{ group_names }}"}
`,
  });
  const { exitCode, output } = await project.deployctl(['run', 'site.yml', '-i', 'hosts', '--ansible-version', '2.17']);
  expect([exitCode, output.match(/foo": "found"/g)?.length], output).toEqual([0, 3]);
});
