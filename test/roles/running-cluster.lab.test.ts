// What the roles make of hosts and objects that are there already. No kubelet runs here.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { packageRoot } from '../../src/package-root.ts';
import { useLab } from '../lab/use-lab.ts';
import { Project } from '../project.ts';
import { KUBE_VIP_MODES } from './play-role.ts';

const MANIFESTS = '/etc/kubernetes/manifests';
const OLD_KEEPALIVED = 'us-docker.pkg.dev/vexxhost-infra/openstack/keepalived:2.0.19';
const PROVIDERS = [{ name: 'kube_vip' }, { name: 'keepalived', tasks_from: 'api_vip' }];
const ADDRESSES = { ...KUBE_VIP_MODES.arp, keepalived_api_vip: '192.0.2.102', keepalived_api_interface: 'eth0' };

const lab = await useLab({ hosts: 2, api: true });
const [h1, h2] = lab.hosts;
await lab.api.installKubeconfig(h1);

const released = (file) => readFileSync(join(packageRoot, 'test/roles/released', file), 'utf8');

function play(roles, vars, ...flags) {
  const project = new Project({
    'hosts.yml': lab.inventory({ groups: { kube_control_plane: ['h1', 'h2'] }, vars }),
    'play.yml': JSON.stringify([
      { hosts: 'all', become: true, gather_facts: false, tasks: roles.map((role) => ({ include_role: role })) },
    ]),
  });
  const env = { ANSIBLE_ROLES_PATH: join(packageRoot, 'roles') };
  return project.deployctl(['run', 'play.yml', '-i', 'hosts.yml', ...flags], { env });
}

describe('a control plane that is added', () => {
  test.each([
    ['with its peer', []],
    ['alone', ['--limit=h1']],
  ])('gets what its peer runs, when played %s', async (_, flags) => {
    await h1.run(`rm -rf ${MANIFESTS}`);
    for (const name of ['kube-vip.yml', 'keepalived-api.yml']) {
      await h2.write(`${MANIFESTS}/${name}`, released(`node1/manifests/${name}`));
    }
    const { exitCode, output } = await play(PROVIDERS, ADDRESSES, ...flags);
    expect(exitCode, output).toBe(0);
    expect(await h1.read(`${MANIFESTS}/kube-vip.yml`)).toMatch(/kube-vip:v1\.0\.3".*vip_leaseduration\s+value: "5"/s);
    expect(await h1.read(`${MANIFESTS}/keepalived-api.yml`)).toContain(OLD_KEEPALIVED);
  });

  test("is told of an image that differs from its peer's", async () => {
    await h1.run(`sed -i s/v1.0.3/v9.0.3/ ${MANIFESTS}/kube-vip.yml`);
    expect((await play(PROVIDERS.slice(0, 1), ADDRESSES)).output).toMatch(
      /run \S+:v9\.0\.3 and \S+:v1\.0\.3\. .* kube_vip_version/,
    );
  });

  test('gets the defaults, with a warning, if no peer answers', async () => {
    await h1.run(`rm -rf ${MANIFESTS}`);
    const unreachable = { ...ADDRESSES, ansible_port: `{{ 22 if ansible_host == '${h1.address}' else 1 }}` };
    const { exitCode, output } = await play(PROVIDERS.slice(0, 1), unreachable, '--limit=h1');
    expect([exitCode, output]).toEqual([0, expect.stringContaining('h2 did not answer')]);
  });
});

test("manifests that were lost everywhere are written again with containerd's images", async () => {
  const images = ['ghcr.io/kube-vip/kube-vip:v1.0.3', 'ghcr.io/kube-vip/kube-vip@sha256:00', OLD_KEEPALIVED];
  await h2.run('rm -f /usr/bin/ctr');
  await h2.write('/usr/local/bin/ctr', `#!/bin/sh\nprintf '%s\\n' ${images.join(' ')}\n`, 0o755);
  await h2.write('/var/lib/kubelet/config.yaml', '');
  for (const host of lab.hosts) await host.run(`rm -rf ${MANIFESTS}`);
  const { output } = await play(PROVIDERS, ADDRESSES, '--limit=h2');
  expect(output).toContain('no control plane has a manifest of kube_vip');
  expect(await h2.run(`grep -h image: ${MANIFESTS}/*`)).toMatch(/keepalived:2\.0\.19".*kube-vip:v1\.0\.3"/s);
});

test('a change from BGP to ARP takes the address off the loopback interface', async () => {
  const playMode = (vars) => play([{ name: 'kube_vip' }], vars, '--limit=h2');
  const onLoopback = async () => (await h2.run('ip -o -4 address show dev lo')).match(/(?<=inet )[\d.]+/g);
  const bgp = { ...KUBE_VIP_MODES.bgp, kube_vip_interface: 'lo' };
  await h2.write('/var/lib/kubelet/config.yaml', '');
  await playMode(bgp);
  await h2.run(`ip address add ${bgp.kube_vip_address}/32 dev lo scope host`);
  expect((await playMode(bgp)).recap.h2).toMatchObject({ changed: 0, failed: 0 });
  await playMode(KUBE_VIP_MODES.arp);
  expect(await onLoopback()).toEqual(['127.0.0.1']);
});

test("keepalived's DaemonSet keeps its image", async () => {
  const path = '/apis/apps/v1/namespaces/openstack/daemonsets';
  await lab.api.request('POST', '/api/v1/namespaces', { metadata: { name: 'openstack' } });
  await lab.api.request('POST', path, parseAllDocuments(released('objects/keepalived-workload.yml')).at(-1)?.toJS());
  const vars = { keepalived_vip: '192.0.2.101', keepalived_interface: 'eth0', keepalived_password: 'example' };
  const { exitCode, output } = await play([{ name: 'keepalived' }], vars);
  expect(exitCode, output).toBe(0);
  const { metadata, spec } = await lab.api.get(`${path}/keepalived`);
  expect(spec.template.spec.containers[0].image).toBe(OLD_KEEPALIVED);
  expect(metadata.annotations['deprecated.daemonset.template.generation']).toBe('1');
});

describe('the provisioner, turned on after the role made the volumes', () => {
  const classes = [{ name: 'disks', hostDir: '/mnt/d', bindMounts: [{ srcRoot: '/srv/d', mounts: ['free', 'used'] }] }];
  const playRole = (vars) =>
    play([{ name: 'local_volumes' }], { local_volumes_classes: classes, ...vars }, '--limit=h2');
  const volumes = async () =>
    (await lab.api.get('/api/v1/persistentvolumes')).items.sort((a, b) =>
      a.spec.local.path.localeCompare(b.spec.local.path),
    );
  const handedOver = async () =>
    (await volumes()).map(({ metadata, spec }) => [
      metadata.annotations?.['pv.kubernetes.io/provisioned-by'],
      spec.persistentVolumeReclaimPolicy,
    ]);

  test('gets them under its name, and may empty only those that were free', async () => {
    await playRole({ local_volumes_provisioner: false });
    const used = (await volumes())[1].metadata.name;
    const claimRef = { namespace: 'default', name: 'mine' };
    await lab.api.request('PATCH', `/api/v1/persistentvolumes/${used}`, { spec: { claimRef } });
    expect((await playRole({})).output).toContain(`keep the policy Retain: ${used}.`);
    expect(await handedOver()).toEqual([
      ['local-volume-provisioner-h2', 'Delete'],
      ['local-volume-provisioner-h2', 'Retain'],
    ]);
    expect((await playRole({})).recap.h2).toMatchObject({ changed: 0, failed: 0 });
  });

  test("has the Node's UID in its name unless told not to, and must become Ready", async () => {
    const status = { conditions: [{ type: 'Ready', status: 'True' }] };
    const { body } = await lab.api.request('POST', '/api/v1/nodes', { metadata: { name: 'h2' }, status });
    const vars = { local_volumes_use_node_name_only: false, local_volumes_wait_timeout: 1 };
    const { exitCode, output } = await playRole(vars);
    expect([exitCode, output]).toEqual([2, expect.stringContaining('The provisioner on h2 is not Ready')]);
    expect((await handedOver())[0][0]).toBe(`local-volume-provisioner-h2-${body.metadata.uid}`);
  });
});
