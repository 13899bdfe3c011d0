import { expect, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { Project } from '../project.ts';

const lab = await useLab({ hosts: [{}, {}, { systemd: true }, { busybox: true }] });
const [first, second, node] = lab.hosts;
const MANIFESTS = '/etc/kubernetes/manifests';
const vip = lab.network.spareAddress(0);

const project = new Project({
  'cluster/hosts.ini': '[kube_control_plane]\nh1\nh2',
  'cluster/group_vars/all.yml': `
doctor_disk_percent: 100
doctor_disk_paths: [/srv/small]
kube_vip_enabled: true
kube_vip_address: ${vip}
kube_vip_controlplane_enabled: true
kube_vip_arp_enabled: true
local_volumes_enabled: true
cluster_objects_dir: /srv/objects
local_volumes_classes: [{name: local, hostDir: /mnt/v, bindMounts: [{srcRoot: /srv/v, mounts: [a, b, c]}]}]`,
  'roles/motd/tasks/main.yml': `
- {stat: {path: /srv/motd}, register: motd}
- copy: {dest: /srv/written-by-a-check, content: x}
- set_fact: {doctor_findings: [{summary: No motd, fix: Write it., repair: true, path: /srv/motd}]}
  when: not motd.stat.exists`,
  'roles/motd/tasks/fix.yml': '- copy: {dest: "{{ doctor_finding.path }}", content: hello}',
  'roles/broken/tasks/main.yml': '- fail: {msg: no sensor}',
  'roles/garbled/tasks/main.yml': '- no_such_module: {}',
  'roles/unrun/tasks/main.yml': '- {name: Ask, command: "false"}',
  'roles/futile/tasks/main.yml': '- set_fact: {doctor_findings: [{summary: Still there, repair: true}]}',
  'roles/futile/tasks/fix.yml': '- debug: {msg: nothing}',
});
const deployctl = (...args) => project.deployctl([...args, '-i', lab.inventoryFile, '-i', 'cluster']);
const only = (...checks) => ['-e', JSON.stringify({ doctor_checks: checks.map((name) => `doctor_${name}`) })];
const own = (...roles) => [...only(), '-e', JSON.stringify({ doctor_extra_checks: roles })];

async function ask(...args) {
  const { exitCode, stdout } = await deployctl(...args, '--json');
  const document = JSON.parse(stdout);
  const summaries = document.hosts.map(({ findings }) => findings.map(({ summary }) => summary));
  return { exitCode, ...document, summaries, outcomes: document.steps?.map(({ outcome }) => outcome) };
}

test('hosts that lack most parts are healthy, and a host that is gone is not', async () => {
  expect((await deployctl('run', 'deployctl.cluster.site')).exitCode).toBe(0);
  const { exitCode, stdout } = await deployctl('doctor');
  expect(stdout).toContain('4 hosts: nothing is wrong.');
  expect(stdout).toContain('etcd (no etcd on this host)');
  expect(exitCode).toBe(0);

  const gone = await ask('doctor', 'h4', '-e', 'ansible_port=1');
  expect(gone).toMatchObject({ exitCode: 4, healthy: false, hosts: [{ status: 'unreachable' }] });
  expect((await deployctl('doctor', 'nobody')).stderr).toContain("No host matches 'nobody'");
});

test('manifests and mounts are mended without loss, only when agreed to, and can be rolled back', async () => {
  await first.run(`
    cd ${MANIFESTS}; cp kube-vip.yml 'kube-vip "old".bak'; sed -i s/6443/6444/ kube-vip.yml
    printf 'kind: Pod\\nmetadata:\\n  name: mine\\n' >mine.yaml
    umount /mnt/v/a /mnt/v/b; echo data >/mnt/v/b/hidden; sed -i /v.c/d /etc/fstab`);
  await second.run(`rm ${MANIFESTS}/kube-vip.yml`);
  const state = () => first.run(`grep -r '' ${MANIFESTS} /etc/fstab | sort; grep /mnt/v /proc/mounts`);
  const broken = await state();
  const checks = only('manifests', 'mounts');

  const unasked = await deployctl('repair', 'h1,h2', ...checks);
  expect(unasked.stdout).toMatch(/kube-vip.yml has drifted.*-[^\n]*6444.*h2: kube-vip.yml is missing/s);
  expect(unasked.stderr).toContain('Add --yes');
  expect(await state()).toBe(broken);

  const { exitCode, steps, summaries } = await ask('repair', 'h1,h2', '--yes', ...checks);
  expect(steps.map(({ host, outcome, summary }) => `${host} ${outcome}: ${summary}`)).toEqual([
    'h1 done: kube-vip.yml has drifted',
    'h1 done: kube-vip "old".bak is a stray file that competes with kube-vip.yml',
    'h1 done: /mnt/v/a is not mounted',
    'h1 done: /mnt/v/c is not in /etc/fstab',
    'h2 done: kube-vip.yml is missing',
  ]);
  expect(summaries).toEqual([
    [
      'mine.yaml is a stray file, or a static pod of your own',
      '/mnt/v/b is not mounted, and holds data that a mount would hide',
    ],
    [],
  ]);
  expect(exitCode).toBe(10);
  expect(await first.run('cat /etc/kubernetes/stray-manifests/*')).toContain('6443');

  expect((await project.deployctl(['rollback'])).stderr).toContain('Add --yes');
  expect((await project.deployctl(['rollback', '--yes'])).exitCode).toBe(0);
  expect(await state()).toBe(broken);
});

test('a second holder is seen from one host, and so are a full disk, an old certificate and a wrong clock', async () => {
  for (const host of [first, second]) await host.run(`ip address add ${vip}/32 dev eth0`);
  await second.write('/usr/local/bin/date', '#!/bin/sh\nexec /bin/date --date="-1 hour" "$@"\n', 0o755);
  await second.run(`
    mkdir -p /srv/small /etc/kubernetes/pki; mount -t tmpfs -o size=4k none /srv/small; echo x >/srv/small/x
    openssl req -x509 -newkey ed25519 -nodes -keyout /dev/null -subj /CN=x -days 2 -out /etc/kubernetes/pki/a.crt`);
  const { summaries } = await ask('doctor', 'h2', ...only('vip', 'certificates', 'disk', 'clock'));
  expect(summaries).toEqual([
    [
      `${vip} is held by h1 and h2`,
      '/etc/kubernetes/pki/a.crt expires within 30 days',
      'The file system of /srv/small has used 100% of its space',
      expect.stringMatching(/^The clock is 3\d{3} seconds behind/),
    ],
  ]);
});

test('with no API server, services are started and what cannot be known is said', async () => {
  for (const host of [first, second]) await host.run(`ip address delete ${vip}/32 dev eth0`);
  const unit = '[Service]\nExecStart=/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n';
  for (const name of ['containerd', 'kubelet']) await node.write(`/etc/systemd/system/${name}.service`, unit);
  await node.write('/usr/local/bin/ctr', '#!/bin/sh\n', 0o755);
  await node.write('/usr/local/sbin/kubectl', '#!/bin/sh\necho refused; exit 1\n', 0o755);
  await node.write('/var/lib/kubelet/config.yaml', 'healthzPort: 0\n');
  await node.write('/etc/kubernetes/kubelet.conf', '');
  await node.run('systemctl daemon-reload; systemctl start containerd');

  const { steps, summaries } = await ask('repair', 'h1,h3', '--yes', '--wait=1', ...only('services', 'vip', 'node'));
  expect(steps).toMatchObject([
    { summary: 'containerd will not start at boot', outcome: 'done' },
    { summary: 'kubelet is not running', outcome: 'done' },
  ]);
  expect(summaries).toEqual([
    [`${vip} is held by no host`],
    ['The API does not answer this host', 'Whether the Node is ready is not known'],
  ]);
});

test("a user's check only reads and its fix is played, while checks that were not made do not pass", async () => {
  expect(await ask('repair', 'h4', '--yes', ...own('motd'))).toMatchObject({ exitCode: 0, outcomes: ['done'] });
  expect(await lab.host('h4').run('ls /srv')).toBe('motd');

  const { exitCode, hosts } = await ask('doctor', 'h4', ...own('broken', 'unrun', 'absent', 'garbled'));
  expect(exitCode).toBe(10);
  expect(hosts[0].findings).toMatchObject([
    { check: 'broken', status: 'unchecked', evidence: 'no sensor' },
    { check: 'absent', status: 'unchecked', evidence: expect.stringContaining('was not found') },
    { check: 'garbled', status: 'unchecked', evidence: expect.stringContaining('no_such_module') },
    { status: 'unchecked', summary: "The command of 'unrun : Ask' was not run" },
  ]);
  expect(await ask('repair', 'h4', '--yes', ...own('futile'))).toMatchObject({ exitCode: 2, outcomes: ['failed'] });
});

test('a fix that has just failed is taken again only by name', async () => {
  const repair = (...flags) => ask('repair', 'h2', '--yes', ...own('futile'), ...flags);
  expect((await repair()).outcomes).toEqual(['failed']);
  const advice = { repairable: false, fix: expect.stringMatching(/failed: The check still finds it.*--only futile/s) };
  expect(await repair()).toMatchObject({ exitCode: 10, outcomes: [], hosts: [{ findings: [advice] }] });
  expect((await repair('--only=futile')).outcomes).toEqual(['failed']);
  const mistyped = await deployctl('repair', 'h2', '--yes', ...own('futile'), '--only=fertile');
  expect([mistyped.exitCode, mistyped.stderr]).toEqual([1, expect.stringContaining("'futile:Still there'")]);
});
