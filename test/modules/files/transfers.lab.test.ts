import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { useLab } from '../../lab/use-lab.ts';
import { Project } from '../../project.ts';

const lab = await useLab({ hosts: [{}, { busybox: true }] });
const [first, busybox] = lab.hosts;
const TREE = { 'files/tree/a b': 'a\n', 'files/tree/sub/c': 'c\n' };

function projectOf(hosts, tasks) {
  return new Project({ ...TREE, 'site.yml': JSON.stringify([{ hosts, become: true, gather_facts: false, tasks }]) });
}

/** How many tasks changed something on the first host. */
async function play(project, ...flags) {
  const { exitCode, output, recap } = await project.deployctl(['run', 'site.yml', '-i', lab.inventoryFile, ...flags]);
  expect(exitCode, output).toBe(0);
  return recap.h1.changed;
}

test('synchronize pushes as the become user, copies within a delegate, and pulls', async () => {
  const project = projectOf('h1', [{ synchronize: { src: 'tree/', dest: '/opt/pushed', delete: true, owner: false } }]);
  expect(await play(project, '--check')).toBe(1);
  expect(await first.run('mkdir /opt/pushed && touch /opt/pushed/stray && echo new')).toContain('new');
  expect([await play(project), await play(project)]).toEqual([1, 0]);
  expect(await first.run('ls /opt/pushed')).toContain('a b\nsub');
  expect((await first.tryRun('test -e /opt/pushed/stray')).exitCode).toBe(1);

  const onward = projectOf('h1', [
    { synchronize: { src: '/opt/pushed/sub/c', dest: '/opt/near' }, delegate_to: '{{ inventory_hostname }}' },
    { synchronize: { src: '/opt/near', dest: 'pulled', mode: 'pull' } },
    { synchronize: { src: 'pulled', dest: '/opt/again' }, delegate_to: 'localhost', become: true },
  ]);
  expect([await play(onward), await play(onward)]).toEqual([3, 0]);
  expect([onward.read('pulled'), (await first.run('cat /opt/again')).trim()]).toEqual(['c\n', 'c']);
});

test('synchronize deletes nothing by a variable that is empty, or another on the host', async () => {
  const mirror = (dest: string, environment = {}) => ({
    synchronize: { src: 'tree/', dest, delete: true, owner: false, rsync_opts: ['--mkpath'] },
    environment,
  });
  const refused = (task: object) => ({ ...task, register: 'it', failed_when: "'wrong folder' not in it.msg" });
  await first.run('mkdir -p /opt/by && touch /opt/by/kept');
  const tasks = [
    refused(mirror('/opt/by/$HOME/')),
    refused(mirror('/opt/by/$APP/', { APP: '' })),
    mirror('/opt/by/$APP/', { APP: 'app' }),
  ];
  expect(await play(projectOf('h1', tasks))).toBe(1);
  expect((await first.run('ls /opt/by')).trim()).toBe('app\nkept');
});

test('synchronize keeps what an exclude with a space names, quoted or not', async () => {
  const mirror = (...rsync_opts: string[]) => ({
    synchronize: { src: 'tree/', dest: '/opt/mirror', delete: true, owner: false, rsync_opts },
  });
  await first.run("mkdir -p '/opt/mirror/My Old Documents'");
  const options = [
    ['--exclude=My Old Documents'],
    ['--exclude', 'My Old Documents'],
    ['--filter=- My Old Documents'],
    ['-f', 'protect My Old Documents'],
    ["--no-motd --exclude 'My Old Documents'"],
  ];
  expect(
    await play(
      projectOf(
        'h1',
        options.map((items) => mirror(...items)),
      ),
    ),
  ).toBe(1);
  for (const item of ['--exclude My Old Documents', '--exclude=My Old Documents --no-motd'])
    await expect(play(projectOf('h1', [mirror(item)]))).rejects.toThrow('belongs to no option');
  expect(await first.run('ls /opt/mirror')).toContain('My Old Documents');
});

test('unarchive gives dest the owner only if a member is stripped down to it', async () => {
  const unpack = (dest: string, more: object) => ({
    unarchive: { src: 'a.tar', dest, owner: lab.user, extra_opts: ['--strip-components=2'], ...more },
  });
  const project = projectOf('h1', [unpack('/mnt/whole', {}), unpack('/mnt/one', { include: ['tree/sub/c'] })]);
  execFileSync('tar', ['-cf', 'a.tar', 'tree'], { cwd: project.path('files') });
  await first.run('mkdir /mnt/whole /mnt/one');
  await play(project);
  const owners = await first.run('stat -c %U /mnt/whole /mnt/one /mnt/one/c');
  expect(owners.trim().split('\n')).toEqual([lab.user, 'root', lab.user]);
});

test('unarchive takes a zip file from the controller and a tar file from a URL', async () => {
  const project = projectOf('all', [
    { unarchive: { src: 'a.zip', dest: '/opt', owner: lab.user, exclude: ['tree/sub/c'] } },
    { unarchive: { src: '{{ url }}', dest: '/srv', remote_src: true, extra_opts: ['--strip-components=1'] } },
  ]);
  execFileSync('sh', ['-c', 'zip -qr a.zip tree; tar -czf a.tgz tree'], { cwd: project.path('files') });
  const server = createServer((_, response) => response.end(readFileSync(project.path('files/a.tgz'))));
  await new Promise((resolve) => server.listen(0, lab.network.controller, resolve));
  const url = `url=http://${lab.network.controller}:${server.address().port}/a.tgz`;
  try {
    expect([await play(project, '-e', url), await play(project, '-e', url)]).toEqual([2, 0]);
  } finally {
    server.close();
  }
  for (const host of [first, busybox]) {
    const left = await host.run("stat -c %U '/opt/tree/a b'; ls /opt/tree/sub; cat /srv/sub/c; ls -A /var/tmp");
    expect(left.trim()).toBe(`${lab.user}\nc`);
  }
});
