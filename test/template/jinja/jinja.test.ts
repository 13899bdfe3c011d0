import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { generate } from './generate.ts';
import { RECORDED_COUNT, RECORDED_FILE, RECORDED_SEED, render } from './render.ts';

test('generated templates give what Jinja gave', () => {
  const recorded = JSON.parse(readFileSync(RECORDED_FILE, 'utf8'));
  const results = generate(RECORDED_SEED, RECORDED_COUNT).map((each, index) => ({
    ...each,
    ours: render(each),
    jinja: recorded[index],
  }));
  expect(results.filter(({ ours, jinja }) => ours !== jinja)).toEqual([]);
});
