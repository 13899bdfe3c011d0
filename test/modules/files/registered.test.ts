import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../../project.ts';

const PLAY = `
- hosts: localhost
  gather_facts: false
  vars: {word: "{{ lookup('password', 'word.txt') }}"}
  tasks:
    - {copy: {dest: conf, content: "port=80\\ndsn={{ word }}\\n"}, register: written, diff: true}
    - {lineinfile: {path: conf, line: port=80}, register: same, diff: true}
    - {lineinfile: {path: conf, regexp: '', line: port=80, state: absent}, register: warned, check_mode: true}
    - debug: {msg: ["{{ written.diff }}", "{{ same.diff }}"]}
    - assert:
        that:
          - written.diff[0].before == 'port=80\\ndsn=Xq7forgotten9Zk\\n'
          - word in written.diff[0].after and word in same.diff[0].before
          - warned.diff[0].before == ''
          - "'match every line' in warned.warnings[0]"
`;

test('a registered diff is exact, and neither its new secret nor its old one is shown or kept', async () => {
  const files = { 'play.yml': PLAY, 'word.txt': 'Wm4current8Rt\n', conf: 'port=80\ndsn=Xq7forgotten9Zk\n' };
  const { exitCode, output, project } = await runCli(files, ['run', 'play.yml', '-vvv']);
  expect(exitCode, output).toBe(0);
  expect(output).toContain('"after": "port=80\\ndsn=********\\n"');
  const journals = readdirSync(project.home, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => readFileSync(join(project.home, name), 'utf8'));
  expect(journals).not.toEqual([]);
  expect([output, ...journals].join()).not.toMatch(/forgotten|current8/);
});
