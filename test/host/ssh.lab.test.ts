import { describe, expect, test } from 'vitest';
import { createHost } from '../../src/host/host.ts';
import { planRollback } from '../../src/host/undo/rollback.ts';
import { ConnectionPool } from '../../src/transport/pool.ts';
import { useLab } from '../lab/use-lab.ts';
import { describeCommandModules } from '../modules/commands/behaviour.ts';
import { describeFileModules } from '../modules/files/behaviour.ts';
import { describeTrees } from '../modules/files/trees.ts';
import { describeWriting } from '../modules/files/writing.ts';
import { runModule } from '../modules/run-module.ts';
import { targetOf } from '../transport/connect.ts';
import { describeObserving } from './observing.ts';
import { useMachine } from './site.ts';
import { describeUndoing } from './undoing.ts';

const lab = await useLab({ hosts: [{}, { busybox: true }] });
const ROOT = { method: 'sudo', user: 'root' };

describe.each([
  ['coreutils', lab.hosts[0]],
  ['BusyBox', lab.hosts[1]],
])('over SSH, on %s', (_, machine) => {
  const asUser = useMachine(targetOf(lab, machine));
  const asRoot = useMachine(targetOf(lab, machine), ROOT);

  describeObserving(asUser);
  describeWriting(asRoot);
  describeTrees(asRoot);
  describeFileModules(asUser);
  describeCommandModules(asUser);
  describeUndoing(asRoot);

  test('a path that may not be seen is never taken for an absent one', async () => {
    const site = await asUser('mkdir closed; touch closed/f secret; ln -s closed/f link; chmod 0 closed secret');
    const results = await Promise.all([
      site.attempt('file', { path: 'closed/f', state: 'absent' }),
      site.attempt('stat', { path: 'closed/none' }),
      site.attempt('stat', { path: 'link', follow: true }),
      site.attempt('lineinfile', { path: 'secret', line: 'x', create: true }),
      site.attempt('file', { path: '.', recurse: true, mode: 'o=' }),
      site.attempt('stat', { path: 'none' }),
    ]);
    expect(results.pop().stat).toEqual({ exists: false });
    for (const { msg } of results) expect(msg).toContain('Permission denied');
  });

  test('owners are set, kept when a file is replaced, and restored', async () => {
    const site = await asRoot(`echo old > f; chown ${lab.user}:12345 f; chmod 4750 f; touch g`);
    site.undoRun = 'run1';
    const before = await site.snapshot();
    expect(await site.run('copy', { content: 'new', dest: 'f' })).toMatchObject({
      owner: lab.user,
      gid: 12345,
      mode: '04750',
    });
    expect(await site.run('file', { path: 'f', owner: 'root', mode: '4750' })).toMatchObject({ uid: 0, mode: '04750' });
    const args = { path: 'g', owner: lab.user, group: 54321 };
    expect(await site.run('file', args)).toMatchObject({ changed: true, owner: lab.user, gid: 54321 });
    expect(await site.countRequests(async () => expect((await site.run('file', args)).changed).toBe(false))).toBe(1);
    expect((await site.attempt('copy', { content: 'x', dest: 'f', owner: 'no-such-user' })).failed).toBe(true);
    await site.rollBack();
    expect(await site.snapshot()).toBe(before);
  });

  test('a full or read-only disk leaves the old file, and a full one for undo does not stop a change', async () => {
    const site = await asRoot(`mkdir small ../state; mount -t tmpfs -o size=8k none small; echo old | tee f > small/f
      mount -t tmpfs -o size=4k none ../state; echo full > ../state/filler`);
    const write = () => site.attempt('copy', { content: 'x'.repeat(50_000), dest: 'small/f' });
    expect((await write()).msg).toContain('No space left');
    await site.sh('mount -o remount,ro none small');
    expect((await write()).msg).toContain('Read-only');
    expect(await site.sh('ls -A small; cat small/f')).toBe('f\nold\n');
    site.undoRun = 'run1';
    await site.run('copy', { content: 'new', dest: 'f' });
    expect([await site.sh('cat f'), site.unrecorded]).toEqual(['new', ['write f']]);
  });

  test('a file that is a mount point is written only with unsafe_writes, and can be restored', async () => {
    const site = await asRoot('echo old > real; touch f; mount -o bind real f');
    site.undoRun = 'run1';
    await site.run('copy', { content: 'new', dest: 'f', unsafe_writes: true });
    expect(await site.sh('cat real; ls -A')).toBe('newf\nreal\n');
    await site.rollBack();
    expect((await site.attempt('copy', { content: 'new', dest: 'f' })).msg).toMatch(/busy/);
    expect(await site.sh('cat real')).toBe('old\n');
  });

  test("kubelet's configuration names its manifest folder", async () => {
    const site = await asRoot(
      'mkdir -p pods /var/lib/kubelet; echo "staticPodPath: $PWD/pods" > /var/lib/kubelet/config.yaml',
    );
    expect((await site.attempt('copy', { content: 'kind: Pod  spec: {}', dest: 'pods/a.yaml' })).msg).toContain(
      'not valid YAML',
    );
  });

  test("each user's records are in that user's home, and are undone in one order", async () => {
    const pool = new ConnectionPool({ warn() {} });
    const access = {
      connection: pool.get(targetOf(lab, machine)),
      environment: { HOME: '/tmp' },
      undo: { run: 'mixed' },
    };
    const [user, root] = [createHost(access), createHost({ ...access, become: ROOT })];
    await runModule(root, 'file', { path: '/opt/app', state: 'directory', owner: lab.user });
    await runModule(user, 'copy', { content: 'mine', dest: '/opt/app/f' });
    await runModule(root, 'file', { path: '/opt/app/f', mode: '0600' });
    const stores = await machine.run(
      `stat -c '%U %a' /root/.local/state/deployctl ~${lab.user}/.local/state/deployctl`,
    );
    for (const step of (await planRollback([user, root], ['mixed'])).steps) await step.perform();
    await pool.closeAll();
    expect(stores.trim()).toBe(`root 700\n${lab.user} 700`);
    expect((await machine.tryRun('test -e /opt/app')).exitCode).toBe(1);
  });
});
