import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { packageRoot } from '../../src/package-root.ts';
import { LOCAL_HOSTS } from '../cli/local-hosts.ts';
import { Project } from '../project.ts';

const FIRST = `
- hosts: all
  gather_facts: false
  vars_files: [vaulted.yml]
  handlers: [{name: leftover, debug: {}}]
  tasks:
    - set_fact: {learnt: "{{ vaulted }}"}
    - add_host: {name: added}
    - {debug: {msg: "{{ learnt }} {{ 6 * 7 }}"}, changed_when: true, notify: leftover}
    - fail:
`;
const SECOND = `
- hosts: all
  gather_facts: false
  handlers: [{name: leftover, debug: {}}]
  tasks:
    - debug: {msg: [open-sesame, "{{ hostvars.db1.learnt is defined }}", "{{ groups.all }}", "{{ given }}"]}
`;
const PROGRAM = `
import { readdirSync } from 'node:fs';
import { run } from '${pathToFileURL(join(packageRoot, 'src/launch/index.mjs'))}';

async function play(playbook, options) {
  const told = [];
  for await (const { type, task, host, result, exitCode } of run({ playbooks: [playbook], inventory: ['hosts'], ...options })) {
    if (type === 'task-result' && task.action === 'debug') told.push([task.id, host, result.msg]);
    if (type === 'run-end') return { told: told.sort(), exitCode };
  }
}
const first = () => play('first.yml', { vaultPasswordFile: ['password'] });
const second = () => play('second/site.yml', { extraVars: { given: '{{ learnt }} {{ 6 * 7 }}' } });
const ofProcess = () => ({
  listeners: [process, process.stdout].flatMap((each) => each.eventNames().map((name) => [String(name), each.listenerCount(name)])),
  settings: [process.cwd(), process.umask(), process.exitCode, { ...process.env }],
  descriptors: readdirSync('/proc/self/fd').length,
});

const before = ofProcess();
const alone = await second();
const { descriptors } = ofProcess();
const inTurn = [await first(), await second()];
const atOnce = await Promise.all([first(), second()]);
console.log(JSON.stringify({ alone, inTurn, atOnce, before: { ...before, descriptors }, after: ofProcess() }));
`;

test('runs in one process share nothing, in turn or at once, and leave the process as it was', async () => {
  const project = new Project({
    hosts: LOCAL_HOSTS,
    password: 'password\n',
    'first.yml': FIRST,
    'vaulted.yml': 'vaulted: open-sesame\n',
    'second/site.yml': SECOND,
    'program.mjs': PROGRAM,
  });
  await project.deployctl(['vault', 'encrypt', 'vaulted.yml', '--vault-password-file', 'password']);
  const { stdout, stderr } = await project.start(process.execPath, ['program.mjs']).result;
  expect(stderr).toBe('');
  const { alone, inTurn, atOnce, before, after } = JSON.parse(stdout);
  const seen = ['open-sesame', false, ['web1', 'web2', 'db1'], '{{ learnt }} {{ 6 * 7 }}'];
  expect(alone).toEqual({ exitCode: 0, told: ['db1', 'web1', 'web2'].map((host) => [1, host, seen]) });
  const first = { exitCode: 2, told: ['db1', 'web1', 'web2'].map((host) => [3, host, '******** 42']) };
  expect([inTurn, atOnce]).toEqual([
    [first, alone],
    [first, alone],
  ]);
  expect(after).toEqual(before);
});
