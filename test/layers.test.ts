import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../src/package-root.ts';

const LAYERS =
  'index.ts cli report doctor compat preview plan journal engine modules python kube host transport playbook inventory vars template http formats regex values controller'.split(
    ' ',
  );
const source = join(packageRoot, 'src');
const files = readdirSync(source, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));

function importsOf(file: string, pattern: RegExp) {
  const text = readFileSync(join(source, file), 'utf8');
  return [...text.matchAll(pattern)].map(([, path]) => relative(source, join(source, dirname(file), path)));
}

/** The files directly in src/ lie below every layer. */
function depthOf(file: string) {
  const index = LAYERS.indexOf(file.split('/')[0]);
  return index < 0 ? LAYERS.length : index;
}

test('every folder is a layer, and imports point down', () => {
  expect(files.filter((file) => file.includes('/') && depthOf(file) === LAYERS.length)).toEqual([]);
  const upward = files.flatMap((file) =>
    importsOf(file, /(?:from |import\()'(\.[^']*\.ts)'/g)
      .filter((target) => depthOf(target) < depthOf(file))
      .map((target) => `${file} -> ${target}`),
  );
  expect(upward).toEqual([]);
});

test('no files load each other in a cycle', () => {
  const cycles = [];
  const done = new Set();
  const visit = (file: string, trail: string[]) => {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(' -> '));
    else if (!done.has(file)) {
      for (const target of importsOf(file, /^(?:import|export) (?!type )[^';]*from '(\.[^']*\.ts)'/gm))
        visit(target, [...trail, file]);
      done.add(file);
    }
  };
  for (const file of files) visit(file, []);
  expect(cycles).toEqual([]);
});
