import { expect, test } from 'vitest';
import { useLab } from '../../lab/use-lab.ts';
import { reach } from './lab-host.ts';

const lab = await useLab({ hosts: [{ systemd: true }, {}] });
const [booted, plain] = lab.hosts;
const host = reach(lab, booted);
const withoutSystemd = reach(lab, plain);

const writeUnit = (name, start = '/bin/sleep 600') =>
  booted.write(
    `/etc/systemd/system/${name}.service`,
    `[Service]\nType=exec\nExecStart=${start}\nExecReload=/bin/touch /run/${name}.reloaded\n[Install]\nWantedBy=multi-user.target\n`,
  );
const stateOf = (name) => booted.run(`echo $(systemctl is-active ${name}) $(systemctl is-enabled ${name})`);

test.each(['systemd', 'service'])('%s starts, restarts, reloads and stops a unit', async (module) => {
  const name = `by-${module}`;
  const pid = () => booted.run(`systemctl show -P MainPID ${name}`);
  await writeUnit(name);
  const started = await host.converges(module, { name, state: 'started', enabled: true });
  expect(started).toMatchObject({ name, state: 'started', enabled: true, status: { ActiveState: 'inactive' } });
  expect(await stateOf(name)).toBe('active enabled');
  const first = await pid();
  await host.ok(module, { name, state: 'reloaded' });
  expect(await booted.run(`ls /run/${name}.reloaded >/dev/null; systemctl show -P MainPID ${name}`)).toBe(first);
  expect((await host.ok(module, { name, state: 'restarted', daemon_reload: true })).changed).toBe(true);
  expect(await pid()).not.toBe(first);
  await host.converges(module, { name, state: 'stopped', enabled: false });
  expect(await stateOf(name)).toBe('inactive disabled');
});

test('a unit is known by its alias, by its path, and as a template', async () => {
  const text = '[Service]\nExecStart=/bin/sleep 600\n[Install]\nWantedBy=multi-user.target\n';
  await booted.write('/lib/systemd/system/long.service', `${text}Alias=short.service\n`);
  for (const path of ['/opt/outside.service', '/lib/systemd/system/each@.service']) await booted.write(path, text);
  await booted.run(
    'ln -s long.service /lib/systemd/system/vendors.service; systemctl enable --no-reload each@a each@b',
  );
  await host.converges('service', { name: 'vendors', enabled: true, state: 'started' }, { requests: 2 });
  expect(await stateOf('long')).toBe('active enabled');
  expect((await host.ok('service', { name: 'short', enabled: true })).changed).toBe(false);
  expect((await host.ok('systemd', { name: 'short', enabled: false, state: 'stopped' })).changed).toBe(true);
  expect(await stateOf('long')).toBe('inactive disabled');
  await host.converges('systemd', { name: '/opt/outside.service', enabled: true, state: 'started' });
  expect(await stateOf('outside')).toBe('active enabled');
  await host.converges('systemd', { name: 'each@', enabled: false });
  expect(await stateOf('each@b')).toBe('inactive disabled');
});

test('masking needs no unit, and reloading is no change', async () => {
  await host.converges('systemd', { name: 'swap.target', masked: true });
  await host.converges('systemd', { name: 'ghost', masked: true });
  await host.converges('systemd', { name: 'ghost', masked: false });
  expect((await host.ok('systemd', { 'daemon-reload': true })).changed).toBe(false);
});

test('a missing or failing unit fails the task', async () => {
  for (const daemon_reload of [false, true]) {
    expect(await host.refuses('systemd', { name: 'nothing', state: 'stopped', daemon_reload })).toMatch(
      /^Could not find the requested service nothing/,
    );
  }
  await writeUnit('broken', '/nowhere');
  expect(await host.refuses('service', { name: 'broken', state: 'started' })).toMatch(
    /^Unable to start service broken: Job/,
  );
  expect(await host.refuses('systemd', { name: 'ssh*', state: 'stopped' })).toMatch(/pattern/);
  expect(await withoutSystemd.refuses('systemd', { name: 'ssh', state: 'stopped' })).toMatch(
    /not been booted with systemd/,
  );
});

test('service_facts tells running units from idle ones', async () => {
  await writeUnit('idle');
  const { services } = (await host.ok('service_facts')).ansible_facts;
  expect(services['ssh.service']).toEqual({
    name: 'ssh.service',
    source: 'systemd',
    state: 'running',
    status: 'enabled',
  });
  expect(services['idle.service']).toMatchObject({ state: 'inactive', status: 'disabled' });
});

test('service drives an init script where there is no systemd', async () => {
  const header =
    '### BEGIN INIT INFO\n# Provides: old\n# Required-Start:\n# Required-Stop:\n# Default-Start: 2 3 4 5\n# Default-Stop: 0 1 6\n### END INIT INFO';
  await plain.write(
    '/etc/init.d/old',
    `#!/bin/sh\n${header}\ncase $1 in start) echo "$2" >/run/old;; stop) rm /run/old;; status) [ -e /run/old ];; esac\n`,
    0o755,
  );
  await withoutSystemd.converges(
    'service',
    { name: 'old', state: 'started', enabled: true, args: "'a b'" },
    { requests: 2 },
  );
  expect(await plain.read('/run/old')).toBe('a b\n');
  await withoutSystemd.converges('service', { name: 'old', state: 'stopped', enabled: false, use: 'sysvinit' });
});

test('hostname sets both names and returns the facts', async () => {
  await plain.run('echo 127.0.1.1 h2.example.test >> /etc/hosts');
  const { ansible_facts } = await withoutSystemd.converges('hostname', { name: 'h2.example.test' });
  expect(ansible_facts).toMatchObject({ ansible_hostname: 'h2', ansible_domain: 'example.test' });
  expect(await plain.run('hostname; cat /etc/hostname')).toBe('h2.example.test\nh2.example.test');
  await withoutSystemd.ok('hostname', { name: 'h2' });
  expect(await withoutSystemd.refuses('hostname', { name: '-F /etc/shadow' })).toMatch(/cannot be a host's name/);
});

test('sysctl keeps the file and the kernel in step', async () => {
  const sysctl_file = '/etc/sysctl.d/lab.conf';
  await booted.write(
    sysctl_file,
    '# mine\nnet.ipv4.ip_forward = 0\nnet.ipv4.tcp_syncookies = 1\nnet.ipv4.ip_forward=0',
  );
  const args = { name: 'net.ipv4.ip_forward', value: true, sysctl_file };
  await host.converges('sysctl', args);
  expect(await booted.read(sysctl_file)).toBe('# mine\nnet.ipv4.ip_forward=1\nnet.ipv4.tcp_syncookies=1\n');
  await booted.run('echo 0 > /proc/sys/net/ipv4/ip_forward');
  await host.converges('sysctl', { ...args, reload: false, sysctl_set: true });
  expect(await booted.read('/proc/sys/net/ipv4/ip_forward')).toBe('1\n');
  await host.converges('sysctl', { name: 'net.ipv4.ip_local_port_range', value: '20000 30000', sysctl_file });
  await host.converges('sysctl', { name: args.name, state: 'absent', sysctl_file });
  expect(await host.refuses('sysctl', { ...args, value: 'many', sysctl_set: true })).toMatch(/Invalid argument/);
  expect(await booted.read(sysctl_file)).not.toContain('ip_forward');
  await host.ok('sysctl', { name: 'net.no.such', value: 1, sysctl_file, ignoreerrors: true });
});

// A lab host cannot load modules, so this covers those that are built in, the files for the next boot, and failure.
test('modprobe keeps the files that load a module at boot', async () => {
  await booted.run(
    'mkdir -p /lib/modules/$(uname -r) && echo kernel/net/some-module.ko > /lib/modules/$(uname -r)/modules.builtin',
  );
  const args = { name: 'some_module', persistent: 'present' };
  const files = () => booted.run('cat /etc/modules-load.d/some_module.conf /etc/modprobe.d/some_module.conf');
  await host.converges('modprobe', { ...args, params: 'a=1 b="x y"' });
  await host.converges('modprobe', { ...args, params: 'a=2' });
  expect(await files()).toBe(
    'some_module\n#options some_module a=1\n#options some_module b="x y"\noptions some_module a=2',
  );
  await host.converges('modprobe', { ...args, persistent: 'absent' });
  expect(await files()).not.toMatch(/^[^#]/m);
  expect(await host.refuses('modprobe', { name: 'no_such_module' })).toMatch(/not found/);
});

test('reboot waits for the next boot', async () => {
  const bootId = () => booted.read('/proc/sys/kernel/random/boot_id');
  const before = await bootId();
  expect(await host.ok('reboot', {}, { checkMode: true })).toMatchObject({ changed: true });
  expect(await host.refuses('reboot', { reboot_command: 'false' })).toMatch(/^Reboot command failed/);
  expect(await bootId()).toBe(before);
  expect(await host.ok('reboot', { reboot_timeout: 120 })).toMatchObject({ changed: true, rebooted: true });
  expect(await bootId()).not.toBe(before);
});
