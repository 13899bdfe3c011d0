// No kubelet runs here. What the anchors do is in test/cluster.
import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../src/package-root.ts';
import { useLab } from '../lab/use-lab.ts';
import { Project } from '../project.ts';
import { site } from './play-role.ts';

const CONFIG = '/etc/etcd-anchor/app-etcd';
const WAL = '/var/lib/etcd-anchor/app-etcd/member/wal/0.wal';
const ARGS = [site, '-i', 'hosts.yml', '--tags=etcd_anchor'];

const lab = await useLab({ hosts: 2, api: true });
const [h1, h2] = lab.hosts;
await lab.api.installKubeconfig(h1);
for (const { name, address } of lab.hosts) {
  const status = { addresses: [{ type: 'InternalIP', address }] };
  await lab.api.request('POST', '/api/v1/nodes', { metadata: { name }, status });
}

const vars = { etcd_anchor_enabled: true, etcd_anchor_wait_timeout: 0 };
const project = new Project({ 'hosts.yml': lab.inventory({ groups: { kube_control_plane: ['h1', 'h2'] }, vars }) });

const play = (...flags) => project.deployctl(['run', ...ARGS, ...flags]);
const onEach = (script) => Promise.all(lab.hosts.map((host) => host.run(script)));
const markers = () => onEach(`ls ${CONFIG}/state 2>/dev/null || true`);
const certificate = async (host, name) => new X509Certificate(await host.read(`${CONFIG}/tls/${name}.crt`));

async function expectRefusal(message, ...flags) {
  const { exitCode, output } = await play(...flags);
  expect([exitCode, output]).toEqual([2, expect.stringContaining(message)]);
}

test('settings that would harm a cluster are refused', async () => {
  const settings = { etcd_anchor_name: 'etcd', etcd_anchor_settings: { 'force-new-cluster': true } };
  const { output } = await play('-e', JSON.stringify(settings));
  expect(output).toMatch(/neither be etcd .* may not set force-new-cluster/);
  await expectRefusal('These ports are in use: 22.', '-e', 'etcd_anchor_peer_port=22');
});

test('no cluster is founded while a host is unseen or has data', async () => {
  await expectRefusal('this run lacks h2', '--limit=h1');
  await h2.write(WAL, '');
  await expectRefusal('A cluster or its data exists');
  await h2.run(`rm ${WAL}`);
  expect(await markers()).toEqual(['', '']);
});

test('one host is marked, each has its own keys, and no key is shown', async () => {
  const { exitCode, output } = await play('--diff', '-vvv');
  expect(exitCode, output).toBe(0);
  expect(await markers()).toEqual(['bootstrap', '']);
  expect(new Set(await onEach(`cat ${CONFIG}/tls/peer.key`)).size).toBe(2);
  const peer = await certificate(h2, 'peer');
  expect(peer.checkIP(h2.address)).toBe(h2.address);
  expect(peer.verify((await certificate(h1, 'peer-ca')).publicKey)).toBe(true);
  expect(peer.verify((await certificate(h1, 'client-ca')).publicKey)).toBe(false);
  expect(output).not.toMatch(new RegExp(`PRIVATE KEY|${btoa('-----BEGIN EC P')}`));
  const { recap } = await play();
  expect([recap.h1.changed, recap.h2.changed]).toEqual([0, 0]);
});

// Another pod template would restart every anchor of a running cluster, and another manifest every member.
test('the anchors are those that the first release applied', async () => {
  const { metadata } = await lab.api.get('/apis/apps/v1/namespaces/kube-system/daemonsets/app-etcd-anchor');
  const released = readFileSync(join(packageRoot, 'test/roles/released/etcd-anchor.json'), 'utf8');
  expect(JSON.parse(metadata.annotations['kubectl.kubernetes.io/last-applied-configuration'])).toEqual(
    JSON.parse(released),
  );
});

test("a removal finds kubectl in /usr/local/bin, which Red Hat's sudo leaves out of PATH", async () => {
  await h1.write('/etc/sudoers.d/zz-path', 'Defaults secure_path = /sbin:/bin:/usr/sbin:/usr/bin\n', 0o440);
  await h1.run('rm -f /usr/bin/kubectl');
  await h1.write('/usr/local/bin/kubectl', '#!/bin/sh\necho "$@" >/tmp/asked\n', 0o755);
  const pods = '/api/v1/namespaces/kube-system/pods';
  const labels = { 'app.kubernetes.io/name': 'etcd-anchor', 'app.kubernetes.io/instance': 'app-etcd' };
  const spec = { nodeName: 'h1', containers: [{ name: 'anchor', image: 'none' }] };
  await lab.api.request('POST', pods, { metadata: { name: 'staying', labels }, spec });
  const status = { phase: 'Running', containerStatuses: [{ name: 'anchor', ready: true }] };
  await lab.api.request('PATCH', `${pods}/staying/status`, { status });

  const removal = join(packageRoot, 'remove-etcd-member.yml');
  const { exitCode, output } = await project.deployctl(['run', removal, '-i', 'hosts.yml', '-e', 'node=h2', '--check']);
  expect(exitCode, output).toBe(0);
  expect(await h1.read('/tmp/asked')).toContain(`staying -- /anchor/anchor.sh check-removal h2 ${h2.address}`);
});

test('a certificate near its end is renewed with the same key, but not by --check', async () => {
  const longer = ['-e', 'etcd_anchor_certificate_days=800 etcd_anchor_renewal_days=400'];
  const before = await certificate(h2, 'server');
  expect((await play(...longer, '--check')).recap.h2.changed).toBe(1);
  expect((await certificate(h2, 'server')).serialNumber).toBe(before.serialNumber);
  await play(...longer);
  const after = await certificate(h2, 'server');
  expect(Date.parse(after.validTo)).toBeGreaterThan(Date.parse(before.validTo));
  expect(after.publicKey.equals(before.publicKey)).toBe(true);
});

test('a cluster that has lost all its data is not founded again', async () => {
  await h1.run(`rm ${CONFIG}/state/bootstrap`);
  await expectRefusal('no host has its data');
  expect(await markers()).toEqual(['', '']);
});
