import { chmodSync, readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { $ } from 'zx';
import { commandLine } from '../../src/transport/quote.ts';
import { pathWithTools } from '../lab/tools.ts';
import { useLab } from '../lab/use-lab.ts';
import { waitFor } from '../lab/wait.ts';
import { Project } from '../project.ts';
import { containerEnginesFolder } from '../setup/container-engines.ts';
import { CONTAINED_FILES, expectFetchedWhole } from '../transport/contained-play.ts';

const SOCKET = '-H unix:///run/lab-docker.sock';
const lab = await useLab({ hosts: [{ systemd: true, python: true }] });
const host = lab.host('h1');
const root = `${lab.shareFolder}/full`;
const docker = (words) => host.run(`/usr/bin/docker ${SOCKET} ${words}`);

const HOSTS = `
dock ansible_connection=community.docker.docker ansible_docker_host=dock-full ansible_host=stopped
pod-full ansible_connection=containers.podman.podman
small ansible_connection=podman ansible_host=pod-small
jail ansible_connection=community.general.chroot ansible_host=${root}
`;

/** The programs on its PATH are the real ones, run in the lab host. They note their command lines. */
function setUp(files) {
  // setsid forks, since nsenter would stop for good with a shell that a timeout stops, and hold up the lab's end.
  const inHost = (program) =>
    `#!/bin/sh\necho "$*" >>"$HOME/calls"\nexec ${commandLine(host.command(['setsid', '--fork', '--wait', program], ['--no-fork']))} "$@"\n`;
  const programs = { docker: '/usr/bin/docker', podman: 'podman', chroot: '/usr/sbin/chroot', 'on-host': 'env' };
  const project = new Project({
    'ansible.cfg': `[defaults]\ninventory=hosts\ninterpreter_python=/usr/bin/python3\n[docker_connection]\nextra_cli_args=${SOCKET}\n`,
    hosts: HOSTS,
    ...Object.fromEntries(Object.entries(programs).map(([name, program]) => [`bin/${name}`, inHost(program)])),
    ...files,
  });
  for (const name of Object.keys(programs)) chmodSync(project.path(`bin/${name}`), 0o755);
  const options = { env: { PATH: `${project.path('bin')}:${pathWithTools()}` } };
  const succeed = async (...args: string[]) => {
    const result = await project.deployctl(args, options);
    expect(result.exitCode, result.output).toBe(0);
    return result;
  };
  return { project, options, succeed };
}

/** Those of all containers, which the host sees. */
const processes = () => host.run('ps -e -o args=');
const noShellIsLeft = () =>
  waitFor('the shells to end', async () => !/sh -s |sleep 432|deployctl-lock/.test(await processes()));

beforeAll(async () => {
  const unpack = host.command(['tar', '-x', '--keep-directory-symlink', '--skip-old-files', '-C', '/']);
  await $`tar -C ${containerEnginesFolder} -c . | ${unpack}`;
  await host.run(`sh -s ${lab.shareFolder}`, readFileSync(new URL('containers.sh', import.meta.url)));
});

test('files, failures, timeouts and TCP work in each, under a lock, and no process is left', async () => {
  const { project, succeed } = setUp(CONTAINED_FILES);
  await succeed('run', 'common.yml', '--lock');
  expectFetchedWhole(project, ['dock', 'pod-full', 'small', 'jail']);
  await noShellIsLeft();
});

test('users, become, the folder, the environment and Python modules are as with Ansible', async () => {
  const { project, succeed } = setUp({
    'library/where.py':
      'import os\nfrom ansible.module_utils.basic import AnsibleModule\nAnsibleModule({}).exit_json(uid=os.getuid())\n',
    'play.yml': `
- hosts: all:!small
  gather_facts: false
  vars:
    ansible_docker_extra_env: &environment {WORD: "open 'sesame' $x"}
    ansible_podman_extra_env: *environment
    ansible_docker_working_dir: /var
    ansible_podman_working_directory: /var
  tasks:
    - {shell: 'echo "$(id -un) $PWD $WORD"', register: plain}
    - {command: id -un, remote_user: ops, register: user}
    - {where: , become: true, become_user: ops, register: became}
    - {command: id -un, become: true, become_user: ops, become_method: su, register: su}
    - copy:
        content: "{{ plain.stdout }}|{{ user.stdout }}|{{ became.uid != 0 }}|{{ su.stdout }}"
        dest: "{{ playbook_dir }}/{{ inventory_hostname }}.txt"
      delegate_to: localhost
`,
  });
  const seen = () => ['dock', 'pod-full', 'jail'].map((name) => project.read(`${name}.txt`));
  const { output } = await succeed('run', 'play.yml');
  const inContainer = "root /var open 'sesame' $x|ops|True|ops";
  expect(seen()).toEqual([inContainer, inContainer, 'root / |root|True|ops']);
  expect(output).toContain('The chroot connection cannot log in as ops');
  expect(readFileSync(`${project.home}/calls`, 'utf8')).not.toContain('sesame');
});

test('a plan changes nothing, and a failed run is resumed and rolled back where it ran', async () => {
  const { project, succeed, options } = setUp({
    'play.yml': `
- hosts: all
  gather_facts: false
  tasks:
    - copy: {content: one, dest: /etc/first}
    - {assert: {that: "lookup('file', 'gate') == 'open'"}}
    - copy: {content: two, dest: /etc/second}
`,
    gate: 'open',
  });
  const count = async () => (await host.run(`find /srv ${root}/etc -name first -o -name second | wc -l`)).trim();
  expect((await project.deployctl(['plan', 'play.yml'], options)).output).toContain('/etc/second');
  expect(await count()).toBe('0');
  project.write({ gate: 'shut' });
  expect((await project.deployctl(['run', 'play.yml'], options)).exitCode).toBe(2);
  project.write({ gate: 'open' });
  await succeed('run', 'play.yml', '--resume');
  expect(await count()).toBe('8');
  project.write({ hosts: HOSTS.replaceAll(/=(dock-full|pod-small|\/\S*)/g, '=elsewhere') });
  await succeed('rollback', '--yes');
  expect(await count()).toBe('0');
});

test('what is not there is unreachable, and a name is never taken for the beginning of an id', async () => {
  const prefix = async (program) => (await program('inspect --format={{.Id}} ')).slice(0, 4);
  const dockerId = await prefix((words) => docker(`${words}dock-full`));
  const podmanId = await prefix((words) => host.run(`podman ${words}pod-full`));
  const { project, options } = setUp({
    hosts: `
gone ansible_connection=docker
stopped ansible_connection=docker
a ansible_connection=docker ansible_host="'${dockerId}'"
b ansible_connection=podman ansible_host="'${podmanId}'"
c ansible_connection=podman ansible_host=pod-full ansible_user=stranger
d ansible_connection=chroot ansible_host=${lab.shareFolder}/small
e ansible_connection=chroot ansible_host=${root}/none
f ansible_connection=podman ansible_podman_executable=no-such-podman
`,
    'play.yml': '- {hosts: all, gather_facts: false, tasks: [command: "true"]}',
  });
  const { recap, output } = await project.deployctl(['run', 'play.yml'], options);
  expect(
    Object.values(recap).map(({ unreachable }) => unreachable),
    output,
  ).toEqual(Array(8).fill(1));
  expect(output.match(/only begins the id/g)?.length).toBeGreaterThanOrEqual(2);
  for (const cause of ['is not running', 'no device /dev/null', 'is not a folder', 'cannot run no-such-podman']) {
    expect(output).toContain(cause);
  }
});

test('a chroot without /proc knows that it is one, and a timeout ends its processes', async () => {
  const bare = `${lab.shareFolder}/bare`;
  await host.run(`cp -a ${lab.shareFolder}/small ${bare} && mkdir ${bare}/dev && mknod ${bare}/dev/null c 1 3`);
  // The machine's own chroot, since the controller does not know the lab host's processes by their ids.
  const { succeed } = setUp({
    hosts: `bare ansible_host=${bare}\nwhole ansible_host=/\n[all:vars]\nansible_chroot_exe=/usr/sbin/chroot`,
    'play.yml': `
- hosts: bare
  connection: chroot
  tasks:
    - assert: {that: [ansible_facts.is_chroot, "'NaN' not in ansible_facts | to_json"]}
    - {shell: "sleep 60 & echo $! >/tmp/pid; wait", timeout: 3, ignore_errors: true}
    - ping:
    - shell: "! grep -qs sleep /proc/$(cat ${bare}/tmp/pid || echo self)/cmdline"
      delegate_to: localhost
- {hosts: whole, connection: chroot, gather_facts: false, tasks: [ping: ]}
`,
  });
  expect((await succeed('run', 'play.yml')).output.match(/is the controller's own root/g)).toHaveLength(1);
});

test('a signal ends the command in each', async () => {
  const { project, options } = setUp({
    'play.yml': '- {hosts: all, gather_facts: false, tasks: [command: sleep 4322]}',
  });
  const running = project.startDeployctl(['run', 'play.yml'], options);
  await waitFor('the commands', async () => (await processes()).match(/^\S*sleep 4322/gm)?.length === 4);
  running.child.kill('SIGINT');
  await waitFor('the first signal to be heard', () => /again/.test(running.output()));
  running.child.kill('SIGINT');
  await running.result;
  await noShellIsLeft();
});

test('after a task on the controller, a name means its new container, and a chroot can be unmounted', async () => {
  const { succeed } = setUp({
    'play.yml': `
- {hosts: "dock,jail", gather_facts: false, tasks: [command: touch /tmp/old]}
- hosts: localhost
  gather_facts: false
  tasks:
    - command: on-host umount ${root}/usr ${root}/dev
    - command: docker ${SOCKET} rename dock-full retired
    - command: docker ${SOCKET} run -d --name dock-full --network none -v /usr:/usr:ro full sleep 9999
- {hosts: dock, gather_facts: false, tasks: [command: test ! -e /tmp/old]}
`,
  });
  await succeed('run', 'play.yml');
});
