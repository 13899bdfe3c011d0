import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { packageRoot } from '../../src/package-root.ts';
import { requireProgram } from '../lab/tools.ts';
import { useLab } from '../lab/use-lab.ts';
import { waitFor } from '../lab/wait.ts';
import { Project } from '../project.ts';
import { KUBE_VIP_MODES, playCases, site } from './play-role.ts';

const lab = await useLab({ hosts: [{ python: true }, {}, {}], api: true });
const [h1, h2, h3] = lab.hosts;
await lab.api.installKubeconfig(h1);

const classes = (bindMounts, hostDir = '/mnt/disks') => [
  { name: 'disks', hostDir, bindMounts: [{ srcRoot: '/srv/disks', ...bindMounts }] },
];
const vars = {
  kube_vip_enabled: true,
  ...KUBE_VIP_MODES.arp,
  local_volumes_enabled: true,
  local_volumes_classes: classes({ mounts: ['one', 'two'] }),
  keepalived_vip: lab.network.spareAddress(1),
  keepalived_interface: 'eth0',
  keepalived_password: 'a b#c!d-long',
  keepalived_unicast_peers: [h1.address, h2.address],
  keepalived_health_check: '! test -e /tmp/unwell',
};
const groups = { kube_control_plane: ['h1', 'h2'], kube_node: ['h3'] };
const project = new Project();

function play(flags = [], { h3: own = {}, ...overrides } = {}) {
  const hostVars = { h3: { local_volumes_classes: classes({ mounts: ['big'] }, '/mnt/big'), ...own } };
  project.write({ 'hosts.yml': lab.inventory({ groups, vars: { ...vars, ...overrides }, hostVars }) });
  return project.deployctl(['run', site, '-i', 'hosts.yml', ...flags]);
}

const changedCounts = ({ recap }) => Object.values(recap).map(({ changed, failed }) => changed + failed);
const mountPoints = async (host) => (await host.run('cat /proc/mounts')).match(/(?<= )\/mnt\/\S+/g) ?? [];

async function provisionerNodes() {
  const { items } = await lab.api.get('/apis/apps/v1/namespaces/kube-system/daemonsets');
  const terms = ({ spec }) =>
    spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms;
  return items
    .map((item) =>
      terms(item)
        .map((term) => term.matchFields[0].values[0])
        .join(),
    )
    .sort();
}

describe('site.yml', () => {
  test('check mode on fresh hosts reports changes and makes none', async () => {
    const checked = await play(['--check', '--diff']);
    expect(checked.exitCode, checked.output).toBe(0);
    expect(checked.recap.h1.changed).toBeGreaterThan(5);
    expect(await mountPoints(h1)).toEqual([]);
    expect(await lab.api.get('/api/v1/namespaces/openstack')).toBeUndefined();
  });

  test('makes manifests, mounts and objects, and a second run changes nothing', async () => {
    const first = await play(['-v', '--diff']);
    expect(first.exitCode, first.output).toBe(0);
    expect(first.output).not.toMatch(/a b#c!d|unknown field/);
    expect(await h1.read('/etc/kubernetes/manifests/kube-vip.yml')).toContain('/super-admin.conf');
    expect(await h2.read('/etc/kubernetes/manifests/kube-vip.yml')).not.toContain('/super-admin.conf');
    expect(await mountPoints(h2)).toEqual(['/mnt/disks/one', '/mnt/disks/two']);
    expect(await mountPoints(h3)).toEqual(['/mnt/big/big']);
    expect(await provisionerNodes()).toEqual(['h1,h2', 'h3']);
    expect(await lab.api.get('/apis/storage.k8s.io/v1/storageclasses/disks')).toBeDefined();
    await h2.run('echo data > /mnt/disks/one/file; chmod 2770 /srv/disks/one');
    expect(changedCounts(await play())).toEqual([0, 0, 0]);
  });

  test('ansible-playbook then changes nothing', { timeout: 900_000 }, async () => {
    const played = await project.ansiblePlaybook([site, '-i', 'hosts.yml', '-l', 'h1']);
    expect(changedCounts(played), played.output).toEqual([0]);
    expect(await provisionerNodes()).toEqual(['h1,h2', 'h3']);
  });

  test('kube-vip goes back to admin.conf once kubeadm has run', async () => {
    await h1.write('/var/lib/kubelet/config.yaml', '');
    await play(['-t', 'kube_vip']);
    expect(await h1.read('/etc/kubernetes/manifests/kube-vip.yml')).not.toContain('/super-admin.conf');
  });

  test("the API server accepts kube-vip's pod in each mode under strict validation", async () => {
    const played = await playCases({ name: 'kube_vip' }, KUBE_VIP_MODES);
    for (const mode of Object.keys(KUBE_VIP_MODES)) {
      const pod = parse(played.project.read(`${mode}/kube-vip.yml`));
      const { status, body } = await lab.api.request(
        'POST',
        '/api/v1/namespaces/kube-system/pods?dryRun=All&fieldValidation=Strict',
        pod,
      );
      expect(status, `${mode}: ${body.message}`).toBe(201);
    }
  });
});

describe('local_volumes', () => {
  const onH3 = (settings) => play(['-t', 'local_volumes', '-l', 'h3'], { h3: settings });
  const big = (bindMounts) => ({
    local_volumes_provisioner: false,
    local_volumes_classes: classes(bindMounts, '/mnt/big'),
  });
  const volumes = async () => (await lab.api.get('/api/v1/persistentvolumes')).items;

  test('a host can do without the provisioner, and the others keep theirs', async () => {
    await onH3(big({ mounts: ['big'] }));
    expect(await provisionerNodes()).toEqual(['h1,h2']);
    expect(await volumes()).toMatchObject([
      { spec: { local: { path: '/mnt/big/big' }, persistentVolumeReclaimPolicy: 'Retain' } },
    ]);
  });

  test('it does not mount over data', async () => {
    await h3.run('mkdir /mnt/big/used && touch /mnt/big/used/.file');
    expect((await onH3(big({ mounts: ['used'] }))).output).toContain('/mnt/big/used: a mount point holds data');
    expect(await mountPoints(h3)).toEqual(['/mnt/big/big']);
  });

  test('a volume goes only when told to, unclaimed, and empty or given up', async () => {
    const removal = big({ removed: ['big'] });
    const path = `/api/v1/persistentvolumes/${(await volumes())[0].metadata.name}`;
    await h3.run('echo data > /mnt/big/big/file');
    expect((await onH3(removal)).output).toContain('Set local_volumes_remove_data');
    await lab.api.request('PATCH', path, { spec: { claimRef: { namespace: 'default', name: 'mine' } } });
    expect((await onH3({ ...removal, local_volumes_remove_data: true })).output).toContain(
      'Delete the claims first: mine',
    );
    expect(await h3.read('/mnt/big/big/file')).toBe('data\n');

    await lab.api.request('PATCH', path, { metadata: { finalizers: null }, spec: { claimRef: null } });
    expect(await onH3({ ...removal, local_volumes_remove_data: true })).toMatchObject({ exitCode: 0 });
    expect([await mountPoints(h3), await volumes()]).toEqual([[], []]);
    expect(await h3.read('/etc/fstab')).not.toContain('/mnt/big');
  });
});

describe('keepalived', () => {
  const vip = vars.keepalived_vip;
  const holds = async (host) => (await host.run(`ip -o address show to ${vip}`)) !== '';
  const daemonSet = '/apis/apps/v1/namespaces/openstack/daemonsets/keepalived';

  test('its scripts and configuration elect one holder by unicast, which gives way when unwell', async () => {
    const secret = await lab.api.get('/api/v1/namespaces/openstack/secrets/keepalived-etc');
    const scripts = await lab.api.get('/api/v1/namespaces/openstack/configmaps/keepalived-bin');
    for (const host of [h1, h2]) {
      await host.write('/etc/keepalived/keepalived.conf', atob(secret.data['keepalived.conf']));
      for (const [name, text] of Object.entries(scripts.data)) await host.write(`/opt/keepalived/${name}`, text);
      await host.run(
        'sh /opt/keepalived/wait-for-ip.sh; setsid sh /opt/keepalived/start.sh >/tmp/log 2>&1 </dev/null &',
      );
    }
    const holder = await waitFor('a holder', async () => ((await holds(h1)) ? h1 : (await holds(h2)) && h2));
    const other = holder === h1 ? h2 : h1;
    await holder.run('touch /tmp/unwell');
    await waitFor('the address to move', async () => (await holds(other)) && !(await holds(holder)));
    expect(await h1.read('/tmp/peers.conf')).toBe(`unicast_peer {\n${h2.address}\n}\n`);
    await h1.run('kill -0 "$(cat /tmp/vrrp.pid)"');
  });

  test('the role accepts one holder among ready nodes, and refuses two', async () => {
    const status = { conditions: [{ type: 'Ready', status: 'True' }] };
    for (const name of ['h1', 'h2']) {
      await lab.api.request('POST', '/api/v1/nodes', {
        metadata: { name, labels: { 'openstack-control-plane': 'enabled' } },
        status,
      });
    }
    const { generation } = (await lab.api.get(daemonSet)).metadata;
    await lab.api.request('PATCH', `${daemonSet}/status`, { status: { observedGeneration: generation } });
    expect((await play(['-t', 'keepalived'])).output).toMatch(/is held by h[12]\./);

    await ((await holds(h1)) ? h2 : h1).run(`ip address add ${vip}/32 dev lo`);
    expect((await play(['-t', 'keepalived'], { keepalived_wait_timeout: 3 })).output).toContain('is held by h1 and h2');
  });

  test('a new configuration changes the pod template, so the pods restart', async () => {
    const before = (await lab.api.get(daemonSet)).spec.template.metadata.annotations;
    await play(['-t', 'keepalived'], { keepalived_vrid: 7, keepalived_wait_timeout: 0 });
    expect((await lab.api.get(daemonSet)).spec.template.metadata.annotations).not.toEqual(before);
  });
});

test('ansible-galaxy builds the collection, with the templates and without the program', async () => {
  const built = await project.start(requireProgram('ansible-galaxy'), ['collection', 'build', packageRoot]).result;
  expect(built.exitCode, built.output).toBe(0);
  const { version } = parse(readFileSync(join(packageRoot, 'galaxy.yml'), 'utf8'));
  const { stdout } = await project.start('tar', ['-tzf', `deployctl-cluster-${version}.tar.gz`]).result;
  expect(stdout).toContain('templates/kube_vip/pod.yml.njk');
  expect(stdout).not.toMatch(/^(node_modules|src)\//m);
});

const upstream = join(packageRoot, '..', 'shared', 'upstream');

test.runIf(existsSync(upstream))(
  "Kubespray's template and Atmosphere's tasks play unchanged, without Python",
  async () => {
    const hosts = [h3, ...(await lab.addHosts(2))];
    await lab.api.installKubeconfig(h3);
    await lab.api.kubectl([
      'delete',
      '-n',
      'openstack',
      'daemonset/keepalived',
      'secret/keepalived-etc',
      'configmap/keepalived-bin',
    ]);
    // The expected manifests hold these addresses, which SSH is told to replace with the lab's.
    const node = (host, index) => [
      `node${index + 1}`,
      {
        ansible_host: `10.77.0.1${index + 1}`,
        ansible_ssh_extra_args: `-o HostName=${host.address}`,
      },
    ];
    const inventory = parse(lab.inventory({ hosts: [] }));
    inventory.all.children = { nodes: { hosts: Object.fromEntries(hosts.map(node)) } };
    project.write({ 'nodes.json': JSON.stringify(inventory) });
    const run = () => project.deployctl(['run', join(upstream, 'play.yml'), '-i', 'nodes.json']);

    const first = await run();
    expect(first.exitCode, first.output).toBe(0);
    for (const [index, host] of hosts.entries()) {
      const expected = readFileSync(join(upstream, 'expected', `node${index + 1}.yml`), 'utf8');
      expect(await host.read('/etc/kubernetes/manifests/kube-vip.yml')).toBe(expected);
      expect(await mountPoints(host)).toEqual(
        ['vol1', 'vol2', 'vol10'].map((name) => `/mnt/local-volume-provisioner/${name}`),
      );
    }
    const { spec } = await lab.api.get('/apis/apps/v1/namespaces/openstack/daemonsets/keepalived');
    expect(spec.template.spec.volumes[1].configMap.defaultMode).toBe(0o755);
    expect(changedCounts(await run())).toEqual([0, 0, 0]);
  },
);
