import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import nunjucks from 'nunjucks';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { packageRoot } from '../../src/package-root.ts';
import { entryPoints, pageFile, roleDefaults, roleNames, rolePage } from './pages.ts';

const read = (path) => readFileSync(join(packageRoot, path), 'utf8');
const templates = readdirSync(join(packageRoot, 'templates'), { recursive: true }).filter((path) =>
  path.endsWith('.njk'),
);

test.each(roleNames())('the page of %s is current (npm run docs:roles)', (role) => {
  expect(readFileSync(pageFile(role), 'utf8')).toBe(rolePage(role));
});

test.each(roleNames())('every default of %s is in its argument specs', (role) => {
  const described = Object.values(entryPoints(role)).flatMap((entry) => Object.keys(entry.options ?? {}));
  expect(Object.keys(roleDefaults(role)).filter((name) => !described.includes(name))).toEqual([]);
});

test.each(templates)('stock Nunjucks parses %s', (template) => {
  expect(nunjucks.parser.parse(read(join('templates', template))).children).not.toHaveLength(0);
});

test('the collection has the version of the package', () => {
  expect(parse(read('galaxy.yml')).version).toBe(JSON.parse(read('package.json')).version);
});
