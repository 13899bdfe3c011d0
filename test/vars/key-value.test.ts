import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ParseError } from '../../src/errors.ts';
import { parseKeyValues } from '../../src/vars/key-value.ts';

test.each([
  ['a=1 b="two words"', { a: '1', b: 'two words' }, ''],
  ["a={{ x | default('p q') }} {{ y == 1 }}", { a: "{{ x | default('p q') }}" }, '{{ y == 1 }}'],
  ['seen_{{ kind }}=yes', { 'seen_{{ kind }}': 'yes' }, ''],
  ['a="x\\ty\\"z" b=', { a: 'x\ty"z', b: '' }, ''],
  ['echo a \\\n  b', {}, 'echo a  b'],
  ['echo  "k=v"', {}, 'echo  "k=v"'],
])('%s', (text, pairs, rest) => {
  expect(parseKeyValues(text)).toEqual({ pairs: new Map(Object.entries(pairs)), rest });
});

test('a command without options is kept to the letter, or refused for an open quote', () => {
  const command = fc.string({ unit: fc.constantFrom(...'ab =\n\t"\'\\{}%#$') }).map((text) => `x${text}`);
  fc.assert(
    fc.property(command, (text) => {
      // A backslash that stands alone continues the line.
      fc.pre(!/[ \n]\\([ \n]|$)/.test(text));
      try {
        expect(parseKeyValues(text, () => false).rest).toBe(text);
      } catch (error) {
        if (!(error instanceof ParseError && /["']/.test(text))) throw error;
      }
    }),
    { seed: 3, numRuns: 1000 },
  );
});
