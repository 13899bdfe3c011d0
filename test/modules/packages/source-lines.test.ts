import fc from 'fast-check';
import { expect, test } from 'vitest';
import { linesOf } from '../../../src/host/text.ts';
import { parseSource, tidied } from '../../../src/modules/packages/apt/source-lines.ts';

const word = fc.constantFrom('deb', 'deb-src', '#', ' ', '  ', '\t', '[a=b]', 'http://a/', 'main', '\n', '\r\n');

test('tidying a list neither enables, disables nor alters a source', () => {
  const inUse = (text: string) =>
    linesOf(text).flatMap((line) =>
      [parseSource(line)].filter((found) => found?.enabled).map((found) => found?.source),
    );
  fc.assert(
    fc.property(fc.string({ unit: word, maxLength: 20 }), (text) => {
      fc.pre(!/deb(-src)?\s*(#|$)/m.test(text));
      expect(inUse(tidied(text))).toEqual(inUse(text));
    }),
    { seed: 1, numRuns: 300 },
  );
});
