import { expect, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { projectFor, RUN } from './play.ts';

const PASSWORD = 'correct horse';
const NOISY = `
  echo 'Authorised use only. Password:' >/etc/banner
  echo 'echo Welcome; printf "\\036\\377[sudo] password for ops: " >&2; printf "no newline"' >/home/ops/.bashrc`;
const lab = await useLab({
  hosts: [
    { setup: 'ln -sf bash /bin/sh' },
    {
      setup: `echo 'ops ALL=(ALL) ALL' >/etc/sudoers.d/ops; echo 'ops:${PASSWORD}' | chpasswd; ${NOISY}`,
      sshdConfig: ['Banner /etc/banner'],
    },
    { setup: `echo 'Defaults requiretty' >/etc/sudoers.d/tty` },
    { setup: `usermod -s /bin/tcsh ops; echo 'echo Welcome' >/home/ops/.cshrc` },
  ],
});
const [plain, noisy, requiretty, tcsh] = lab.hosts;
const play = (host, tasks, vars = {}, files = {}) =>
  projectFor(lab, tasks, { hosts: [host], vars }, files).deployctl(RUN);

test.each([
  ['a banner and a noisy profile', noisy],
  ['requiretty', requiretty],
  ['a login shell that is not POSIX', tcsh],
])('%s changes no result', async (_, host) => {
  const content = 'it\'s "quoted" !$HOME\r\n\\n';
  const tasks = [
    { copy: { content, dest: '/srv/file' } },
    { shell: 'id -un; echo warning >&2', register: 'result' },
    { assert: { that: ['result.stdout == "root"', 'result.stderr == "warning"'] } },
  ];
  const { exitCode, output } = await play(host, tasks, { ansible_become_password: PASSWORD });
  expect(exitCode, output).toBe(0);
  expect(await host.read('/srv/file')).toBe(content);
});

test.each([
  ['Incorrect sudo password', { ansible_become_password: 'battery staple' }],
  ['Missing sudo password', {}],
])('%s is a failure, not an unreachable host', async (message, vars) => {
  const { exitCode, output, recap } = await play(noisy, [{ ping: {} }], vars);
  expect(output).toContain(message);
  expect(output).not.toContain('battery');
  expect([exitCode, recap.h2]).toMatchObject([2, { failed: 1, unreachable: 0 }]);
});

test.each([
  ['No space left on device', 'cat /dev/zero >/mnt/filler || :'],
  ['Read-only file system', 'mount -o remount,ro /mnt'],
])('%s: commands still run, and a write fails and leaves the old file', async (message, spoil) => {
  const everywhere = 'for folder in /tmp /var/tmp /var/lib; do';
  await plain.run(`mount -t tmpfs -o size=1m tmpfs /mnt; mkdir /mnt/data /mnt/empty; echo old >/mnt/data/file; ${spoil}
    ${everywhere} mount --bind /mnt/empty $folder; done`);
  const tasks = [
    { command: { cmd: 'cat', stdin: 'text' }, register: 'result', failed_when: 'result.stdout != "text"' },
    { copy: { src: 'new', dest: '/mnt/data/file' } },
  ];
  const { exitCode, output, recap } = await play(plain, tasks, {}, { 'files/new': 'new\n'.repeat(500_000) });
  const left = await plain.run(
    `ls -A /mnt/data; cat /mnt/data/file; ${everywhere} umount -l $folder; done; umount -l /mnt`,
  );
  expect(output).toContain(message);
  expect([exitCode, recap.h1]).toMatchObject([2, { ok: 1, failed: 1 }]);
  expect(left).toBe('file\nold');
});

test('a command that prints without end is stopped, and the next task runs', async () => {
  const tasks = [
    { command: 'yes flood', ignore_errors: true },
    { shell: 'yes >&2', ignore_errors: true },
    { shell: '! grep -x yes /proc/[0-9]*/comm' },
  ];
  const { output, recap } = await play(plain, tasks);
  expect(output).toContain('printed more than 64 MiB');
  expect(recap.h1, output).toMatchObject({ ignored: 2, failed: 0, unreachable: 0 });
});

test('output that is not UTF-8 keeps the text around it', async () => {
  const tasks = [
    { shell: String.raw`printf 'a\377\376\000b'`, register: 'result' },
    { assert: { that: ['result.stdout[0] == "a"', 'result.stdout[-1] == "b"', 'result.stdout | length == 5'] } },
  ];
  const { exitCode, output } = await play(plain, tasks);
  expect(exitCode, output).toBe(0);
});
