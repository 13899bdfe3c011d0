// Rollbacks of runs that reach volumes, and hosts as several users.
import { describe, expect, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { Project } from '../project.ts';

const lab = await useLab({ hosts: 1 });
const [host] = lab.hosts;
let cases = 0;

/** In both texts, `$T` is a new folder with `source` and `point` in it, and `$U` a new user. */
async function played(setup: string, tasks: string) {
  const name = `case${++cases}`;
  const filled = (text: string) => text.replaceAll('$T', `/srv/${name}`).replaceAll('$U', name);
  const onHost = (script: string) => host.run(filled(`set -e; cd $T; ${script}`));
  await host.run(filled('useradd -m $U; install -d -o $U $T $T/source $T/point; : >/etc/fstab'));
  await onHost(setup);
  const project = new Project({
    'site.yml': filled(`- hosts: h1\n  become: true\n  gather_facts: false\n  tasks:${tasks}\n`),
  });
  const run = await project.deployctl(['run', 'site.yml', '-i', lab.inventoryFile]);
  expect(run.exitCode, run.output).toBe(0);
  const rollBack = async (status: number, ...flags: string[]) => {
    const { exitCode, output } = await project.deployctl(['rollback', '--yes', ...flags]);
    expect(exitCode, output).toBe(status);
    return output;
  };
  return { output: run.output, onHost, rollBack };
}

describe('volumes', () => {
  const mount =
    '\n    - ansible.posix.mount: {path: $T/point, src: $T/source, fstype: none, opts: bind, state: mounted}';
  const seed = '\n    - copy: {dest: $T/source/db, content: seed}';

  test.each([
    ['a seeded file that has grown', seed + mount, 'echo rows >>point/db'],
    [
      'a file with the name of one that the run wrote',
      `${mount}\n    - copy: {dest: $T/db, content: x}`,
      'echo x >point/db',
    ],
    ['a file that kept its old time', mount, 'echo x >db; touch -d 2001-01-01 db; mv db point/'],
    ['a folder', mount, 'mkdir point/db'],
    [
      'a file that the run only gave a mode',
      `${mount}\n    - file: {path: $T/point/db, state: touch, mode: "0600"}`,
      'echo x >point/db',
    ],
  ])('a volume stays for %s', async (_, tasks, since) => {
    const { onHost, rollBack } = await played(':', tasks);
    await onHost(`sleep 0.05; ${since}`);
    expect(await rollBack(2)).toContain('point/db has been written since');
    expect(await onHost('mountpoint point')).toContain('is a mountpoint');
  });

  test('new data is not hidden under the mount that was there before', async () => {
    const { onHost, rollBack } = await played(
      'echo old >source/db; mount --bind source point',
      `
    - ansible.posix.mount: {path: $T/point, state: unmounted}
    - copy: {src: $T/source/db, remote_src: true, dest: $T/point/db}`,
    );
    await onHost('sleep 0.05; echo new >point/db');
    await rollBack(2);
    expect(await onHost('cat point/db')).toBe('new');
  });

  test('what the run itself put on a volume goes with it', async () => {
    const { onHost, rollBack } = await played(
      'mkdir source/old; echo x >source/old/gone; echo x >source/old/kept',
      `${seed}${mount}
    - copy: {dest: $T/point/deep/er/, src: /etc/passwd, remote_src: true}
    - file: {path: $T/source/old/gone, state: absent}
    - file: {path: $T/point/old/kept, mode: "0600"}
    - file: {path: $T/point/link, src: db, state: link}`,
    );
    await rollBack(0);
    expect(await onHost('find source point -type f | sort | xargs')).toBe('source/old/gone source/old/kept');
  });

  test('a mount stays with its edited line, also where the run edited fstab in another way', async () => {
    const tasks = `${mount}\n    - lineinfile: {path: /etc/fstab, line: "# note"}`;
    await (await played(':', tasks)).rollBack(0);
    const { onHost, rollBack } = await played(':', tasks);
    await onHost('sed -i "s/ bind / bind,nodev /" /etc/fstab');
    expect(await rollBack(2)).toContain('belong together');
  });

  test('a tmpfs gets its size back, but not its content', async () => {
    const tmpfs = 'mount -t tmpfs tmpfs point; echo "tmpfs $T/point tmpfs defaults 0 0" >/etc/fstab; df point >size';
    const resized = await played(
      tmpfs,
      '\n    - ansible.posix.mount: {path: $T/point, src: tmpfs, fstype: tmpfs, opts: size=1m, state: mounted}',
    );
    await resized.rollBack(0);
    const [was, is] = (await resized.onHost("{ cat size; df point; } | awk '/tmpfs/ { print $2 }'")).split('\n');
    expect(Number(is) / Number(was)).toBeCloseTo(1);

    const emptied = await played(tmpfs, '\n    - ansible.posix.mount: {path: $T/point, state: unmounted}');
    expect(await emptied.rollBack(2)).toContain('went when the run unmounted it');
  });
});

describe('users', () => {
  const asBoth = `
    - copy: {dest: $T/root, content: new}
    - {copy: {dest: $T/user, content: new}, become_user: $U}`;
  const old = 'echo old | tee root user; chown $U user';

  test("nothing is undone while one user's records are gone", async () => {
    const { onHost, rollBack } = await played(old, asBoth);
    await onHost('rm -r /home/$U/.local');
    expect(await rollBack(2)).toMatch(/no longer has the undo copies of \S+ in the home of case/);
    expect(await onHost('cat root user')).toBe('newnew');
  });

  test('records are found whatever flags a later task became with', async () => {
    const { onHost, rollBack } = await played(old, `${asBoth}\n    - {ping: , become_flags: -E -n}`);
    await rollBack(0);
    expect(await onHost('cat root user')).toBe('old\nold');
  });

  test("a recursive mode leaves another user's copies private", async () => {
    const { onHost } = await played(old, `${asBoth}\n    - file: {path: /home/$U, mode: "0755", recurse: true}`);
    expect(await onHost('stat -c %a /home/$U/.local/state/deployctl/undo-v1')).toBe('700');
  });

  test('a change without a record is warned of, and fails the rollback', async () => {
    const { output, rollBack } = await played(
      'chmod 777 .; echo old >file; chown nobody file',
      '\n    - {copy: {dest: $T/file, content: new}, become_user: nobody}',
    );
    expect(output).toContain("A rollback cannot undo this task's change");
    expect(await rollBack(2)).toContain('could keep no record');
  });
});
