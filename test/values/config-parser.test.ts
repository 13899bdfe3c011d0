import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ParseError } from '../../src/errors.ts';
import { type ConfigDialect, parseConfig } from '../../src/formats/config-parser.ts';

const read = (text: string, dialect?: ConfigDialect) =>
  Object.fromEntries(
    [...parseConfig(text, 'a.ini', dialect)].map(([name, section]) => [
      name,
      Object.fromEntries([...section].map(([key, entry]) => [key, entry.text])),
    ]),
  );

test("values go on over indented lines, and sections have DEFAULT's keys", () => {
  const text =
    '\uFEFF[s]\r\nKey: one\r\n  two\r\n# note\r\n\r\n  three\r\n\r\nurl = a=b ; c\r\n[DEFAULT]\r\nurl = no\r\nx = 1';
  expect(read(text).s).toEqual({ key: 'one\ntwo\n\nthree', url: 'a=b ; c', x: '1' });
  expect(read(text, { inlineComments: true, keepsCase: true }).s).toMatchObject({
    Key: 'one\ntwo\n\nthree',
    url: 'a=b',
  });
  expect(read('alone', { allowsNoValue: true, firstSection: 's' })).toEqual({ s: { alone: null } });
});

test.each([
  ['[s]\n[t]\n[s]', 3, /there twice/],
  ['[s]\na = 1\nA = 2', 3, /set twice/],
  ['[s]\n= 1', 2, /not a setting/],
])('%j is refused at its line', (text, line, message) => {
  expect(() => read(text)).toThrow(
    expect.objectContaining({ message: expect.stringMatching(message), position: expect.objectContaining({ line }) }),
  );
});

test('any text is read or refused, and the same with CRLF', () => {
  const lines = fc.array(fc.constantFrom('[s]', '[t]', 'a = 1', 'b:', '  c', ' d = 2', '', '; e', '[', '='));
  const outcome = (text: string) => {
    try {
      return read(text);
    } catch (error) {
      if (error instanceof ParseError) return error.position;
      throw error;
    }
  };
  fc.assert(
    fc.property(lines, (given) => void expect(outcome(given.join('\r\n'))).toEqual(outcome(given.join('\n')))),
    { seed: 1, numRuns: 300 },
  );
});
