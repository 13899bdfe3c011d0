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
