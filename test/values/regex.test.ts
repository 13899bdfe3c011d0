import { expect, test } from 'vitest';
import { evaluateSuspending } from '../../src/controller/suspension.ts';
import { compileRegex } from '../../src/regex/regex.ts';
import { RegexTranslator } from '../../src/regex/translator.ts';

const stepsOf = (pattern: string, length: number) => new RegexTranslator(pattern, '', true).effort.steps(length);

test.each([String.raw`^v?(\d+)\.(\d+)\.(\d+)$`, '^(.*)-(.*)$', String.raw`^#?\s*(Port|ListenAddress)\b`, '(ab)+'])(
  '%s needs no guard on a line of text',
  (pattern) => expect(stepsOf(pattern, 80)).toBeLessThan(1e7),
);

test.each(['(a+)+$', '(a|a)*b', '(a?){30}a{30}', '(?:(?=a*)a*){2,}b', `${'a?'.repeat(40)}b`, `${'.*'.repeat(12)}b`])(
  '%s is known to be able to run away',
  (pattern) => expect(stepsOf(pattern, 80)).toBeGreaterThan(2e7),
);

test('a search that moves to a thread gives the same matches', async () => {
  const text = `${'a'.repeat(21)}! ab aab`;
  expect(await evaluateSuspending(() => compileRegex('(?P<run>(a+)+)b').sub(String.raw`<\g<run>>`, text))).toBe(
    `${'a'.repeat(21)}! <a> <aa>`,
  );
});
