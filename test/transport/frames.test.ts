import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FrameReader, Marks } from '../../src/transport/frames.ts';

const marks = new Marks();
const prefix = `\x1e${marks.token}`;

function read(stream, cuts) {
  let seen = '';
  const reader = new FrameReader(marks, {
    data: (chunk) => {
      seen += chunk.toString('latin1');
    },
    mark: (word) => {
      seen += `«${word}»\u0100`;
    },
  });
  const bytes = Buffer.from(stream, 'latin1');
  const ends = [...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  for (const [index, end] of ends.entries()) reader.push(bytes.subarray(ends[index - 1] ?? 0, end));
  return seen;
}

test('data and marks come out as they went in, wherever the stream is cut', () => {
  const nearMark = fc.nat(prefix.length - 1).map((length) => prefix.slice(0, length));
  const bytes = fc.uint8Array().map((values) => Buffer.from(values).toString('latin1'));
  const data = fc
    .array(fc.oneof(bytes, nearMark, fc.constantFrom(';', marks.token)))
    .map((parts) => parts.join(''))
    .filter((text) => !text.includes(prefix));
  const frames = fc.array(fc.tuple(data, fc.constantFrom('e', 's0', 's255', '')));
  const isFaithful = (sent, cuts) => {
    const stream = sent.map(([text, word]) => `${text}${prefix}${word};`).join('');
    expect(read(stream, cuts)).toBe(sent.map(([text, word]) => `${text}«${word}»\u0100`).join(''));
  };
  fc.assert(fc.property(frames, fc.array(fc.nat(), { maxLength: 60, size: 'max' }), isFaithful), {
    seed: 3,
    numRuns: 2000,
  });
});

test('an echo of the code that prints a mark is not a mark, nor is the mark of another shell', () => {
  const text = `${marks.print('e')} \x1e${new Marks().token}e; and so on`;
  expect(read(text, [])).toBe(text);
});
