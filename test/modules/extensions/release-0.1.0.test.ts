import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../../src/package-root.ts';
import { compile } from '../../compile.ts';
import { Project } from '../../project.ts';

const SAMPLES = join(import.meta.dirname, 'release-0.1.0');
const MODULE = join(SAMPLES, 'site_file.ts');

test.each([join(SAMPLES, 'api.d.ts'), join(packageRoot, 'src/api.d.ts')])('the module compiles against %s', (api) => {
  expect(compile(MODULE, { deployctl: [api] })).toBe('');
});

test('it runs unchanged, in check mode and for real, and is rolled back', async () => {
  const project = new Project({
    'library/site_file.ts': readFileSync(MODULE, 'utf8'),
    old: 'obsolete',
    'site.yml': `
- hosts: a
  gather_facts: false
  vars:
    plain: {n: "{{ 1 + 1 }}"}
    computed: "{{ lookup('pipe', 'echo >> lookups; echo slow') }}"
  tasks:
    - site_file: {dest: out, token: hunter22, labels: {k: [1]}}
      register: made
    - debug: {var: made}
`,
  });
  const run = (...flags) => project.deployctl(['run', 'site.yml', '-i', 'a,', '-c', 'local', ...flags]);
  const content = 'a 3 out err [{"n":2},"slow","none"]\n';

  const check = await run('--check', '--diff');
  // The module is given a secret, so what it writes is masked.
  expect([check.recap.a?.changed, check.output]).toEqual([1, expect.stringContaining('+******** out ********')]);
  expect(['out', 'old', 'log'].filter((name) => existsSync(project.path(name)))).toEqual(['old']);
  expect(project.read('lookups')).toBe('\n');

  const first = await run('-vv');
  expect(first.output).toContain('"summary": "write out"');
  expect(first.output).not.toContain('hunter22');
  expect([project.read('out'), statSync(project.path('out')).mode & 0o777]).toEqual([content, 0o640]);
  expect([project.read('log'), existsSync(project.path('old'))]).toEqual(['hunter22', false]);

  // The module's last change is a command.
  await project.deployctl(['rollback', '--yes', '--force']);
  expect([existsSync(project.path('out')), project.read('old')]).toEqual([false, 'obsolete']);
  await run();
  expect((await run()).recap.a.changed).toBe(0);
});
