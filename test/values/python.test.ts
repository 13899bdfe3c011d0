import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ParseError, UserError } from '../../src/errors.ts';
import { dumpJson, parseJson } from '../../src/formats/json.ts';
import { splitWords } from '../../src/formats/words.ts';
import { compileRegex, escapeRegex } from '../../src/regex/regex.ts';
import { compare, contains, equal } from '../../src/values/compare.ts';
import { braceFormat, percentFormat } from '../../src/values/format.ts';
import { IpNetwork } from '../../src/values/ip-network.ts';
import { parseFloatText } from '../../src/values/numbers.ts';
import { repr } from '../../src/values/python.ts';
import { tuple } from '../../src/values/value.ts';
import { anyValue, awkwardText, SEEDED } from './arbitraries.ts';

describe('values', () => {
  test('print as in Python', () => {
    expect(repr([1e16, 1e-5, -0, 100, tuple([1n]), "it's", '\x7f\u200bé'])).toBe(
      `[1e+16, 1e-05, -0.0, 100.0, (1,), "it's", '\\x7f\\u200bé']`,
    );
  });

  test('compare as in Python', () => {
    expect(equal(2n ** 53n + 1n, 2 ** 53)).toBe(false);
    expect(equal([1n], tuple([1n]))).toBe(false);
    expect(contains(new Map([[1n, 'a']]), true)).toBe(true);
    expect(compare('\uffff', '😀')).toBeLessThan(0);
    expect(() => compare('1', 1n)).toThrow("'<' not supported between instances of 'str' and 'int'");
  });

  test('a float survives being printed, in full or with 17 digits', () => {
    fc.assert(
      fc.property(fc.double(), (number) => {
        expect(parseFloatText(repr(number))).toBe(number);
        expect(parseFloatText(percentFormat('%.17g', number))).toBe(number);
      }),
      SEEDED,
    );
  });

  test('a format cannot ask for endless padding', () => {
    expect(() => braceFormat('{:99999999999}', [1n], new Map())).toThrow(/limit/);
    expect(() => percentFormat('%.99999999999f', 1)).toThrow(/limit/);
  });
});

describe('JSON', () => {
  test('what is dumped is read as the same value', () => {
    fc.assert(
      fc.property(anyValue, fc.constantFrom(undefined, 2), fc.boolean(), (value, indent, ensureAscii) => {
        expect(repr(parseJson(dumpJson(value, { indent, ensureAscii })))).toBe(repr(value));
      }),
      SEEDED,
    );
  });

  test.each(['', '[1,]', '{"a" 1}', '01', '"\\x"', '"open', '['.repeat(100_000)])('refuses case %#', (text) => {
    expect(() => parseJson(text)).toThrow(ParseError);
  });
});

describe('shell words', () => {
  test('are split as by shlex', () => {
    expect(splitWords(`a"b c"'d' '' \\  "\\$\\"" #e`)).toEqual(['ab cd', '', ' ', '\\$"', '#e']);
    expect(splitWords('a "#" b#c d\ne', { comments: true })).toEqual(['a', '#', 'b', 'e']);
    expect(() => splitWords('a "b')).toThrow('No closing quotation');
  });

  test('come back from quoting', () => {
    fc.assert(
      fc.property(fc.array(awkwardText), (words) => {
        expect(splitWords(words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' '))).toEqual(words);
      }),
      SEEDED,
    );
  });
});

describe('regular expressions', () => {
  test('escaped text matches itself, even in verbose mode', () => {
    fc.assert(
      fc.property(awkwardText, (text) => compileRegex(`(?x)${escapeRegex(text)}`).fullMatch(text)?.text === text),
      SEEDED,
    );
  });

  test('any pattern either runs or is refused', () => {
    const pieces = [...'a.^$*+?|()[]{}-\\,1#', '(?:', '(?i:', '(?<=', '(?!', '(?P<n>', '(?P=n)', '\\W', '\\b', '{2}'];
    const isHandled = (pattern) => {
      try {
        return typeof compileRegex(pattern).sub('-', 'aé 1\n') === 'string';
      } catch (error) {
        return error instanceof UserError;
      }
    };
    const patterns = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 8 });
    fc.assert(fc.property(patterns, isHandled), { ...SEEDED, numRuns: 3000 });
  });

  test('a reference to a group that took no part does not match', () => {
    expect(compileRegex('(")?\\w+\\1').findAll('a "b"')).toEqual(['"']);
  });

  test.each([
    ['(a)?(?(1)b|c)', /conditional groups/],
    ['\\N{DASH}', /by name/],
  ])('%s is refused by name', (pattern, reason) => {
    expect(() => compileRegex(pattern)).toThrow(reason);
  });
});

test('an address survives being printed', () => {
  fc.assert(
    fc.property(fc.oneof(fc.ipV4(), fc.ipV6()), (text) => {
      const ip = IpNetwork.parse(text);
      expect(IpNetwork.parse(ip.withSuffix())).toEqual(ip);
    }),
    SEEDED,
  );
});
