import { relative } from 'node:path';
import { expect, test } from 'vitest';
import { Vault } from '../../src/formats/vault.ts';
import { findVariableFiles, UserFiles } from '../../src/vars/files.ts';
import { Project } from '../project.ts';

const files = new UserFiles(new Vault(), () => {});

test('a file is parsed once, until it changes', async () => {
  const project = new Project({ 'v.yml': 'x: 1' });
  const first = await files.load(project.path('v.yml'));
  expect(await files.load(project.path('v.yml'))).toBe(first);
  project.write({ 'v.yml': 'x: 22' });
  expect((await files.load(project.path('v.yml'))).get('x')).toBe(22n);
});

test.each([
  ['- a', /must be a mapping/],
  ['x=1', /must be a mapping/],
  [Buffer.from('x: caf\xe9', 'latin1'), /not UTF-8/],
])('%s is not a variable file', async (content, message) => {
  await expect(files.loadVariables(new Project({ v: content }).path('v'))).rejects.toThrow(message);
});

test('a folder of variables is read in order, without hidden, backup and other files', async () => {
  const names = ['g/b.yml', 'g/a/z.json', 'g/c', 'g/.hidden.yml', 'g/b.yml~', 'g/notes.md', 'g/old.d/x.yml', 'g.yml'];
  const project = new Project(Object.fromEntries(names.map((name) => [name, ''])));
  const found = (await findVariableFiles(project.folder, 'g')).map((path) => relative(project.folder, path));
  expect(found).toEqual(['g/a/z.json', 'g/b.yml', 'g/c']);
});
