import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { expect, test } from 'vitest';
import { $ } from 'zx';
import { useLab } from './use-lab.ts';
import { waitFor } from './wait.ts';

const lab = await useLab({
  hosts: [
    { setup: 'echo made >/etc/marker', sshdConfig: ['SetEnv GREETING=hello'] },
    { busybox: true },
    { systemd: true, python: true },
    { system: 'debian13' },
    { system: 'debian13-uutils', systemd: true },
  ],
  api: true,
});
const [plain, busybox, systemd, debian13, uutils] = lab.hosts;

const ssh = (target, command, flags = []) =>
  $({
    quiet: true,
    nothrow: true,
    input: '',
  })`ssh -F ${lab.sshConfigFile} -o BatchMode=yes ${flags} ${target} ${command}`;

test('every kind of host lets in root, and a user with sudo', async () => {
  for (const { name } of lab.hosts) {
    expect(await ssh(name, 'hostname; id -un; sudo id -un').text()).toBe(`${name}\nops\nroot\n`);
    expect(await ssh(`root@${name}`, 'id -un').text()).toBe('root\n');
  }
});

test('hosts follow their options', async () => {
  expect(await ssh('h1', 'cat /etc/marker; echo $GREETING; command -v python3').text()).toBe('made\nhello\n');
  expect(await busybox.run('readlink -f /bin/sed')).toMatch(/busybox$/);
  expect((await busybox.tryRun('command -v bash')).exitCode).not.toBe(0);
  expect(await systemd.run('cat /proc/1/comm; python3 -c "print(1)"')).toBe('systemd\n1');
});

test('hosts have the system they ask for', async () => {
  const describe = '. /etc/os-release; echo $VERSION_ID; readlink -f /usr/bin/stat /usr/bin/sudo';
  expect(await debian13.run(describe)).toBe('13\n/usr/bin/stat\n/usr/bin/sudo');
  expect(await uutils.run(describe)).toBe('13\n/usr/bin/coreutils\n/usr/lib/cargo/bin/sudo');
  expect(await uutils.run('systemctl is-system-running --wait || systemctl --failed')).toBe('running');
});

test("a host sees none of the machine's private files and cannot change its kernel settings", async () => {
  expect(await plain.run('ls -A /root /home')).toBe('/home:\nops\n\n/root:\n.ssh');
  expect(await plain.run('test -w /proc/sys/vm/swappiness || echo read-only')).toBe('read-only');
  expect(await plain.run('ip route show default')).toContain(`via ${lab.network.gateway} `);
});

test('a link can be cut and restored', async () => {
  await plain.cutLink();
  expect((await ssh('h1', 'true', ['-o', 'ConnectTimeout=1'])).exitCode).toBe(255);
  await plain.restoreLink();
  expect((await ssh('h1', 'true')).exitCode).toBe(0);
});

test('a host keeps its files over a power cut and a reboot', async () => {
  const bootId = () => systemd.tryRun('test -e /run/lab-booted && cat /proc/sys/kernel/random/boot_id');
  await systemd.write("/srv/it's here", 'kept\n');
  await systemd.stop();
  await systemd.start();
  const before = await bootId();
  await systemd.tryRun('systemctl reboot --force');
  await waitFor('the reboot', async () => ![before.stdout, ''].includes((await bootId()).stdout));
  expect(await systemd.read("/srv/it's here")).toBe('kept\n');
});

test('the API server keeps its objects over a restart, and hosts reach it', async () => {
  const path = '/api/v1/namespaces/default/configmaps';
  expect((await lab.api.request('POST', path, { metadata: { name: 'kept' } })).status).toBe(201);
  await lab.api.restart();
  expect(await lab.api.kubectl(['get', 'configmap', 'kept', '--output=name'])).toBe('configmap/kept\n');
  expect(await plain.run(`openssl s_client -connect ${new URL(lab.api.url).host} 2>&1`)).toContain('kube-apiserver');
});

test('nothing stays behind when the owner is killed', async () => {
  const script = `const { Lab } = await import('${new URL('lab.ts', import.meta.url)}');
    const lab = await Lab.start({ hosts: [{ systemd: true }] });
    console.log(JSON.stringify({ folder: lab.folder, address: lab.network.controller, root: lab.hosts[0].path('/') }));
    process.stdin.resume();`;
  const owner = spawn(process.execPath, ['--import=tsx', '--input-type=module', '--eval', script]);
  const { folder, address, root } = JSON.parse((await once(owner.stdout, 'data'))[0]);
  const cgroups = readFileSync(`${folder}/cgroups`, 'utf8').trim().split('\n');
  const isLinked = () => JSON.stringify(networkInterfaces()).includes(`"${address}"`);
  expect(isLinked()).toBe(true);

  owner.kill('SIGKILL');
  await waitFor('the clean-up', () => !existsSync(folder) && !isLinked());
  expect([root, ...cgroups].filter((path) => existsSync(path))).toEqual([]);
});
