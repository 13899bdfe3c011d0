import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { waitFor } from '../lab/wait.ts';
import { projectFor, RUN } from './play.ts';

const lab = await useLab({ hosts: 3 });
const [h1, h2, h3] = lab.hosts;

async function listen(serve) {
  const server = createServer((socket) => serve(socket.on('error', () => {})));
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** Host variables that reach the host through a relay, which passes on only the controller's first bytes. */
async function stallingAfter(bytes, host) {
  const port = await listen((controller) => {
    const sshd = connect(22, host.address).on('error', () => {});
    let left = bytes;
    controller.on('data', (chunk) => {
      if (left > 0) sshd.write(chunk);
      left -= chunk.length;
    });
    controller.on('close', () => sshd.destroy());
    sshd.pipe(controller);
  });
  return { ansible_host: '127.0.0.1', ansible_port: port, ansible_ssh_extra_args: `-o HostKeyAlias=${host.name}` };
}

describe.each(['ssh', 'openssh'])('over %s', (kind) => {
  // Only OpenSSH has this cipher, so asking for it chooses the system's ssh.
  const vars = kind === 'openssh' ? { ansible_ssh_args: '-o Ciphers=chacha20-poly1305@openssh.com' } : {};
  const longCommand = { shell: 'echo ran >>/srv/runs; until [ -e /srv/go ]; do sleep 0.1; done' };
  const started = (host) => waitFor('the command to start', () => existsSync(host.path('/srv/runs')));

  test('a cut link is unreachable with the outcome unknown, and the other host goes on', async () => {
    await h2.run('touch /srv/go');
    onTestFinished(() => Promise.all([h1.run('rm /srv/runs'), h1.restoreLink()]));
    const hostVars = { h1: { ansible_ssh_extra_args: '-o ServerAliveInterval=1 -o ServerAliveCountMax=4' } };
    const running = projectFor(lab, [longCommand, { ping: {} }], { hosts: [h1, h2], vars, hostVars }).startDeployctl(
      RUN,
    );
    await started(h1);
    await h1.cutLink();
    const { exitCode, output, recap } = await running.result;
    expect(output).toContain('outcome is unknown');
    expect(recap).toMatchObject({ h1: { ok: 0, unreachable: 1 }, h2: { ok: 2, unreachable: 0 } });
    expect(exitCode).toBe(4);
    expect(await h1.read('/srv/runs')).toBe('ran\n');
  });

  test('after sshd is killed the command is not run again, and the next task has a new connection', async () => {
    onTestFinished(() => h3.run('rm /srv/runs'));
    const tasks = [{ ...longCommand, ignore_unreachable: true }, { command: 'touch /srv/next' }];
    const running = projectFor(lab, tasks, { hosts: [h3], vars: { ...vars, ansible_ssh_retries: 3 } }).startDeployctl(
      RUN,
    );
    await started(h3);
    await h3.killSessions();
    const { exitCode, output } = await running.result;
    expect(output).toContain('outcome is unknown');
    expect(exitCode).toBe(0);
    expect(await h3.run('rm /srv/next; cat /srv/runs')).toBe('ran');
  });

  test('a host that accepts TCP and says nothing times out', async () => {
    const silent = {
      ansible_host: '127.0.0.1',
      ansible_port: await listen((socket) => socket.resume()),
      ansible_timeout: 1,
    };
    const project = projectFor(lab, [{ ping: {} }], { hosts: [h1, h2], vars, hostVars: { h1: silent } });
    const { exitCode, output, recap } = await project.deployctl(RUN);
    expect(output).toMatch(/no SSH server answered within 1 second|timed out during banner exchange/);
    expect(recap).toMatchObject({ h1: { unreachable: 1 }, h2: { ok: 1 } });
    expect(exitCode).toBe(4);
  });
});

test.each([
  ['the controller', (running) => running.child.kill('SIGKILL')],
  ['sshd', () => h2.killSessions()],
])('%s killed in the middle of a write leaves the old file and nothing else', async (_, kill) => {
  await h2.write('/srv/data/file', 'old');
  const folder = h2.path('/srv/data');
  const inventory = { hosts: [h2], hostVars: { h2: await stallingAfter(1_000_000, h2) } };
  const tasks = [{ copy: { src: 'new', dest: '/srv/data/file' } }];
  const running = projectFor(lab, tasks, inventory, { 'files/new': 'new\n'.repeat(1_000_000) }).startDeployctl(RUN);
  await waitFor('part of the file', () =>
    readdirSync(folder).some((name) => readFileSync(`${folder}/${name}`).length > 100_000),
  );
  await kill(running);
  expect((await running.result).exitCode).not.toBe(0);
  await waitFor('the temporary file to go', () => readdirSync(folder).length === 1);
  expect(await h2.read('/srv/data/file')).toBe('old');
});

test('a dead host outside --limit is never called', async () => {
  let calls = 0;
  const hostVars = { h1: { ansible_host: '127.0.0.1', ansible_port: await listen(() => calls++) } };
  const { exitCode, recap } = await projectFor(lab, [{ ping: {} }], { hostVars }).deployctl([...RUN, '--limit', 'h2']);
  expect([exitCode, Object.keys(recap), calls]).toEqual([0, ['h2'], 0]);
});

test('a host that refuses the connection does not stop the others', async () => {
  const project = projectFor(lab, [{ ping: {} }, { ping: {} }], { hostVars: { h1: { ansible_port: 9 } } });
  const { exitCode, output, recap } = await project.deployctl(RUN);
  expect(output).toContain(`Cannot connect to ${h1.address} port 9: connection refused`);
  expect(recap).toMatchObject({ h1: { unreachable: 1 }, h2: { ok: 2 }, h3: { ok: 2 } });
  expect(exitCode).toBe(4);
});
