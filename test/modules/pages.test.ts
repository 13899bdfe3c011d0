import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { modulePages, pagesFolder } from './pages.ts';

test('the module reference is current (npm run docs:modules)', async () => {
  const written = readdirSync(pagesFolder).map((name) => [name, readFileSync(join(pagesFolder, name), 'utf8')]);
  expect(Object.fromEntries(written)).toEqual(await modulePages());
});
