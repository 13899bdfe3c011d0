import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DELIBERATE } from './deliberate/index.ts';

test('each deliberate difference is documented', () => {
  const page = readFileSync('docs/compatibility.md', 'utf8').replace(/\s+/g, ' ');
  expect(DELIBERATE.map(({ documented }) => documented).filter((words) => !page.includes(words))).toEqual([]);
});
