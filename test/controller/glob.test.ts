import { expect, test } from 'vitest';
import { globToRegExp } from '../../src/controller/glob.ts';

test.each([
  ['*.yml', ['a.yml', '.yml', 'a/b.yml'], ['a.yaml', 'ayml', 'a.yml.bak']],
  ['a?c', ['abc', 'a😀c'], ['ac']],
  ['[a-c]x[!0-9]', ['bxy'], ['dxy', 'bx1']],
  ['[]^]', [']', '^'], ['a']],
  ['[z-a]', [], ['m', '-']],
  ['a[b', ['a[b'], ['ab']],
  ['*a*ab*c', ['aabc', 'xaxabxcc'], ['abc']],
  ['*a*a*a*a*a*a*a*a*a*a*b', [], ['a'.repeat(200)]],
])('%s', (glob, matching, others) => {
  expect([...matching, ...others].filter((text) => globToRegExp(glob).test(text))).toEqual(matching);
});
