import { expect, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { waitFor } from '../lab/wait.ts';
import { Project } from '../project.ts';

const lab = await useLab({ hosts: [{ python: true }, { python: true }, {}] });
const [ours, , bare] = lab.hosts;

const play = (hosts, tasks) => JSON.stringify([{ hosts, gather_facts: false, become: true, tasks }]);
const run = (project, ...flags) => project.deployctl(['run', 'site.yml', '-i', lab.inventoryFile, ...flags]);
const leftovers = (host) => host.run('find /tmp /var/tmp /root /home -name ".deployctl-modules*" -o -name .ansible');

const KEY = '/srv/t/key.pem';
/** Each module with its arguments, and the return values that do not depend on chance or time. */
const MODULES = [
  ['community.general.filesize', { path: '/srv/t/sparse', size: '1MiB', sparse: true }, ['filesize', 'size_diff']],
  ['community.general.archive', { path: '/srv/t/text', dest: '/srv/t/text.gz' }, ['dest_state', 'archived']],
  ['community.general.read_csv', { path: '/srv/t/table.csv', key: 'name' }, ['dict']],
  ['community.general.git_config', { file: '/srv/t/gitconfig', scope: 'file', name: 'a.b', value: 'c' }, ['msg']],
  [
    'community.general.pam_limits',
    { dest: '/srv/t/limits', domain: 'ops', limit_type: 'soft', limit_item: 'nofile', value: '9' },
    ['msg'],
  ],
  ['community.general.sudoers', { name: 'lab', sudoers_path: '/srv/t', user: 'ops', commands: '/bin/true' }, []],
  [
    'community.general.interfaces_file',
    { dest: '/srv/t/interfaces', iface: 'eth9', option: 'mtu', value: '9000' },
    ['ifaces'],
  ],
  ['community.crypto.openssl_privatekey', { path: KEY, type: 'Ed25519' }, ['type', 'filename']],
  [
    'community.crypto.openssl_csr',
    { path: '/srv/t/csr', privatekey_path: KEY, common_name: 'lab' },
    ['subject', 'subjectAltName'],
  ],
  ['community.crypto.openssl_csr_info', { path: '/srv/t/csr' }, ['subject', 'signature_valid', 'public_key_type']],
  [
    'community.crypto.openssh_keypair',
    { path: '/srv/t/id', type: 'ed25519', comment: 'lab' },
    ['type', 'size', 'comment'],
  ],
  [
    'ansible.posix.acl',
    { path: '/srv/t/text', entity: 'ops', etype: 'user', permissions: 'rw', state: 'present' },
    ['acl'],
  ],
  ['ansible.posix.patch', { src: 'fix.patch', dest: '/srv/t/patched' }, []],
];
const SEED = `mkdir /srv/t && cd /srv/t && echo hello > text && echo old > patched && : > limits
printf 'name,uid\\nops,7\\n' > table.csv && printf 'iface eth9 inet dhcp\\n' > interfaces`;
const STATE =
  "cd /srv/t && stat -c '%n %a %U' * && cat gitconfig limits lab interfaces patched && getfacl text && zcat text.gz";

test("modules of three collections give Ansible's results, and leave nothing else behind", async () => {
  const tasks = MODULES.map(([name, args], index) => ({ [name]: args, register: `r${index}` }));
  const values = MODULES.map(([, , keys], index) => `[${['changed', ...keys].map((key) => `r${index}['${key}']`)}]`);
  const report = { copy: { content: `{{ [${values}] | to_json(sort_keys=true) }}`, dest: '/srv/results' } };
  const project = new Project({
    'site.yml': play('all', [...tasks, report]),
    'fix.patch': '--- a\n+++ b\n@@ -1 +1 @@\n-old\n+new\n',
  });
  const [theirs, mine] = [lab.hosts[1], ours];
  for (const host of [theirs, mine]) await host.run(SEED);

  const [ansible, first] = await Promise.all([
    project.ansiblePlaybook(['site.yml', '-i', lab.inventoryFile, '-l', theirs.name]),
    run(project, '-l', mine.name),
  ]);
  expect([ansible.exitCode, first.exitCode], ansible.output + first.output).toEqual([0, 0]);
  expect(first.recap[mine.name]).toEqual(ansible.recap[theirs.name]);
  expect(JSON.parse(await mine.read('/srv/results'))).toEqual(JSON.parse(await theirs.read('/srv/results')));
  expect(await mine.run(STATE)).toBe(await theirs.run(STATE));
  expect(await leftovers(mine)).toBe('');

  project.write({ 'site.yml': play('all', tasks) });
  expect((await run(project, '-l', theirs.name)).recap[theirs.name]).toMatchObject({ ok: tasks.length, changed: 0 });
});

test('check mode shows the diff and changes nothing; a real run shows it too', async () => {
  const args = { dest: '/srv/limits', domain: 'ops', limit_type: 'hard', limit_item: 'core', value: '0' };
  const project = new Project({ 'site.yml': play('h1', [{ pam_limits: args }]) });
  await ours.write('/srv/limits', '');
  expect((await run(project, '--check', '--diff')).stdout).toMatch(/^\+ops\thard\tcore\t0$/m);
  expect(await ours.read('/srv/limits')).toBe('');
  expect((await run(project, '--diff')).stdout).toMatch(/^\+ops\thard\tcore\t0$/m);
});

const WHO = `import os, pwd, sys
from ansible.module_utils import basic
module = basic.AnsibleModule(dict(token=dict()))
visible = ''.join(open('/proc/%s/cmdline' % pid).read() for pid in (os.getpid(), os.getppid()))
module.exit_json(user=pwd.getpwuid(os.getuid()).pw_name, visible=module.params['token'] in visible, code=os.stat(basic.__file__).st_ino, folder=sys.path[0])`;

test('each user gets the code once, and again if it disappears; arguments are in no command line', async () => {
  const who = (register, more = {}) => ({ who: { token: 'hush-hush' }, register, ...more });
  const checks = [
    "[a.user, b.user, c.user, d.user] == ['root', 'nobody', 'root', 'root']",
    'not a.visible',
    'a.code == c.code and a.folder == c.folder != b.folder',
    'e.folder != d.folder != a.folder',
  ];
  const project = new Project({
    'library/who.py': WHO,
    'site.yml': play('h1', [
      who('a'),
      who('b', { become_user: 'nobody' }),
      who('c'),
      { file: { path: '{{ a.folder }}', state: 'absent' } },
      who('d'),
      { meta: 'reset_connection' },
      who('e'),
      { assert: { that: checks } },
    ]),
  });
  const result = await run(project);
  expect(result.exitCode, result.output).toBe(0);
  expect(await leftovers(ours)).toBe('');
});

test('the host removes the code itself when the controller is killed', async () => {
  const project = new Project({
    'library/who.py': WHO,
    'site.yml': play('h1', [{ who: 'token=x' }, { pause: { seconds: 120 } }]),
  });
  const running = project.startDeployctl(['run', 'site.yml', '-i', lab.inventoryFile]);
  await waitFor('the module to have run', async () => running.output().includes('ok: [h1]'));
  expect(await leftovers(ours)).not.toBe('');
  running.child.kill('SIGKILL');
  await waitFor('the code to be gone', async () => (await leftovers(ours).catch(() => 'going')) === '');
});

test('a native module hands a parameter that it lacks to its Python original', async () => {
  const project = new Project({
    'site.yml': play('h1,h3', [
      { user: { name: 'plain' } },
      { user: { name: 'keyed', generate_ssh_key: true, ssh_key_type: 'ed25519', ssh_key_passphrase: 'long enough' } },
    ]),
  });
  const { recap, output } = await run(project);
  expect(recap, output).toMatchObject({ h1: { changed: 2, failed: 0 }, h3: { changed: 1, failed: 1 } });
  expect(output).toContain('The module ansible.builtin.user needs Python on the host, and none was found there.');
  expect(await ours.run('ssh-keygen -y -P "long enough" -f /home/keyed/.ssh/id_ed25519')).toMatch(/^ssh-ed25519/);
});

test('a module that is a program needs no Python', async () => {
  const project = new Project({
    'library/hello.sh': '#!/bin/sh\n. "$1"\necho "{\\"msg\\": \\"hello $who from $(id -un)\\"}"\n',
    'library/binary': await bare.run('base64 /usr/bin/cat').then((text) => Buffer.from(text, 'base64')),
    'site.yml': play('h3', [{ hello: 'who=you' }, { binary: { msg: 'echoed' } }]),
  });
  const { stdout } = await run(project, '-v');
  expect(stdout).toMatch(/hello you from root.*echoed/s);
  expect(await leftovers(bare)).toBe('');
});
