import { expect, test } from 'vitest';
import { runCli } from '../project.ts';

test('doc describes a module by its short name, and suggests one for a mistyped name', async () => {
  const { stdout } = await runCli({}, ['doc', 'template', '-i', 'hosts']);
  expect(stdout).toMatch(
    /^ansible.builtin.template\n.*\n {2}src \(path, required\)\n.*trim_blocks \(bool, default `true`\)/s,
  );
  expect((await runCli({}, ['doc', 'tempalte'])).stderr).toContain("Did you mean 'template'?");
});
