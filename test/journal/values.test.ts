import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeValue, encodeValue } from '../../src/journal/values.ts';
import { tuple } from '../../src/values/value.ts';

const scalar = fc.oneof(
  fc.constant(null),
  fc.boolean(),
  fc.bigInt(),
  fc.integer().map(BigInt),
  fc.double(),
  fc.string({ unit: 'binary' }),
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    scalar,
    fc.array(tie('value')),
    fc.array(tie('value')).map(tuple),
    fc.array(fc.tuple(scalar, tie('value'))).map((pairs) => new Map(pairs)),
  ),
}));

test('a value comes back from the journal with its types', () => {
  fc.assert(
    fc.property(value, (given) => {
      const stored = JSON.parse(JSON.stringify(encodeValue(given)));
      expect(encodeValue(decodeValue(stored))).toEqual(encodeValue(given));
      expect(decodeValue(stored)).toEqual(given);
    }),
    { seed: 7 },
  );
});
