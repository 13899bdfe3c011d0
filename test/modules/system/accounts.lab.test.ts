import { expect, test } from 'vitest';
import { useLab } from '../../lab/use-lab.ts';
import { reach } from './lab-host.ts';

const lab = await useLab({ hosts: [{}, { busybox: true }] });
const [machine, small] = lab.hosts;
const host = reach(lab, machine);
const busyBox = reach(lab, small);

const HASH = '$6$salt$hash.of/something';
const [KEY, OTHER_KEY] = lab.hosts.map(({ publicKey }) => publicKey);
const shadowOf = async (name) => (await machine.run(`grep ^${name}: /etc/shadow`)).split(':');

test('a group is created, renumbered and removed', async () => {
  expect(await host.converges('group', { name: 'crew', gid: 4000 })).toMatchObject({ gid: 4000, state: 'present' });
  expect((await host.converges('group', { name: 'crew', gid: 4001 })).gid).toBe(4001);
  await host.converges('group', { name: 'crew', state: 'absent' });
});

test('a user is created, changed and removed', async () => {
  for (const name of ['red', 'blue', 'ada']) await host.ok('group', { name });
  const args = {
    name: 'ada',
    uid: 4100,
    comment: "A 'quoted' $name",
    shell: '/bin/sh',
    home: '/srv/homes/ada',
    groups: 'red',
  };
  expect(await host.converges('user', args)).toMatchObject({ uid: 4100, home: args.home, comment: args.comment });
  await host.converges('user', { name: 'ada', groups: ['blue'], append: true, group: 'ada' });
  expect(await machine.run('id -Gn ada')).toBe('ada red blue');
  await host.converges('user', { name: 'ada', groups: '' });
  expect(await machine.run('id -Gn ada')).toBe('ada');
  await host.converges('user', { name: 'ada', home: '/home/moved', move_home: true });
  await machine.run('rm -r /home/moved');
  await host.converges('user', { name: 'ada' });
  expect(await machine.run('stat -c %U /home/moved/.profile')).toBe('ada');
  expect(await host.refuses('user', { name: 'ada', groups: 'nobodies' })).toBe('Group nobodies does not exist');
  await host.converges('user', { name: 'ada', state: 'absent', remove: true });
  expect(await machine.run('ls /home')).not.toContain('moved');
});

test('a password is set, locked and aged without reaching a script', async () => {
  const args = { name: 'bob', password: HASH };
  await host.converges('user', args);
  await host.converges('user', { ...args, password_lock: true });
  expect((await shadowOf('bob'))[1]).toBe(`!${HASH}`);
  expect((await host.ok('user', args)).changed).toBe(false);
  await host.converges('user', { name: 'bob', password_lock: false });
  expect((await host.ok('user', { ...args, password: '$6$other$one', update_password: 'on_create' })).changed).toBe(
    false,
  );
  await host.converges('user', {
    name: 'bob',
    expires: 2_000_000_000,
    password_expire_max: 90,
    password_expire_min: 1,
  });
  expect((await shadowOf('bob')).toSpliced(2, 1)).toEqual(['bob', HASH, '1', '90', '7', '', '23148', '']);
  await host.converges('user', { name: 'bob', expires: -1 });
  await machine.run('passwd -d bob');
  await host.converges('user', { name: 'bob', password: '!' });
  expect(host.scripts.join()).not.toContain('hash.of');
  expect(await host.refuses('user', { ...args, password: 'x\nroot:' })).toMatch(/line break/);
});

test('a user gets an SSH key once', async () => {
  const args = { name: 'eve', generate_ssh_key: true, ssh_key_type: 'ed25519' };
  const { ssh_key_file, ssh_public_key } = await host.converges('user', args);
  expect(ssh_public_key).toMatch(/^ssh-ed25519 \S+ ansible-generated on h1$/);
  expect(await machine.run(`stat -c '%U %a %n' ${ssh_key_file}`)).toBe('eve 600 /home/eve/.ssh/id_ed25519');
});

// Debian builds BusyBox without adduser and its kin, so only looking accounts up can be tried.
test('on BusyBox accounts are found without getent, and what it cannot do is refused', async () => {
  expect(await busyBox.ok('group', { name: 'root', gid: 0 })).toMatchObject({ changed: false, gid: 0 });
  expect(await busyBox.ok('user', { name: 'root', group: '0' })).toMatchObject({ changed: false, home: '/root' });
  expect(await busyBox.refuses('user', { name: 'root', shell: '/bin/false' })).toBe('BusyBox cannot set shell.');
});

test('getent returns entries by key', async () => {
  const facts = async (args) => (await host.ok('getent', { database: 'passwd', ...args })).ansible_facts.getent_passwd;
  expect((await facts({})).root.slice(0, 3)).toEqual(['x', '0', '0']);
  expect(await facts({ key: 'none', fail_key: false })).toEqual({ none: null });
  expect(await host.refuses('getent', { database: 'passwd', key: 'none' })).toMatch(/could not be found/);
});

test('authorized keys are added, changed, made exclusive and removed', async () => {
  await host.ok('user', { name: 'kim' });
  const file = '/home/kim/.ssh/authorized_keys';
  expect((await host.converges('authorized_key', { user: 'kim', key: `${KEY} first\r\n\n` })).keyfile).toBe(file);
  expect(await machine.run(`stat -c '%U %a' ${file} /home/kim/.ssh`)).toBe('kim 600\nkim 700');
  const options = 'command="echo a, b",no-pty';
  await host.converges('authorized_key', { user: 'kim', key: OTHER_KEY, key_options: options, comment: 'second' });
  expect(await machine.read(file)).toBe(`${KEY} first\n${options} ${OTHER_KEY} second\n`);
  await host.converges('authorized_key', { user: 'kim', key: OTHER_KEY, exclusive: true });
  expect(await machine.read(file)).toBe(`${OTHER_KEY} \n`);
  await host.converges('authorized_key', { user: 'kim', key: OTHER_KEY, state: 'absent' });
  expect(await host.refuses('authorized_key', { user: 'kim', key: 'not a key' })).toBe('invalid key specified');
  expect(await host.refuses('authorized_key', { user: 'nobody-here', key: KEY })).toMatch(/lookup user/);
});

test('a user’s link to someone else’s folder is not followed', async () => {
  await host.ok('user', { name: 'lee' });
  await machine.run('mkdir /srv/other; ln -s /srv/other /home/lee/.ssh; chown -h lee /home/lee/.ssh');
  expect(await host.refuses('authorized_key', { user: 'lee', key: KEY })).toMatch(/is a link/);
  expect(await machine.run('stat -c %U /srv/other; ls /srv/other')).toBe('root');
});

test.each([false, true])(
  'known_hosts replaces a host’s key, and ssh-keygen finds it (hashed: %s)',
  async (hash_host) => {
    const path = `/tmp/known-${hash_host}`;
    await machine.write(path, `other ${KEY}`);
    const name = '[git.test]:2222';
    await host.converges('known_hosts', { path, name, key: `${name} ${KEY}`, hash_host });
    await host.converges('known_hosts', { path, name, key: `${name} ${OTHER_KEY}\n`, hash_host });
    expect((await machine.run(`ssh-keygen -q -F '${name}' -f ${path}`)).replace(/^\S+ /, '')).toBe(OTHER_KEY);
    expect((await machine.read(path)).includes(name)).toBe(!hash_host);
    await host.converges('known_hosts', { path, name, state: 'absent' });
    expect(await machine.read(path)).toBe(`other ${KEY}\n`);
    expect(await host.refuses('known_hosts', { path, name, key: `elsewhere ${KEY}` })).toMatch(/does not match/);
  },
);
