// The launcher, around a small stand-in for the source, so that a build takes no time.
import { cpSync, readdirSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { $ } from 'zx';
import { packageRoot } from '../src/package-root.ts';
import { Project } from './project.ts';

const main = (word) => ({ 'src/cli/main.ts': `export const finished = console.log('${word}');` });

function checkout() {
  const project = new Project({
    'package.json': '{"type": "module"}',
    'src/index.ts': 'export const run = 1;',
    ...main('old'),
  });
  cpSync(join(packageRoot, 'src/launch'), project.path('src/launch'), { recursive: true });
  symlinkSync(join(packageRoot, 'node_modules'), project.path('node_modules'));
  const inProject = $({ cwd: project.folder, nothrow: true, quiet: true });
  const start = async (file = 'src/launch/cli.mjs') => (await inProject`${process.execPath} ${file}`).stdall.trim();
  return { project, inProject, start };
}

test('first uses may overlap, and later ones build nothing', async () => {
  const { project, start } = checkout();
  expect(await Promise.all([start(), start(), start()])).toEqual(['old', 'old', 'old']);
  const built = () => statSync(project.path('dist/deployctl.js')).ino;
  const before = built();
  project.write(main('old'));
  expect([await start('dist/cli.js'), built()]).toEqual(['old', before]);
});

test('an edit of the same length and time is run, of the source and of the bundle', async () => {
  const { project, start } = checkout();
  utimesSync(project.path('src/cli/main.ts'), 1, 1);
  await start();
  project.write(main('new'));
  utimesSync(project.path('src/cli/main.ts'), 1, 1);
  expect(await start('dist/cli.js')).toBe('new');
  writeFileSync(project.path('dist/deployctl.js'), project.read('dist/deployctl.js').replace('"new"', '"now"'));
  expect(await start()).toBe('now');
});

test('what a killed build left is built again', async () => {
  const { project, start } = checkout();
  await start();
  rmSync(project.path('dist/manifest.json'));
  writeFileSync(project.path('dist/deployctl.js'), '(');
  expect(await start()).toBe('old');
  expect(readdirSync(project.path('dist'))).toHaveLength(5);
});

test('a source that does not build never runs the old code', async () => {
  const { project, start } = checkout();
  await start();
  project.write({ 'src/cli/main.ts': '(' });
  expect(await start()).toContain('could not build itself');
});

test('in a read-only folder a current build runs, and a stale one is refused', async () => {
  const { project, inProject, start } = checkout();
  const script = `mount --bind -o ro dist dist && exec "$0" dist/cli.js`;
  const readOnly = async () => (await inProject`unshare -rm sh -c ${script} ${process.execPath}`).stdall.trim();
  await start();
  project.write(main('old'));
  expect(await readOnly()).toBe('old');
  project.write(main('new'));
  expect(await readOnly()).toMatch(/^\[ERROR\]: deployctl could not build itself: .*read-only file system/i);
});
