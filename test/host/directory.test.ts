import { chmodSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Project } from '../project.ts';

test('new directories get exactly their mode, also below one that passes on its setgid bit', async () => {
  const project = new Project({ 'shared/keep': '' });
  chmodSync(project.path('shared'), 0o2775);
  for (const path of ['shared/leaf', 'shared/deep/er']) {
    const args = ['-m', 'file', '-a', `path=${path} state=directory mode=0750`, '--json'];
    const { stdout } = await project.deployctl(['exec', 'all', '-i', 'a,', '-c', 'local', ...args]);
    expect(JSON.parse(stdout).results[0].result).toMatchObject({ changed: true, mode: '0750' });
  }
  const modes = ['leaf', 'deep', 'deep/er'].map((path) => statSync(project.path(`shared/${path}`)).mode & 0o7777);
  expect(modes).toEqual([0o750, 0o750, 0o750]);
});

test('a loop notices when an earlier item has put something where a later one was to make a directory', async () => {
  const loop = [
    { path: 'a/b', mode: '0750' },
    { path: 'a', mode: '0700' },
    { path: 'a/b', mode: '0750' },
    { path: 'link', state: 'link', src: 'a' },
    { path: 'link/b', mode: '0750' },
    { path: 'plain', state: 'touch' },
    { path: 'plain', mode: '0750' },
    { path: 'last', mode: '0750' },
  ];
  const tasks = [{ file: "{{ {'state': 'directory'} | combine(item) }}", loop }];
  const project = new Project({ 'site.yml': JSON.stringify([{ hosts: 'a', gather_facts: false, tasks }]) });
  const { stdout } = await project.deployctl(['run', 'site.yml', '-i', 'a,', '-c', 'local', '--json']);
  const items = JSON.parse(stdout).events.filter(({ type }) => type === 'item-result');
  expect(items.map(({ status }) => status).join(' ')).toBe('changed changed ok changed ok changed failed changed');
  expect(items[2].changes).toEqual([]);
  expect(statSync(project.path('a')).mode & 0o7777).toBe(0o700);
});
