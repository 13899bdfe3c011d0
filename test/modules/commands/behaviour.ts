import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';

export function describeCommandModules(open) {
  describe('command modules', () => {
    test('a command costs one request, and one that need not run costs one too', async () => {
      const site = await open('touch "a b.done"');
      const requests = await site.countRequests(async () => {
        const result = await site.run('command', { argv: ['printf', '%s|', '*', '$UNSET$PPID$_', '; id', ''] });
        expect(result).toMatchObject({ changed: true, rc: 0, stdout: '*|$UNSET$PPID$_|; id||' });
        expect((await site.run('shell', { cmd: 'false', creates: 'a *.d[a-z]ne' })).changed).toBe(false);
      });
      expect(requests).toBe(2);
    });

    test("a program that cannot start is told apart from one's own status", async () => {
      const site = await open('touch plain');
      expect(await site.attempt('command', { cmd: 'no-such' })).toMatchObject({
        rc: 2,
        msg: expect.stringContaining("'no-such'"),
      });
      expect(await site.attempt('command', { cmd: './plain' })).toMatchObject({ rc: 13, changed: false });
      expect(await site.attempt('shell', { cmd: 'no-such' })).toMatchObject({ rc: 127, changed: true });
      expect((await site.attempt('shell', { cmd: 'touch ran', chdir: 'none' })).msg).toContain('cannot enter none');
      expect(await site.sh('ls')).toBe('plain\n');
    });

    test("with no_log, shell code is in no process's command line", async () => {
      const site = await open();
      const cmd = 'cat /proc/$$/cmdline; env; : hunter2';
      expect((await site.run('shell', { cmd })).stdout).toContain('hunter2');
      expect((await site.run('shell', { cmd }, { noLog: true })).stdout).not.toContain('hunter2');
    });

    test('a script is run and removed', async () => {
      const site = await open();
      writeFileSync(`${site.controllerFolder}/my script`, '#!/bin/sh\necho "$0"; echo "$1" >&2\n');
      const { stdout, stderr } = await site.run('script', { cmd: "'my script' 'a b'" });
      expect(stderr).toBe('a b\n');
      expect((await site.host().observe(stdout.trim())).facts).toBeUndefined();
    });

    test('a script is not run again once what its `creates` stands for exists', async () => {
      const site = await open();
      writeFileSync(`${site.controllerFolder}/once`, '#!/bin/sh\necho ran\n');
      for (const creates of ['~', '$HOME', '/et?'])
        expect(await site.run('script', { cmd: 'once', creates }), creates).toMatchObject({ skipped: true });
      expect((await site.run('script', { cmd: 'once', creates: '~/not-made-*' })).stdout).toBe('ran\n');
    });

    test('a job outlives its task, and one past its limit is killed with its children', async () => {
      const site = await open();
      const cmd = 'until [ -e go ]; do sleep 0.1; done; cat';
      const { ansible_job_id: jid } = await site.run(
        'shell',
        { cmd, stdin: 'input' },
        { async: { limit: 170, poll: 0 } },
      );
      expect((await site.run('async_status', { jid })).finished).toBe(false);
      await site.sh('touch go');
      await expect
        .poll(() => site.run('async_status', { jid }), { timeout: 120_000 })
        .toMatchObject({ stdout: 'input' });

      const late = await site.attempt(
        'shell',
        { cmd: 'sleep 170 & echo $! > pid; wait' },
        { async: { limit: 1, poll: 1 } },
      );
      expect(late.msg).toBe('async task did not complete within the requested time - 1s');
      const sleepers = () => site.sh('[ ! -s pid ] || cat /proc/$(cat pid)/cmdline 2>/dev/null || :');
      await expect.poll(sleepers, { timeout: 120_000 }).toBe('');
    });
  });
}
