import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { book, HOSTS, open } from '../plan/play.ts';

const guarded = (task) => `
  - block: [{${task}, ignore_errors: true, failed_when: false}]
    rescue: [file: path=rescued state=touch]
  - file: path=later state=touch`;
const COPY = 'copy: {dest: file, content: "{{ word }}"}';
const undecided = (task) => `\n  - {command: "true", register: r}${guarded(`${task}, when: r is changed`)}`;
const UNDECIDED = undecided('template: src=conf.j2 dest=file');
const LOOP = undecided('copy: "src={{ item.0 }} dest={{ item.1 }}", loop: [[conf.j2, file]]');
const FILES = {
  file: 'old',
  'conf.j2': '{{ word }}',
  'group_vars/all.yml': 'word: one',
  'tree/a': '',
  'run.sh': '#!/bin/sh',
  'outer.j2': '{% include "conf.j2" %}',
  'templates/main.j2': '{% include "part" %}',
  'templates/part': 'part',
};
const fed = (word) => `\n  - set_fact: {word: "${word}"}${UNDECIDED}`;
test.concurrent.each([
  ['other content', guarded(COPY), { 'group_vars/all.yml': 'word: two' }, 'differs from'],
  ['a file that has moved', `\n  - command: "true"${guarded(COPY)}`, { file: 'by hand' }, 'changed on the host'],
  ['a folder that has grown', guarded('file: path=tree state=absent'), { 'tree/new': '' }, 'changed on the host'],
  ['a change that was not due', guarded('copy: dest=file content=old'), { file: 'by hand' }, 'not in the plan'],
  ['another command', guarded('shell: "echo {{ word }} >file"'), { 'group_vars/all.yml': 'word: two' }, 'Refused'],
  ['an edited script', guarded('script: run.sh'), { 'run.sh': '#!/bin/sh\necho >file' }, 'differs from'],
  ["an undecided task's variables", UNDECIDED, { 'group_vars/all.yml': 'word: two' }, 'variables'],
  ["an undecided task's template", UNDECIDED, { 'conf.j2': 'other' }, 'has been edited'],
  ['an edited fact', fed('one'), { 'site.yml': book(fed('two')) }, 'site.yml has been edited'],
  ['a fact from an edited file', fed("{{ lookup('file', 'conf.j2') }}"), { 'conf.j2': 'two' }, 'has been edited'],
  [
    'a folder that an undecided task removes',
    undecided('file: path=tree state=absent'),
    { 'tree/new': '' },
    'on the host',
  ],
  ["an undecided loop's source", LOOP, { 'conf.j2': 'other' }, 'has been edited'],
  ["an undecided loop's file", LOOP, { file: 'by hand' }, 'changed on the host'],
  ['an included template', undecided('template: src=main.j2 dest=file'), { 'templates/part': 'other' }, 'edited'],
  ['one beside the playbook', undecided('template: src=outer.j2 dest=file'), { 'conf.j2': 'other' }, 'edited'],
  ['a tree that has grown', undecided('copy: src=tree/ dest=.'), { 'tree/file': 'new' }, 'tree has been edited'],
  ['other hosts', undecided('copy: {dest: file, content: "{{ groups }}"}'), { hosts: `${HOSTS}[more]` }, 'inventory'],
  [
    'a secret file that has moved',
    `\n  - command: "true"${guarded(`${COPY}, no_log: true`)}`,
    { file: 'by hand' },
    'plan',
  ],
  ["an undecided task's file", UNDECIDED, { file: 'by hand' }, 'changed on the host'],
])('a saved plan stops the host before %s', async (_, tasks, edits, reason) => {
  const { project, save, apply } = open(book(tasks), FILES);
  await save();
  project.write(edits);
  const { exitCode, output } = await apply();
  expect([exitCode, output]).toEqual([2, expect.stringContaining(reason)]);
  expect(project.read('file')).toBe(edits.file ?? 'old');
  expect(['later', 'rescued', 'tree/a'].filter((file) => existsSync(project.path(file)))).toEqual(['tree/a']);
});
