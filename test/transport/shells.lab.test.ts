import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { BecomeError } from '../../src/transport/contract.ts';
import { useLab } from '../lab/use-lab.ts';
import { code, openPool, output, targetOf } from './connect.ts';

const PASSWORD = `it's a "pass" $word`;
const setup = `
  for user in asks term csh; do
    useradd -m -s /bin/bash $user
    cp -r /home/ops/.ssh /home/$user; chown -R $user /home/$user
  done
  usermod -s /bin/tcsh csh
  printf '%s\\n' 'asks ALL=(ALL) ALL' 'term ALL=(ALL) ALL' 'Defaults:term requiretty, use_pty' 'csh ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/more
  printf '%s\\n' 'permit nopass ops' 'permit asks' >/etc/doas.conf
  sed -i 's/pam_unix.so/& nodelay/' /etc/pam.d/common-auth
  chpasswd <<'END'
${['root', 'asks', 'term'].map((user) => `${user}:${PASSWORD}`).join('\n')}
END`;
const lab = await useLab({ hosts: [{ setup }, { setup: 'ln -sf bash /bin/sh' }, { busybox: true }] });
const [dash, bash, busybox] = lab.hosts;
const sudo = { method: 'sudo', user: 'root' };
const connect = (host, more = {}) => openPool().get(targetOf(lab, host, more));

describe.each([
  ['dash', dash, {}, sudo],
  ['bash', bash, {}, sudo],
  ['BusyBox', busybox, {}, sudo],
  ['tcsh as the login shell', dash, { user: 'csh' }, sudo],
  ['the system ssh', dash, { kind: 'openssh' }, undefined],
  ['a terminal, for requiretty', dash, { user: 'term' }, { ...sudo, password: PASSWORD }],
  ['a terminal of the system ssh', dash, { kind: 'openssh', user: 'term' }, { ...sudo, password: PASSWORD }],
])('%s', { concurrent: true }, (_, host, more, become) => {
  test('carries the whole protocol', async ({ expect, onTestFinished }) => {
    const connection = openPool({}, onTestFinished).get(targetOf(lab, host, more));
    const run = (request) => connection.request(request, become);
    const text = async (script) => {
      const { status, stdout, stderr } = await run({ script: code(script) });
      return [status, stdout.toString(), stderr.toString()];
    };
    for (const wellBehaved of [true, false]) {
      for (const stdin of [Buffer.concat([Buffer.from('\n~.\x03\x04\r'), randomBytes(5000)]), randomBytes(1_000_000)]) {
        expect((await run({ script: code('cat'), stdin, wellBehaved })).stdout.equals(stdin)).toBe(true);
        expect((await run({ script: code('cat >&2'), stdin, wellBehaved })).stderr.equals(stdin)).toBe(true);
      }
    }
    expect((await run({ script: code('if ( "') })).status).toBe(2);
    expect(await text('cat; printf "é\\r"; printf err >&2; exit 7')).toEqual([7, 'é\r', 'err']);
    expect(await text('sleep 1000 & echo out; echo err >&2')).toEqual([0, 'out\n', 'err\n']);

    const controller = new AbortController();
    let pid = 0;
    const onOutput = (chunk) => {
      pid ||= Number(chunk);
      controller.abort(new Error('enough'));
    };
    await expect(
      run({ script: code(`sh -c 'echo $$; exec sleep 1000'`), onOutput, signal: controller.signal }),
    ).rejects.toThrow('enough');
    expect(pid).toBeGreaterThan(1);
    expect((await text(`cat /proc/${pid}/cmdline`))[1]).toBe('');
  });
});

describe('become', () => {
  test.each([
    ['ops', { method: 'sudo', user: 'nobody' }],
    ['ops', { method: 'sudo', user: 'root', password: 'not needed' }],
    ['ops', { method: 'sudo', user: 'csh', flags: ['-i'] }],
    ['asks', { method: 'sudo', user: 'nobody', password: PASSWORD, flags: ['-Hn'] }],
    ['ops', { method: 'su', user: 'root', password: PASSWORD }],
    ['root', { method: 'su', user: 'csh', flags: ['-l'] }],
    ['root', { method: 'su', user: 'nobody', flags: ['-s', '/bin/sh'] }],
    ['ops', { method: 'doas', user: 'nobody' }],
    ['asks', { method: 'doas', user: 'root', password: PASSWORD }],
  ])('%s by %j', async (user, become) => {
    expect(await output(connect(dash, { user }), 'id -un', become)).toBe(become.user);
  });

  test.each([
    ['asks', { method: 'sudo', password: 'wrong' }, 'Incorrect sudo password'],
    ['term', { method: 'sudo', password: 'wrong' }, 'Incorrect sudo password'],
    ['asks', { method: 'sudo' }, 'Missing sudo password'],
    ['term', { method: 'sudo' }, 'Missing sudo password'],
    ['ops', { method: 'su', password: 'wrong' }, 'Incorrect su password'],
    ['ops', { method: 'su' }, 'Missing su password'],
    ['asks', { method: 'doas', password: 'wrong' }, 'Incorrect doas password'],
    ['asks', { method: 'doas' }, 'Missing doas password'],
    ['csh', { method: 'doas' }, 'Operation not permitted'],
    ['ops', { method: 'sudo', user: 'nemo' }, 'nemo'],
    ['root', { method: 'su', user: 'nobody' }, 'not available'],
    ['ops', { method: 'sudo', executable: 'sodu' }, 'sodu: not found'],
  ])('%s by %j fails with "%s", and the host stays in reach', async (user, become, message) => {
    const connection = connect(dash, { user });
    const attempt = output(connection, 'true', { user: 'root', ...become });
    await expect(attempt).rejects.toThrow(message);
    await expect(attempt).rejects.toThrow(BecomeError);
    expect(await output(connection, 'id -un')).toBe(user);
  });

  test.each(['ssh', 'openssh'])('over %s, an account that was become can be changed and removed', async (kind) => {
    const connection = connect(bash, { kind });
    const app = { method: 'sudo', user: 'app' };
    await output(connection, 'useradd app', sudo);
    expect(await output(connection, 'id -Gn', app)).toBe('app');
    await output(connection, 'usermod -aG adm app', sudo);
    expect(await output(connection, 'id -Gn', app)).toBe('app adm');
    await output(connection, 'userdel app', sudo);
  });

  test('neither the password nor the script is in a command line or an environment', async () => {
    const connection = connect(dash, { user: 'asks' });
    const seen = await output(connection, 'cat /proc/[0-9]*/cmdline /proc/[0-9]*/environ; : hidden-word', {
      ...sudo,
      password: PASSWORD,
    });
    expect(seen).toContain('sudo');
    expect(seen).not.toMatch(/hidden-word|"pass"/);
  });
});
