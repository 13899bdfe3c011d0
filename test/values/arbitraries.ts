import fc from 'fast-check';

export const SEEDED = { seed: 20, numRuns: 300 };

const AWKWARD = [...'a1 :#-?,[]{}\'"\\\n\t~é😀', 'word', ': ', ' #', 'yes', '1.5', '---', '\n\n', '2024-01-01', '<<'];

/** Text made of the pieces that quoting tends to get wrong. */
export const awkwardText = fc.string({ unit: fc.constantFrom(...AWKWARD), maxLength: 30 });

export const anyValue = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(awkwardText, fc.bigInt(), fc.double(), fc.boolean(), fc.constant(null)),
    fc.array(tie('value'), { maxLength: 4 }),
    fc.array(fc.tuple(awkwardText, tie('value')), { maxLength: 4 }).map((entries) => new Map(entries)),
  ),
})).value;
