import fc from 'fast-check';
import { expect, test } from 'vitest';
import { linesOf } from '../../src/host/text.ts';
import { decodeText, encodeText } from '../../src/values/bytes.ts';

test('any bytes survive being read as lines and written again', () => {
  const piece = fc.oneof(
    fc.uint8Array({ maxLength: 4 }),
    fc.string({ unit: 'binary', maxLength: 3 }),
    fc.constant('\n'),
  );
  const property = fc.property(fc.array(piece), (pieces) => {
    const bytes = Buffer.concat(pieces.map((each) => Buffer.from(each)));
    expect(encodeText(linesOf(decodeText(bytes)).join(''))).toEqual(bytes);
  });
  fc.assert(property, { seed: 3, numRuns: 500 });
});

test('text beside a stray byte is still text', () => {
  expect(decodeText(Buffer.from([0xe9, ...Buffer.from('é東')]))).toBe('\udce9é東');
});
