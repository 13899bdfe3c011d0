import { expect, test } from 'vitest';
import { encryptVault } from '../../src/formats/vault.ts';
import { Project } from '../project.ts';

const project = new Project({
  hosts: '[web]\na x=1\nb\n[k8s:children]\nweb\n[k8s:vars]\nt="{{ x }}"\n',
  'host_vars/b.yml': 'raw: !unsafe "{{ no }}"',
});
const inventory = (...flags) => project.deployctl(['inventory', '-i', 'hosts', ...flags]);

test('--graph draws the groups that --limit leaves hosts in', async () => {
  const { stdout } = await inventory('--graph', 'k8s', '--limit', 'a');
  expect(stdout).toBe('@k8s:\n  |--@web:\n  |  |--a\n');
});

test("--host prints a host's variables as written", async () => {
  expect(JSON.parse((await inventory('--host', 'b')).stdout)).toEqual({
    raw: { __ansible_unsafe: '{{ no }}' },
    t: '{{ x }}',
  });
  expect(await inventory('--host', 'web')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('matches 2') });
});

test('an exported YAML inventory reads back the same', async () => {
  const copy = new Project({ 'hosts.yml': (await inventory('--list', '--export', '--yaml')).stdout });
  const again = await copy.deployctl(['inventory', '-i', 'hosts.yml', '--list']);
  expect(JSON.parse(again.stdout)).toEqual(JSON.parse((await inventory('--list')).stdout));
});

test('in exported YAML, vaulted and unsafe values are still texts to a play', async () => {
  const sealed = await encryptVault(Buffer.from('hush-hush'), { id: 'default', password: Buffer.from('pw') });
  const variables = `list: [!unsafe "{{ it's }}", !unsafe "{{\\n }}"]\ntoken: !vault ${JSON.stringify(sealed)}`;
  const source = new Project({ hosts: 'a\n', 'host_vars/a.yml': variables });
  const copy = new Project({
    pw: 'pw\n',
    'hosts.yml': (await source.deployctl(['inventory', '-i', 'hosts', '--list', '--yaml'])).stdout,
  });
  const that = ["token == 'hush-hush'", 'list | map("length") | list == [10, 6]', 'list[0] is string'];
  const call = ['exec', 'a', '-i', 'hosts.yml', '--vault-id', 'pw', '-m', 'assert', '-a', JSON.stringify({ that })];
  expect(await copy.deployctl(call)).toMatchObject({ exitCode: 0 });
});

test('values from vault files are masked, with a warning', async () => {
  const sealed = await encryptVault(Buffer.from('token: hush-hush'), { id: 'default', password: Buffer.from('pw') });
  const secret = new Project({ hosts: 'a\n', pw: 'pw\n', 'group_vars/all.yml': sealed });
  const { stdout, stderr } = await secret.deployctl([
    'inventory',
    '-i',
    'hosts',
    '--host',
    'a',
    '--vault-password-file',
    'pw',
  ]);
  expect([JSON.parse(stdout), stderr]).toEqual([{ token: '********' }, expect.stringContaining('masked')]);
});

test('a broken inventory is shown with its line, and exits with 4', async () => {
  const { exitCode, stderr } = await new Project({ hosts: '[web]\na b\n' }).deployctl([
    'inventory',
    '-i',
    'hosts',
    '--list',
  ]);
  expect([exitCode, stderr]).toEqual([4, expect.stringMatching(/hosts:2:1\n.*\n +2 \| a b/)]);
});
