// Hosts that an earlier release set up, from the files that it wrote.
import { chmodSync, cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { packageRoot } from '../../src/package-root.ts';
import { Project } from '../project.ts';

const KUBE_VIP = 'node1/manifests/kube-vip.yml';
const KEEPALIVED = 'node1/manifests/keepalived-api.yml';
const DAEMON_SET = 'objects/keepalived-workload.yml';
/** Git does not keep these. */
const MODES = { 'manifests/': 0o640, 'keepalived.conf': 0o600, 'objects/keepalived': 0o600, '.': 0o644 };

function released() {
  const project = new Project();
  cpSync(join(packageRoot, 'test/roles/released'), project.folder, { recursive: true });
  for (const file of readdirSync(project.folder, { recursive: true, encoding: 'utf8' })) {
    const mode = Object.entries(MODES).find(([part]) => file.includes(part))?.[1];
    if (mode) chmodSync(project.path(file), mode);
  }
  const env = { ANSIBLE_ROLES_PATH: join(packageRoot, 'roles') };
  const play = (vars = {}, ...flags) =>
    project.deployctl(['run', 'play.yml', '-i', 'hosts.yml', '-e', JSON.stringify(vars), ...flags], { env });
  const kubeVip = () => {
    const [{ image, env }] = parse(project.read(KUBE_VIP)).spec.containers;
    const lease = env.filter(({ name }) => /^vip_(leaseduration|renewdeadline|retryperiod)$/.test(name));
    return `${image.split(':')[1]} ${lease.map(({ value }) => value).join('/')}`;
  };
  const keepalived = () => [KEEPALIVED, DAEMON_SET].map((file) => project.read(file).match(/image: "(.+)"/)?.[1]);
  return { project, play, kubeVip, keepalived };
}

test.each(['2.20', '2.18'])('the same inventory changes nothing, by the template rules of %s', async (version) => {
  const { recap, output } = await released().play({}, '--diff', '--ansible-version', version);
  expect(recap.node1, output).toMatchObject({ changed: 0, failed: 0 });
});

test('what the inventory names changes, and the rest is kept', async () => {
  const { play, kubeVip, keepalived } = released();
  await play({ kube_vip_version: '1.2.3', keepalived_image_repository: 'mirror.example.org:5000/a' });
  expect(kubeVip()).toBe('v1.2.3 5/3/1');
  expect(keepalived()).toEqual(Array(2).fill('mirror.example.org:5000/a/keepalived:2.0.19'));
  await play({ kube_vip_leaseduration: 9 });
  expect(kubeVip()).toBe('v1.2.3 9/3/1');
});

test('hosts that run nothing yet get the present defaults', async () => {
  const { project, play, kubeVip, keepalived } = released();
  for (const folder of ['node1', 'objects']) rmSync(project.path(folder), { recursive: true });
  await play();
  expect(kubeVip()).toBe('v1.2.3 14/6/1');
  expect(keepalived()).toEqual(Array(2).fill(expect.stringMatching(/^ghcr.io\/vexxhost\/keepalived:latest@sha256:/)));
  expect((await play()).recap.node1.changed).toBe(0);
});

test('an inventory that names only a short lease still gets timings that fit it', async () => {
  const { project, play, kubeVip } = released();
  rmSync(project.path(KUBE_VIP));
  await play({ kube_vip_leaseduration: 5 });
  expect(kubeVip()).toBe('v1.2.3 5/3/1');
});

test('a manifest in another hand, with CRLF, is read too', async () => {
  const { project, play, kubeVip } = released();
  const lines = ['# image: x:v0.9.9', '- image: localhost:5000/kube-vip:v0.9.2', '  env: [{name: vip_leaseduration,'];
  project.write({ [KUBE_VIP]: [...lines, "    value: '30'}]", ''].join('\r\n') });
  await play();
  expect(kubeVip()).toBe('v0.9.2 30/6/1');
});

test('a kube-vip that serves only Services leaves its address to keepalived', async () => {
  const { play } = released();
  const vars = {
    kube_vip_controlplane_enabled: false,
    kube_vip_services_enabled: true,
    keepalived_api_vip: '192.0.2.100',
  };
  const { exitCode, output } = await play(vars);
  expect(exitCode, output).toBe(0);
});

test.each([
  ['kube-vip, where a static pod of keepalived has it', { kube_vip_address: '192.0.2.102' }, 'keepalived holds'],
  ['kube-vip, where the DaemonSet has it', { kube_vip_address: '192.0.2.101' }, 'to keepalived too'],
  [
    'kube-vip, where the bootstrap gives it to keepalived',
    { cluster_bootstrap: true, cluster_vip_provider: 'keepalived', cluster_vip: '192.0.2.100' },
    'to keepalived too',
  ],
  ['a static pod, where kube-vip has it', { keepalived_api_vip: '192.0.2.100/24' }, 'kube-vip holds'],
  ['the DaemonSet, where a static pod has it', { keepalived_vip: '192.0.2.102' }, "the API server's address"],
])('an address is refused to %s', async (_, vars, message) => {
  const { recap, output } = await released().play(vars);
  expect(output).toContain(message);
  expect(recap.node1).toMatchObject({ changed: 0, failed: 1 });
});
