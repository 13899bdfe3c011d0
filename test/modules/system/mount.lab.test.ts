import { describe, expect, test } from 'vitest';
import { planRollback } from '../../../src/host/undo/rollback.ts';
import { mountReversers } from '../../../src/modules/system/mount/reversers.ts';
import { surveyMounts } from '../../../src/modules/system/mount/survey.ts';
import { useLab } from '../../lab/use-lab.ts';
import { reach } from './lab-host.ts';

const lab = await useLab({ hosts: [{}, { busybox: true }] });

const ODD_FSTAB =
  '# static\n\n/dev/sda1\t/\text4  errors=remount-ro\n  # indented\nproc /proc proc defaults 0 0 # kernel';

describe.each(lab.hosts.map((machine, index) => [['coreutils', 'BusyBox'][index], machine, reach(lab, machine)]))(
  'with %s',
  (_, machine, host) => {
    const mounts = async (path) =>
      (await machine.read('/proc/self/mounts')).split('\n').filter((line) => line.split(' ')[1] === path);
    const fstab = () => machine.read('/etc/fstab');
    const bind = async (name) => {
      await machine.run(
        `mkdir -p '/srv/${name}' && echo '${name}' > '/srv/${name}/which' && printf %s "$(cat)" > /etc/fstab`,
        ODD_FSTAB,
      );
      return { src: `/srv/${name}`, path: `/mnt/deep/${name}`, fstype: 'none', opts: 'bind', state: 'mounted' };
    };

    test('a bind mount is made once, and every other line of fstab stays byte for byte', async () => {
      const args = await bind('one');
      await host.converges('mount', args);
      expect((await host.ok('mount', args)).changed).toBe(false);
      expect(await mounts(args.path)).toHaveLength(1);
      expect(await fstab()).toBe(`${ODD_FSTAB}\n/srv/one /mnt/deep/one none bind 0 0\n`);
    });

    test('a busy mount keeps its line until it is released', async () => {
      const args = await bind('busy');
      await host.ok('mount', args);
      const holder = await machine.run(`cd ${args.path}; sleep 600 >/dev/null 2>&1 </dev/null & echo $!`);
      expect(await host.refuses('mount', { path: args.path, state: 'absent' })).toMatch(/busy/);
      expect(await fstab()).toContain(args.path);
      await machine.run(`kill ${holder}; while [ -e /proc/${holder}/cwd ]; do sleep 0.05; done`);
      await host.converges('mount', { path: args.path, state: 'absent' });
      expect(await fstab()).toBe(`${ODD_FSTAB}\n`);
      expect(await machine.run(`ls /srv/busy; ls ${args.path} 2>/dev/null; :`)).toBe('which');
    });

    test.each([
      { src: 'x', fstype: 'nosuchfs' },
      { src: '/nowhere', fstype: 'none', opts: 'bind,nofail' },
      { src: '/dev/nothing', fstype: 'ext4', opts: 'nofail' },
    ])('a refused mount of $src leaves nothing behind', async (args) => {
      await bind('refused');
      expect(await host.refuses('mount', { ...args, path: '/mnt/never/there', state: 'mounted' })).toMatch(
        /^Error mounting/,
      );
      expect(await fstab()).toBe(ODD_FSTAB);
      expect((await machine.tryRun('ls /mnt/never')).exitCode).not.toBe(0);
    });

    test('a new source replaces the old, unless the kernel refuses it', async () => {
      const [old, next] = [await bind('old'), await bind('next')];
      await host.ok('mount', old);
      await host.refuses('mount', { ...old, src: '/nowhere' });
      expect(await machine.run(`cat ${old.path}/which`)).toBe('old');
      await host.converges('mount', { ...old, src: next.src });
      expect(await machine.run(`cat ${old.path}/which`)).toBe('next');
      expect(await mounts(old.path)).toHaveLength(1);
    });

    test('a mount that fstab does not know is not replaced', async () => {
      const args = await bind('foreign');
      await machine.run(`mkdir -p ${args.path}; mount -t tmpfs other ${args.path}`);
      expect(await host.refuses('mount', args)).toMatch(/already has other mounted/);
      expect(await host.refuses('mount', { ...args, state: 'ephemeral' })).toMatch(/already has/);
      expect((await host.ok('mount', { path: args.path, state: 'absent' })).changed).toBe(false);
      await host.converges('mount', { path: args.path, state: 'unmounted' });
    });

    test('new options reach the live mount, both ways', async () => {
      const args = await bind('options');
      for (const access of ['ro', 'rw', 'ro']) {
        await host.ok('mount', { ...args, opts: access === 'ro' ? 'bind,ro' : 'bind' });
        expect((await mounts(args.path))[0]).toContain(` ${access},`);
      }
    });

    test('tasks that mount at the same moment each mount once, and lose no line', async () => {
      const paths = ['/mnt/at-once-1', '/mnt/at-once-2', '/mnt/at-once-3'];
      const args = { src: 'tmpfs', fstype: 'tmpfs', opts: 'size=1m', state: 'mounted' };
      const results = await Promise.all(paths.map((path) => host.ok('mount', { ...args, path })));
      expect(results.map(({ changes }) => changes.map(({ summary }) => summary))).toEqual(
        paths.map((path) => [`mount ${path}`, `set the line for ${path} in /etc/fstab`]),
      );
      expect((await fstab()).match(/at-once/g)).toHaveLength(3);
    });

    test('a tmpfs keeps its data through new options, good or bad', async () => {
      const args = { src: 'tmpfs', path: '/mnt/memory', fstype: 'tmpfs', opts: 'size=1m', state: 'mounted' };
      await host.converges('mount', args);
      await machine.run('echo kept > /mnt/memory/data');
      await host.converges('mount', { ...args, opts: 'size=2m' });
      await host.refuses('mount', { ...args, opts: 'size=huge' });
      expect((await host.ok('mount', { path: args.path, state: 'remounted', opts: 'ro' })).changed).toBe(true);
      expect((await mounts(args.path))[0]).toMatch(/ ro,.*size=2048k/);
      expect(await machine.run('cat /mnt/memory/data')).toBe('kept');
      expect(await fstab()).toContain('size=2m 0 0');
    });

    test('spaces, links and final slashes name the same mount point', async () => {
      const args = await bind('with space');
      await machine.run('mkdir -p /mnt/deep; ln -s /mnt/deep /mnt/link');
      await host.converges('mount', { ...args, path: '/mnt/link/with space/' });
      expect(await mounts('/mnt/deep/with\\040space')).toHaveLength(1);
      expect(await fstab()).toContain('/srv/with\\040space /mnt/link/with\\040space/ none');
    });

    test('some states touch only fstab, and some only the mount', async () => {
      const args = await bind('apart');
      const { backup_file } = await host.converges('mount', { ...args, state: 'present', boot: false, backup: true });
      expect(await machine.read(backup_file)).toBe(ODD_FSTAB);
      expect(await fstab()).toContain('bind,noauto 0 0');
      expect(await mounts(args.path)).toEqual([]);
      await host.converges('mount', { path: args.path, state: 'absent_from_fstab' });
      for (const _ of [1, 2]) expect((await host.ok('mount', { ...args, state: 'ephemeral' })).changed).toBe(true);
      expect(await mounts(args.path)).toHaveLength(1);
      expect(await fstab()).not.toContain('apart');
    });

    test('a rollback undoes mounts and lines, and keeps a line that came later', async () => {
      const [gone, added] = [await bind('gone'), await bind('added')];
      await host.ok('mount', gone);
      const before = await fstab();
      const recording = host.hostWith({ undo: { run: 'one' } });
      await host.ok('mount', { path: gone.path, state: 'absent' }, { host: recording });
      await host.ok('mount', added, { host: recording });
      await host.ok('mount', { ...added, opts: 'bind,ro' }, { host: recording });
      await machine.run('echo "# later" >> /etc/fstab');
      const { steps } = await planRollback([recording], ['one'], mountReversers, { surveyors: [surveyMounts] });
      expect(steps.map(({ forecast }) => forecast.outcome)).toEqual(steps.map(() => 'undo'));
      for (const step of steps) expect((await step.perform()).outcome).toBe('undo');
      expect(await fstab()).toBe(`${before}# later\n`);
      expect(await machine.run(`cat ${gone.path}/which`)).toBe('gone');
      expect(await mounts(added.path)).toEqual([]);
    });

    test('a rollback that was killed between two mounts mounts the old source', async () => {
      const [first, second] = [await bind('first'), await bind('second')];
      await host.ok('mount', first);
      const recording = host.hostWith({ undo: { run: 'halfway' } });
      await host.ok('mount', { ...first, src: second.src }, { host: recording });
      await machine.run(`umount ${first.path}`);
      for (const step of (await planRollback([recording], ['halfway'], mountReversers)).steps) await step.perform();
      expect(await machine.run(`cat ${first.path}/which`)).toBe('first');
    });

    const write = 'echo rows > $P/table; touch -t 206801010000 $P/table';
    const pod = '/var/lib/kubelet/pods/abc/volumes/v';
    test.each([
      ['filled', 'mounted', write, 'table has been written since'],
      ['listed', 'present', `mkdir -p $P; mount $P; ${write}`, 'table has been written since'],
      ['bared', 'unmounted', write, 'table has been written since'],
      ['claimed', 'mounted', `mkdir -p ${pod}; mount --bind $P ${pod}`, 'in use by the pod with the uid abc'],
      ['retuned', 'mounted', 'sed -i "s/ bind / bind,nosuid /" /etc/fstab', 'belong together'],
    ])('a rollback leaves a volume that was %s', async (name, state, since, reason) => {
      const args = await bind(name);
      if (state === 'unmounted') await host.ok('mount', args);
      const recording = host.hostWith({ undo: { run: name } });
      await host.ok('mount', { ...args, state }, { host: recording });
      await machine.run(`set -e; P=${args.path}; ${since}`);
      const { steps } = await planRollback([recording], [name], mountReversers, { surveyors: [surveyMounts] });
      expect(steps).not.toEqual([]);
      for (const step of steps)
        expect(await step.perform()).toEqual({ outcome: 'held', reason: expect.stringContaining(reason) });
    });
  },
);
