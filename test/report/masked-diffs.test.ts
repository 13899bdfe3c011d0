import { expect, test } from 'vitest';
import { maskedDiffLines } from '../../src/report/masked-diffs.ts';

test('the value that a vaulted one replaces is masked too', () => {
  const diff = { subject: 'a.conf', before: 'port 1\nauth_pass earlier\n', after: 'port 2\nauth_pass ********\n' };
  expect(maskedDiffLines({ kind: 'file', summary: '', diff }, 0).slice(3)).toEqual([
    '-port 1',
    '-auth_pass ********',
    '+port 2',
    '+auth_pass ********',
  ]);
});
