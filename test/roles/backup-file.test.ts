// The controller's side of backup and restore. test/cluster has the rest.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../src/package-root.ts';
import { cliFile, Project } from '../project.ts';

const SCRIPT = join(packageRoot, 'roles/backup/files/archive.sh');
const DESCRIPTION = '{"format": 1}\n';

const project = new Project({
  'backup.json': DESCRIPTION,
  'etcd.db': 'data '.repeat(999),
  right: 'right\n',
  wrong: 'wrong\n',
});
const pack = (...members) => execFileSync('tar', ['-czf', '-', ...members], { cwd: project.folder });
const sound = pack('backup.json', 'etcd.db');

function archive(args, password = '') {
  return project.start('sh', [SCRIPT, ...args], { env: { VAULT_PASSWORD_FILE: password, DEPLOYCTL: cliFile } }).result;
}

async function seal(file, content, password = '') {
  await archive(['begin', file, 'partial']);
  writeFileSync(project.path('partial/backup.tar.gz'), content);
  return archive(['seal', file, 'partial'], password);
}

test.each([
  ['cut short', sound.subarray(0, -4), 'is damaged'],
  ['altered', sound.map((byte, index) => (index === sound.length - 6 ? ~byte : byte)), 'is damaged'],
  ['empty', Buffer.alloc(0), 'is damaged'],
  ['of something else', pack('etcd.db'), 'has no backup.json'],
])('a file that is %s is refused, and replaces no backup', async (_, content, complaint) => {
  writeFileSync(project.path('bad'), content);
  const { exitCode, stderr } = await archive(['describe', 'bad']);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining(complaint)]);

  writeFileSync(project.path('good'), sound);
  expect((await seal('good', content)).exitCode).toBe(1);
  expect(readFileSync(project.path('good'))).toEqual(sound);
});

test("another cluster's backup is not replaced", async () => {
  const of = (authority) => {
    project.write({ 'backup.json': `{"format": 1, "authority": "${authority}"}` });
    return pack('backup.json');
  };
  const statuses = [];
  for (const authority of ['a', 'a', 'b']) statuses.push((await seal('only', of(authority))).exitCode);
  expect(statuses).toEqual([0, 0, 1]);
  expect((await archive(['describe', 'only'])).stdout).toContain('"a"');
});

test('an encrypted backup is private, and opens with its password alone', async () => {
  const file = "it's a $backup";
  expect((await seal(file, sound, 'right')).output).not.toMatch(/error/i);
  expect(statSync(project.path(file)).mode & 0o777).toBe(0o600);
  expect(readdirSync(project.path('partial'))).toEqual([]);

  expect((await archive(['describe', file])).stderr).toContain('Set cluster_backup_vault_password_file');
  expect((await archive(['describe', file], 'wrong')).stderr).toContain('cannot be decrypted');
  await archive(['open', file, 'opened'], 'right');
  expect(readFileSync(project.path('opened/backup.tar.gz'))).toEqual(sound);
  expect((await archive(['describe', 'opened/backup.tar.gz'])).stdout).toBe(DESCRIPTION);
});
