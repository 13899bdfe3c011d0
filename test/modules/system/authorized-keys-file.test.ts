import { expect, test } from 'vitest';
import { withoutKeys } from '../../../src/modules/system/ssh/authorized-keys-file.ts';

test("tidying never puts a key's free line before its restricted one", () => {
  const [restricted, free] = ['restrict ssh-ed25519 AAAA a\n', 'ssh-ed25519 AAAA a\n'];
  const old = { options: '', type: 'ssh-ed25519', key: 'BBBB', comment: '' };
  expect(withoutKeys(`${restricted}${free}${restricted}ssh-ed25519 BBBB b\n`, [old])).toBe(restricted + free);
});
