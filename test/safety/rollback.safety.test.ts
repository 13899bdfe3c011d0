import { describe, expect, test } from 'vitest';
import { MAX_COPY_KIB } from '../../src/host/undo/record.ts';
import { useLab } from '../lab/use-lab.ts';
import { waitFor } from '../lab/wait.ts';
import { Project } from '../project.ts';

const lab = await useLab({ hosts: [{ python: true, systemd: true }, {}] });
const [host, other] = lab.hosts;

const KEPT = '/root/.local/state/deployctl/kept';
/** Writes a file that is too large for an undo copy. */
const tooLarge = (path: string) => `head -c ${MAX_COPY_KIB + 1}K /dev/zero > ${path}`;
/** All that a rollback must restore of what is in the current folder. */
const DESCRIBE = `find . -mindepth 1 -printf '%p %y %m %u:%g %n %l\\n' | sort; find . -type f -exec sha1sum {} + | sort
  python3 -c "
import os
for folder, _, names in sorted(os.walk('.')):
  for path in [folder] + [folder + '/' + name for name in sorted(names)]:
    print(path, [(key, os.getxattr(path, key)) for key in sorted(os.listxattr(path, follow_symlinks=False))])"`;

const playbook = (tasks: string, hosts = 'h1') =>
  `- hosts: ${hosts}\n  become: true\n  gather_facts: false\n  tasks:${tasks}\n`;

async function play(project: Project, tasks: string, hosts?: string) {
  project.write({ 'site.yml': playbook(tasks, hosts) });
  const { exitCode, output } = await project.deployctl(['run', 'site.yml', '-i', lab.inventoryFile]);
  expect(exitCode, output).toBe(0);
  return output;
}

/** Prepares an empty /srv/t, and plays the tasks. */
async function played(setup: string, tasks: string, hosts?: string) {
  await host.run(`umount /srv/t; set -e; rm -rf /srv/t ${KEPT}; mkdir /srv/t; cd /srv/t; ${setup}`);
  const project = new Project();
  const output = await play(project, tasks, hosts);
  const rollBack = async (status: number, ...flags: string[]) => {
    const { exitCode, output } = await project.deployctl(['rollback', '--yes', ...flags]);
    expect(exitCode, output).toBe(status);
    return output;
  };
  return { project, output, rollBack };
}

const inFolder = (script: string) => host.run(`cd /srv/t; ${script}`);
const files = () => inFolder('find . -type f | cut -c 3- | sort | xargs');

describe('a rollback stops', () => {
  test('at a move of what was too large to keep; --force goes on and keeps what it removes', async () => {
    const { rollBack } = await played(
      tooLarge('old'),
      `
    - copy: {src: /srv/t/old, dest: /srv/t/new, remote_src: true}
    - file: {path: /srv/t/old, state: absent}
    - copy: {dest: /srv/t/note, content: moved}`,
    );
    expect(await rollBack(2)).toContain('STOPPED: no copy of /srv/t/old was kept');
    expect(await files()).toBe('new');
    expect(await rollBack(0, '--force')).toContain(`kept in: ${KEPT}/`);
    expect(await files()).toBe('');
    expect(await host.run(`stat -c %s ${KEPT}/*/srv/t/new.*`)).toBe(String((MAX_COPY_KIB + 1) * 1024));
  });

  test.each([
    ['a module', 'copy: {dest: /srv/t/app/, src: site.yml}'],
    ['a command', 'shell: mkdir -m 755 /srv/t/app; echo > /srv/t/app/site.yml'],
  ])('before it removes what %s put in the place of a folder too large to keep', async (_, deploying) => {
    const { output, rollBack } = await played(
      `mkdir -m 755 app; ${tooLarge('app/data')}`,
      `
    - file: {path: /srv/t/app, state: absent}
    - ${deploying}`,
    );
    expect(output).toContain('no copy was kept');
    expect(await rollBack(2)).toContain('no copy of /srv/t/app was kept');
    expect(await files()).toBe('app/site.yml');
  });

  test.each([
    ['a command', '{name: Tidy, command: rm /srv/t/old}', "'Tidy: run rm' cannot be undone"],
    ['one that claims to change nothing', '{command: rm /srv/t/old, changed_when: false}', 'holds what /srv/t/old did'],
  ])('where %s has consumed the other copy', async (_, removing, reason) => {
    const { rollBack } = await played(
      'echo only > old',
      `
    - copy: {src: /srv/t/old, dest: /srv/t/new, remote_src: true}
    - ${removing}`,
    );
    expect(await rollBack(2)).toContain(reason);
    expect(await files()).toBe('new');
  });

  test('at a change to the system, although its task claims to change nothing', async () => {
    const { rollBack } = await played(
      ':',
      `
    - copy: {dest: /srv/t/conf, content: new}
    - {name: Add, group: {name: late}, changed_when: false}`,
    );
    expect(await rollBack(2)).toContain("STOPPED: 'Add: ");
    expect(await files()).toBe('conf');
  });

  test('before it takes its files from a service that the run started', async () => {
    const { rollBack } = await played(
      `mkdir app; printf '[Service]\\nExecStart=/bin/sleep 1000\\n' > /etc/systemd/system/app.service`,
      `
    - copy: {dest: /srv/t/app/config.yml, content: new}
    - systemd: {name: app, state: started}`,
    );
    expect(await rollBack(2)).toContain('the service needs this file');
    expect(await files()).toBe('app/config.yml');
  });

  test('before it removes a file that a skipped one names', async () => {
    const { rollBack } = await played(
      'echo old > conf',
      `
    - {copy: {dest: "/srv/t/{{ item }}", content: new}, loop: [cert, unnamed]}
    - copy: {dest: /srv/t/conf, content: "use /srv/t/cert\\n"}`,
    );
    await inFolder('echo debug >> conf');
    expect(await rollBack(2)).toContain(
      'STOPPED: /srv/t/conf stays, as it has been changed since, and it names /srv/t/cert',
    );
    expect(await files()).toBe('cert conf');
  });

  test('before it removes what took the place of a file that a command moved away', async () => {
    const { rollBack } = await played(
      'echo old > conf',
      `
    - {name: Set aside, shell: cd /srv/t && mv conf conf.old; rm -f never-there}
    - {copy: {dest: "/srv/t/{{ item }}", content: new}, loop: [conf, never-there]}`,
    );
    expect(await rollBack(2)).toContain("what was at /srv/t/conf cannot be restored, since 'Set aside' took it away");
    expect(await files()).toBe('conf conf.old');
  });

  test('before it goes back to the stale source of data that has changed in its new place', async () => {
    const { rollBack } = await played(
      'mkdir data; echo row > data/db',
      `
    - copy: {src: /srv/t/data/, dest: /srv/t/new/, remote_src: true}
    - file: {path: /srv/t/data, state: absent}
    - file: {path: /srv/t/data, src: new, state: link}`,
    );
    await inFolder('echo later >> data/db');
    expect(await rollBack(2)).toContain('the run moved /srv/t/data/db to /srv/t/new/db');
    expect(await inFolder('cat data/db')).toBe('row\nlater');
  });

  test('at a command of a later run', async () => {
    const { project, rollBack } = await played(':', '\n    - copy: {dest: /srv/t/conf, content: new}');
    const [{ id }] = JSON.parse((await project.deployctl(['runs', '--json'])).stdout).runs;
    await play(project, '\n    - command: ln -s conf /srv/t/enabled');
    expect(await rollBack(2, id)).toContain('of the later run');
    expect(await files()).toBe('conf');
  });

  test('on every host of a run that passed a point of no return, with the advice of the role', async () => {
    const { rollBack } = await played(
      ':',
      `
    - copy: {dest: /srv/network, content: before}
    - name: Join
      command: touch /srv/t/joined
      when: inventory_hostname == 'h1'
      vars: {deployctl_point_of_no_return: "Run remove-node with -e node={{ inventory_hostname }}."}
    - copy: {dest: /srv/vip, content: after}`,
      'all',
    );
    const output = await rollBack(2);
    expect(output).toContain("STOPPED: 'Join' is a point of no return.\n  Run remove-node with -e node=h1.");
    expect(output).toContain("STOPPED: 'Join' on h1 is a point of no return.");
    for (const each of [host, other]) expect(await each.run('cat /srv/network /srv/vip')).toBe('beforeafter');
  });
});

test('a rollback passes what only read or did not run, and a copy out of a temporary folder', async () => {
  const { rollBack } = await played(
    'echo old > conf; echo data > old',
    `
    - {tempfile: {state: directory}, register: scratch}
    - command: cp /bin/true {{ scratch.path }}
    - copy: {src: "{{ scratch.path }}/true", dest: /srv/t/tool, remote_src: true}
    - file: {path: "{{ scratch.path }}", state: absent}
    - copy: {src: /srv/t/old, dest: /srv/t/new, remote_src: true}
    - file: {path: /srv/t/old, state: absent}
    - copy: {dest: /srv/t/conf, content: new}
    - {shell: grep new /srv/t/conf, changed_when: false}
    - command: rm /srv/t/conf creates=/srv/t/new
      vars: {deployctl_point_of_no_return: true}`,
  );
  await rollBack(0);
  expect(await inFolder('grep -r . | sort')).toBe('conf:old\nold:data');
});

// Undo copies are hard links where the file system allows that, and otherwise copies.
test.each([
  ['the same mount', ':'],
  ['another mount', 'mount --bind . .; cd /srv/t'],
])('from %s, owners, ACLs, attributes, capabilities and links come back', async (_, mounting) => {
  const setup = `${mounting}; mkdir tree
    for f in removed written owned tree/inner; do
      cp /bin/true $f; chgrp ops $f; chmod 4700 $f; setfacl -m u:daemon:rwx $f; setcap cap_net_bind_service+ep $f
      python3 -c "import os; os.setxattr('$f', 'user.note', b'mine')"
    done
    setfacl -d -m u:daemon:rx tree; echo 1 > one; ln one two; echo 2 > three; ln three four; ln tree/inner tree/five
    echo 3 > six; ln six seven; ln -s one link; chown -h ops link; (${DESCRIBE}) > ../before`;
  const { rollBack } = await played(
    setup,
    `
    - {file: {path: "/srv/t/{{ item }}", state: absent}, loop: [removed, tree, three, six, seven]}
    - {copy: {dest: "/srv/t/{{ item }}", content: new, owner: ops, mode: "0644"}, loop: [written, link, one]}
    - file: {path: /srv/t/owned, owner: ops, mode: "0755"}`,
  );
  await rollBack(0);
  expect(await inFolder(DESCRIBE)).toBe(await host.run('cat /srv/before'));
});

test("a user gets back the content of another's file, and is told about its owners", async () => {
  const { rollBack } = await played(
    'chown ops .; echo old > f',
    '\n    - {copy: {dest: /srv/t/f, content: new}, become: false}',
  );
  expect(await rollBack(0)).toContain('restore /srv/t/f, but not its owners 0:0');
  expect(await host.read('/srv/t/f')).toBe('old\n');
});

test('a host is rolled back once, in one order, whoever logged in to it', async () => {
  const { rollBack } = await played(
    'chmod 777 .',
    `
    - {copy: {dest: /srv/t/f, content: one}, vars: {ansible_user: ops}, become: false}
    - {copy: {dest: /srv/t/f, content: two}, vars: {ansible_user: root}, become: false}
    - {copy: {dest: /srv/t/f, content: three}, vars: {ansible_user: ops}}`,
  );
  expect((await rollBack(0)).match(/^h1:/gm)).toHaveLength(1);
  expect(await files()).toBe('');
});

test('what was written through a passing link or mount is undone, and a file that was still open comes back', async () => {
  const { rollBack } = await played(
    'mkdir v1; echo old | tee v1/a v1/b > log',
    `
    - file: {path: /srv/t/link, src: v1, state: link}
    - copy: {dest: /srv/t/link/a, content: new}
    - file: {path: /srv/t/link, state: absent}
    - ansible.posix.mount: {path: /srv/t/point, src: /srv/t/v1, fstype: none, opts: bind, state: mounted}
    - copy: {dest: /srv/t/point/b, content: new}
    - ansible.posix.mount: {path: /srv/t/point, state: unmounted}
    - file: {path: /srv/t/point, state: absent}
    - copy: {dest: /srv/t/log, content: ""}`,
  );
  await host.run('echo late >> $(ls -d /root/.local/state/deployctl/undo-v1/*/*.copy | tail -n 1)');
  await rollBack(0);
  expect(await inFolder('ls; grep -r . | sort')).toBe('log\nv1\nlog:late\nlog:old\nv1/a:old\nv1/b:old');
});

test('a check that failed and the restart of a stopped service are passed, in a run and the one that resumed it', async () => {
  await host.run(`rm -rf /srv/t; mkdir -p /srv/t/down; echo old > /srv/t/conf
    printf '[Service]\\nExecStart=/bin/sleep 1000\\n' > /etc/systemd/system/down.service`);
  const project = new Project({
    'site.yml': playbook(`
    - copy: {dest: /srv/t/conf, content: nonsense}
    - {command: /usr/sbin/sshd -t -f /srv/t/conf, ignore_errors: true}
    - {shell: test -e /srv/t/gate, changed_when: false}
    - copy: {dest: /srv/t/down/extra.conf, content: new}
    - service: {name: down, state: restarted}`),
  });
  await project.deployctl(['run', 'site.yml', '-i', lab.inventoryFile]);
  const [{ id }] = JSON.parse((await project.deployctl(['runs', '--json'])).stdout).runs;
  await inFolder('touch gate');
  expect((await project.deployctl(['run', '--resume'])).exitCode).toBe(0);
  const { exitCode, output } = await project.deployctl(['rollback', id, '--yes']);
  expect([exitCode, await inFolder('grep -r .')], output).toEqual([0, 'conf:old']);
});

test("unarchive leaves setuid only with the archive's owners, and is undone", async () => {
  const unpacking = '\n    - unarchive: {src: /srv/t/a.tar, dest: /srv/t/out, remote_src: true, owner: root}';
  const { project, rollBack } = await played(
    'mkdir out; touch own given; chown ops given; chmod 4755 own given; tar -cf a.tar own given; rm own given',
    unpacking,
  );
  expect(await play(project, unpacking)).toContain('changed=0');
  expect(await inFolder('stat -c %a out/own out/given')).toBe('4755\n755');
  await rollBack(0);
  expect(await files()).toBe('a.tar');
});

test('runs says who rolled back where, and whether that was all', async () => {
  const { project, rollBack } = await played(':', '\n    - copy: {dest: /srv/everywhere, content: new}', 'all');
  await rollBack(0, '-l', 'h1', '--force');
  expect((await project.deployctl(['runs'])).stdout).toMatch(
    / partly-rolled-back .*@.*: rollback --force of \S+ on h1: finished/s,
  );
  await rollBack(0);
  expect(JSON.parse((await project.deployctl(['runs', '--json'])).stdout).runs).toMatchObject([
    { state: 'rolled-back', partlyRolledBack: false, rollbacks: [{ hosts: ['h1'] }, { force: false, exitCode: 0 }] },
  ]);
});

test('a rollback that is killed can be run again, and names the services that read the files', async () => {
  const unit = '[Service]\\nExecStart=/usr/bin/tail -f /srv/t/1\\n';
  const { project, rollBack } = await played(
    `for n in $(seq 12); do echo old $n > $n; done; (${DESCRIBE}) > ../before
    printf '${unit}' > /etc/systemd/system/reader.service; systemctl start reader`,
    `
    - {copy: {dest: "/srv/t/{{ item }}", content: new}, loop: "{{ range(1, 13) | list }}"}`,
  );
  const running = project.startDeployctl(['rollback', '--yes']);
  await waitFor('the first step', async () => (await host.read('/srv/t/12')) !== 'new');
  running.child.kill('SIGKILL');
  await running.result;
  await rollBack(0);
  expect(await inFolder(DESCRIBE)).toBe(await host.run('cat /srv/before'));

  await play(project, '\n    - copy: {dest: /srv/t/1, content: new}');
  expect(await rollBack(0)).toContain('services that read these files, worth restarting: reader\n');
});

test("a bare rollback takes this folder's run, and never another project's", async () => {
  const { project, rollBack } = await played(':', '\n    - copy: {dest: /srv/t/ours, content: a}');
  const theirs = new Project({ 'site.yml': playbook('\n    - command: touch /srv/t/theirs') });
  const sameUser = { env: { HOME: project.home } };
  const refused = await theirs.deployctl(['rollback', '--yes'], sameUser);
  expect([refused.exitCode, refused.stderr]).toEqual([1, expect.stringContaining(`made in ${project.folder}`)]);
  await theirs.deployctl(['run', 'site.yml', '-i', lab.inventoryFile], sameUser);
  await rollBack(0);
  expect(await files()).toBe('theirs');
});
