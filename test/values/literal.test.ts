import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseLiteral } from '../../src/values/literal.ts';
import { fromPlain } from '../../src/values/plain.ts';
import { repr } from '../../src/values/python.ts';

test.each([
  ['1_000', '1000'],
  ['- 0x10', '-16'],
  ['1.', '1.0'],
  ['(1)', '1'],
  ['1,', '(1,)'],
  ['()', '()'],
  ['[]', '[]'],
  [`r'\\n' "\\x41" '''"'''`, `'\\\\nA"'`],
  ["{1: None, 'a': [True,],} # note", "{1: None, 'a': [True]}"],
])('%s is %s', (text, shown) => expect(repr(parseLiteral(text))).toBe(shown));

test.each([
  '',
  '# note',
  '007',
  '1.2.3',
  'true',
  'Truest',
  '1 2',
  '[1,,]',
  '[a]',
  '{{ 1 }}',
  "'open",
  '--1',
  "'\\x4'",
  '1+1',
])('%j is no literal', (text) => expect(parseLiteral(text)).toBeUndefined());

test('reads back whatever repr writes', () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: 'binary' }), (data) => {
      const written = repr(fromPlain(data));
      expect(repr(parseLiteral(written))).toBe(written);
    }),
    { seed: 7, numRuns: 300 },
  );
});
