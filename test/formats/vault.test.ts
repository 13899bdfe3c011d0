import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encryptVault, Vault, VaultError } from '../../src/formats/vault.ts';
import { EncryptedText } from '../../src/values/data.ts';
import { UserFiles } from '../../src/vars/files.ts';
import { Project } from '../project.ts';

const dev = { id: 'dev', password: Buffer.from('one') };
const prod = { id: 'prod', password: Buffer.from('two') };
const sealed = (text, secret = dev) => encryptVault(Buffer.from(text), secret);

test('any bytes come back', async () => {
  await fc.assert(
    fc.asyncProperty(fc.uint8Array({ maxLength: 40 }), async (bytes) =>
      (await new Vault([dev]).decrypt(await sealed(bytes))).equals(bytes),
    ),
    { seed: 1, numRuns: 25 },
  );
});

test('a change to any character is noticed', async () => {
  const text = await sealed('secret');
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: text.indexOf('\n') + 1, max: text.length - 2 }), async (index) => {
      const altered = text.slice(0, index) + (text[index] === '1' ? '2' : '1') + text.slice(index + 1);
      await expect(new Vault([dev]).decrypt(altered)).rejects.toThrow(VaultError);
    }),
    { seed: 1, numRuns: 25 },
  );
});

test('every password is tried, unless ids must match', async () => {
  const mislabelled = await sealed('x', { ...prod, id: 'dev' });
  expect(String(await new Vault([dev, prod]).decrypt(mislabelled))).toBe('x');
  await expect(new Vault([dev, prod], true).decrypt(mislabelled)).rejects.toThrow(/no vault password fits/);
  await expect(new Vault().decrypt(mislabelled)).rejects.toThrow(/no vault password was given/);
});

test('what is decrypted is marked as secret, also from a file with a BOM and CRLF', async () => {
  const project = new Project({
    'vault.yml': `\uFEFF${(await sealed('db: {password: hunter2, pin: 123456}')).replaceAll('\n', '\r\n')}`,
    'plain.yml': 'visible: text',
    key: await sealed('key material\n'),
  });
  const marked = [];
  const files = new UserFiles(new Vault([dev]), (text) => marked.push(text));
  await files.loadVariables(project.path('vault.yml'));
  await files.loadVariables(project.path('plain.yml'));
  await files.read(project.path('key'));
  await files.decrypt(new EncryptedText(await sealed('inline')));
  expect(marked).toEqual(['hunter2', '123456', 'key material', 'inline']);
});

test.each(['*Xq7wLk', '!!int Xq7wLk', '!Xq7wLk'])(
  'the error for %s in a vault file does not quote it',
  async (value) => {
    const project = new Project({ 'vault.yml': await sealed(`a: 1\nword: ${value}\n`) });
    const loading = new UserFiles(new Vault([dev]), () => {}).load(project.path('vault.yml'));
    await expect(loading).rejects.toMatchObject({ message: expect.not.stringContaining('Xq7'), position: { line: 2 } });
  },
);
