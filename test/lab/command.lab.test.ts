import { existsSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { $ } from 'zx';
import { keptFolder } from './sandbox.ts';

test('a lab with a name is gone after a start that failed or was killed, and stays after one that worked', async () => {
  const name = `test-${process.pid}`;
  const command = (...args) =>
    $({ quiet: true, nothrow: true })`${process.execPath} --import=tsx test/lab/command.ts ${args}`;
  onTestFinished(() => command('down', name));
  const owner = `const { Lab } = await import('${new URL('lab.ts', import.meta.url)}');
      await Lab.start({ keepAs: '${name}' });
      console.log('started');`;
  for (const end of ["throw new Error('a later step failed')", "process.kill(process.pid, 'SIGKILL')"]) {
    const run = $({ quiet: true, nothrow: true });
    const { ok, stdout } = await run`${process.execPath} --import=tsx --input-type=module --eval ${owner + end}`;
    expect({ ok, stdout }).toEqual({ ok: false, stdout: 'started\n' });
  }

  expect(await command('up', name)).toMatchObject({ exitCode: 0 });
  expect((await command('up', name)).stderr).toContain('already up');
  expect((await command('enter', name, 'h1', 'hostname')).stdout).toBe('h1\n');
  expect(await command('down', name)).toMatchObject({ exitCode: 0 });
  expect(existsSync(keptFolder(name))).toBe(false);
});
