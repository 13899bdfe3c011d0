import { readdirSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Project } from '../../project.ts';
import { templarWith } from '../templar-with.ts';

test('a password is made once, kept private, and masked', async () => {
  const project = new Project();
  const { value, secrets } = templarWith('{}', { folders: [project.folder] });
  const password = await value("lookup('password', 'credentials/db length=32 chars=ascii_lowercase')");
  expect(password).toMatch(/^[a-z]{32}$/);
  expect(await value("lookup('password', 'credentials/db')")).toBe(password);
  expect(project.read('credentials/db')).toBe(`${password}\n`);
  expect(readdirSync(project.path('credentials'))).toEqual(['db']);
  expect(['credentials', 'credentials/db'].map((path) => statSync(project.path(path)).mode & 0o777)).toEqual([
    0o700, 0o600,
  ]);
  expect(secrets).toContain(password);
});

test('hashing adds a salt to the file, so the hash stays the same', async () => {
  const project = new Project({ old: 'as it was\r\n' });
  const { value } = templarWith('{}', { folders: [project.folder] });
  const hash = await value("lookup('password', 'old encrypt=sha256_crypt')");
  const salt = /^as it was salt=(\S{16})\n$/.exec(project.read('old'))?.[1];
  expect(hash).toBe(await value(`'as it was' | password_hash('sha256', '${salt}')`));
  expect(await value("lookup('password', 'old', encrypt='sha256_crypt')")).toBe(hash);
});

test('a path that cannot be written is named', async () => {
  const project = new Project({ file: '' });
  await expect(
    templarWith('{}', { folders: [project.folder] }).value("lookup('password', 'file/below')"),
  ).rejects.toThrow(/cannot be stored/);
});
