import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EncryptedText } from '../../src/values/data.ts';
import { encryptVault, Vault, VaultError } from '../../src/values/vault.ts';
import { UserFiles } from '../../src/vars/files.ts';
import { Project } from '../project.ts';

const dev = { id: 'dev', password: Buffer.from('one') };
const prod = { id: 'prod', password: Buffer.from('two') };
const sealed = (text, secret = dev) => encryptVault(Buffer.from(text), secret);

test('any bytes come back', () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 40 }), (bytes) => new Vault([dev]).decrypt(sealed(bytes)).equals(bytes)),
    { seed: 1, numRuns: 25 },
  );
});

test('a change to any character is noticed', () => {
  const text = sealed('secret');
  fc.assert(
    fc.property(fc.integer({ min: text.indexOf('\n') + 1, max: text.length - 2 }), (index) => {
      const altered = text.slice(0, index) + (text[index] === '1' ? '2' : '1') + text.slice(index + 1);
      expect(() => new Vault([dev]).decrypt(altered)).toThrow(VaultError);
    }),
    { seed: 1, numRuns: 25 },
  );
});

test('every password is tried, unless ids must match', () => {
  const mislabelled = sealed('x', { ...prod, id: 'dev' });
  expect(new Vault([dev, prod]).decrypt(mislabelled).toString()).toBe('x');
  expect(() => new Vault([dev, prod], true).decrypt(mislabelled)).toThrow(/no vault password fits/);
  expect(() => new Vault().decrypt(mislabelled)).toThrow(/no vault password was given/);
});

test('what is decrypted is marked as secret, also from a file with a BOM and CRLF', () => {
  const project = new Project({
    'vault.yml': `\uFEFF${sealed('db: {password: hunter2, pin: 123456}').replaceAll('\n', '\r\n')}`,
    'plain.yml': 'visible: text',
    key: sealed('key material\n'),
  });
  const marked = [];
  const files = new UserFiles(new Vault([dev]), (text) => marked.push(text));
  files.loadVariables(project.path('vault.yml'));
  files.loadVariables(project.path('plain.yml'));
  files.read(project.path('key'));
  files.decrypt(new EncryptedText(sealed('inline')));
  expect(marked).toEqual(['hunter2', '123456', 'key material', 'inline']);
});
