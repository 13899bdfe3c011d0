import fc from 'fast-check';
import { expect, test } from 'vitest';
import { codecNamed } from '../../src/values/codecs.ts';

/** With what Python makes of the text. */
const SAMPLES = [
  ['cp1252', '€é', '80e9'],
  ['ISO-8859-15', '€œ', 'a4bd'],
  ['koi8_r', 'да', 'c4c1'],
  ['shift_jis', '日本', '93fa967b'],
  ['gbk', '你好', 'c4e3bac3'],
  ['utf-16-be', 'é€', '00e920ac'],
] as const;

test.each(SAMPLES)('%s writes what Python does, and reads back what it wrote', (name, sample, hex) => {
  const { encode, decode } = codecNamed(name);
  expect(encode(sample).toString('hex')).toBe(hex);
  const texts = fc.string({ unit: fc.constantFrom(...sample, ...'az09 =\n') });
  fc.assert(
    fc.property(texts, (text) => decode(encode(text)) === text),
    { seed: 1 },
  );
});

test('every documented code page is known', () => {
  const numbered = (prefix: string, numbers: number[]): string[] => numbers.map((number) => prefix + number);
  const names = [
    ...numbered('iso-8859-', [2, 3, 4, 5, 6, 7, 8, 10, 13, 14, 15]),
    ...numbered('cp', [866, 874, 1250, 1251, 1252, 1253, 1254, 1255, 1256, 1257, 1258]),
    ...['koi8-u', 'mac-roman', 'euc-jp', 'euc-kr', 'big5'],
  ];
  for (const name of names) expect(codecNamed(name).encode('a=1').toString(), name).toBe('a=1');
});

test('what a code page lacks is refused, never replaced', () => {
  expect(() => codecNamed('cp1252').encode('да')).toThrow("The character 'д' cannot be written");
  expect(() => codecNamed('gbk').decode(Buffer.of(0xc4))).toThrow('is not in gbk');
});
