import {
  chmodSync,
  closeSync,
  existsSync,
  linkSync,
  lstatSync,
  openSync,
  readFileSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { encryptVault, Vault } from '../../src/formats/vault.ts';
import { loadYaml } from '../../src/formats/yaml-load.ts';
import { waitFor } from '../lab/wait.ts';
import { Project } from '../project.ts';

const secret = (password, id = 'default') => ({ id, password: Buffer.from(password) });
const sealed = (text, id) => encryptVault(Buffer.from(text), secret('one', id));
const opened = async (text, password = 'one') => String(await new Vault([secret(password)]).decrypt(text));

function setUp(files) {
  const project = new Project({ pw: 'one\r\n', pw2: 'two', ...files });
  const args = (words) => ['vault', ...words.split(' '), '--vault-password-file', 'pw'];
  const editor = (body) => {
    project.write({ editor: `echo "$1" > edited-path; ${body}` });
    return { env: { EDITOR: 'sh editor' } };
  };
  const textIsGone = () => !existsSync(dirname(project.read('edited-path').trim()));
  return { project, args, editor, textIsGone, vault: (words, options) => project.deployctl(args(words), options) };
}

test('encrypt and decrypt keep the bytes, the mode and a link', async () => {
  const { project, vault } = setUp({ real: 'a: é\r\n' });
  chmodSync(project.path('real'), 0o640);
  symlinkSync('real', project.path('link'));
  await vault('encrypt link');
  expect(await opened(project.read('real'))).toBe('a: é\r\n');
  await vault('decrypt link');
  expect([project.read('real'), statSync(project.path('real')).mode & 0o777]).toEqual(['a: é\r\n', 0o640]);
  expect(lstatSync(project.path('link')).isSymbolicLink()).toBe(true);
});

test('encrypt overwrites the plain text, unless another name leads to it', async () => {
  const { project, vault } = setUp({ alone: 'plain text', linked: 'plain text' });
  linkSync(project.path('linked'), project.path('other'));
  const old = openSync(project.path('alone'), 'r');
  await vault('encrypt alone linked');
  const left = readFileSync(old, 'latin1');
  closeSync(old);
  expect([left.length, left === 'plain text']).toEqual([10, false]);
  expect([await opened(project.read('alone')), project.read('other')]).toEqual(['plain text', 'plain text']);
});

test('a mistake in one file changes none', async () => {
  const { project, vault } = setUp({ a: 'plain', b: await sealed('x') });
  expect(await vault('encrypt a b')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('b is encrypted already'),
  });
  expect((await vault('decrypt b a')).stderr).toContain('a: This is not vault data');
  expect([project.read('a'), await opened(project.read('b'))]).toEqual(['plain', 'x']);
});

test('edit keeps the vault id and leaves no plain text', async () => {
  const { project, vault, editor, textIsGone } = setUp({ f: await sealed('a\n', 'prod') });
  await vault('edit f', editor('echo b >> "$1"; cp "$1" "$1~"'));
  expect([project.read('f').split('\n')[0], await opened(project.read('f'))]).toEqual([
    '$ANSIBLE_VAULT;1.2;AES256;prod',
    'a\nb\n',
  ]);
  expect(textIsGone()).toBe(true);
});

test('an edit that is ended by a signal changes nothing and leaves no plain text', async () => {
  const before = await sealed('a');
  const { project, args, editor, textIsGone } = setUp({ f: before });
  const running = project.startDeployctl(args('edit f'), editor('echo b > "$1"; touch waiting; exec sleep 100'));
  await waitFor('the editor', async () => existsSync(project.path('waiting')));
  running.child.kill('SIGTERM');
  expect([(await running.result).exitCode, project.read('f'), textIsGone()]).toEqual([1, before, true]);
});

test('create writes a private file, and rekey changes its password', async () => {
  const { project, vault, editor } = setUp({});
  await vault('create f', editor('echo new > "$1"'));
  expect(statSync(project.path('f')).mode & 0o777).toBe(0o600);
  await vault('rekey f --new-vault-password-file pw2');
  expect(await opened(project.read('f'), 'two')).toBe('new\n');
});

test('encrypt_string prints YAML, and wants to know which password to use', async () => {
  const { vault } = setUp({});
  const { stdout } = await vault('encrypt_string first -n a --stdin-name b', { input: 'second' });
  const printed = [...loadYaml(stdout, 'out')].map(async ([name, value]) => [name, await opened(value.ciphertext)]);
  expect(await Promise.all(printed)).toEqual([
    ['a', 'first'],
    ['b', 'second'],
  ]);
  expect((await vault('encrypt_string x --vault-id other@pw2')).stderr).toContain('--encrypt-vault-id: other, default');
});

test('a password file that is executable by mistake is not run', async () => {
  const { project, vault } = setUp({ f: await sealed('x'), pw: 'hush-hush' });
  chmodSync(project.path('pw'), 0o755);
  const { output } = await vault('view f');
  expect([output.includes('chmod -x'), output.includes('hush-hush')]).toEqual([true, false]);
});
