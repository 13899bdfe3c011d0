import { expect, test } from 'vitest';
import { UNATTENDED } from './operations.ts';
import { useCluster } from './use-cluster.ts';

const CONFLIST = '/etc/cni/net.d/10-routed.conflist';
const NO_DEVICE = 'UUID=00000000-1111-2222-3333-444444444444';
const PATIENCE_MS = 300_000;

const cluster = await useCluster();
const { worker } = cluster;
const [first, second, third] = cluster.controlPlanes;
const inSystem = (...args) => cluster.kubectlEventually(['--namespace=kube-system', ...args]);

async function ask(checks, ...args) {
  const only = JSON.stringify({ doctor_checks: checks.map((name) => `doctor_${name}`) });
  const { exitCode, stdout } = await cluster.deployctl([...args, '--json', '-e', only]);
  const { hosts, steps } = JSON.parse(stdout);
  const on = ({ name }) =>
    hosts
      .find((host) => host.name === name)
      .findings.map(({ summary, evidence, fix }) => [summary, evidence, fix].join(' | '))
      .join('\n');
  return { exitCode, steps, on };
}

const becomesHealthy = () =>
  expect
    .poll(async () => (await cluster.deployctl(['doctor'])).output, { timeout: PATIENCE_MS })
    .toContain('4 hosts: nothing is wrong.');

test('doctor names the cause of each broken network, and repair takes only what it is told to', async () => {
  await worker.run(`
    sysctl -w net.ipv4.ip_forward=0
    systemctl stop pod-routes; ip route flush protocol 177
    iptables -I INPUT -p tcp --dport 10250 -j REJECT
    mv /opt/cni/bin/bridge /root/`);
  await first.run(`cp ${CONFLIST} /root/; echo , >>${CONFLIST}`);
  await second.run(`mv ${CONFLIST} /root/`);
  await third.run(`echo '${NO_DEVICE} /mnt/lost ext4 defaults 0 0' >>/etc/fstab
    cp /etc/containerd/config.toml /root/; echo 'broken = [' >>/etc/containerd/config.toml`);

  const found = await ask(['network', 'dns', 'mounts', 'services'], 'doctor');
  const chosen = await ask(['network'], 'repair', 'h4', '--yes', '--wait=5', '--only=network:routes');
  const rest = await ask(['network', 'mounts', 'services'], 'repair', 'h3,h4', '--yes', '--wait=5');
  await worker.run('iptables -D INPUT -p tcp --dport 10250 -j REJECT; mv /root/bridge /opt/cni/bin/');
  for (const host of [first, second])
    await host.run(`cp /root/10-routed.conflist ${CONFLIST}; systemctl restart pod-routes`);
  await third.run(`sed -i /${NO_DEVICE}/d /etc/fstab; cp /root/config.toml /etc/containerd/`);

  expect(found.on(worker)).toMatch(/does not forward.*ip_forward is 0/);
  expect(found.on(worker)).toMatch(/Routes to other nodes' pods are missing/);
  expect(found.on(worker)).toMatch(/Port 10250 is closed to h1, h2, h3.*--dport 10250 -j REJECT/s);
  expect(found.on(worker)).toMatch(/bridge is missing from \/opt\/cni\/bin/);
  expect(found.on(first)).toContain(`${CONFLIST} is not valid JSON`);
  expect(found.on(second)).toContain('/etc/cni/net.d has no configuration');
  expect(found.on(third)).toContain(`no device has ${NO_DEVICE}`);
  expect(found.on(third)).toMatch(/cannot read \/etc\/containerd\/config.toml \| .*toml/);
  expect(chosen.steps).toMatchObject([{ subject: 'routes', outcome: 'done' }]);
  expect(rest.steps).toMatchObject([{ subject: 'net.ipv4.ip_forward', outcome: 'done' }]);
  await becomesHealthy();
});

test('and of Services and names that have stopped working', async () => {
  const selector = (value) => JSON.stringify({ spec: { template: { spec: { nodeSelector: { nowhere: value } } } } });
  await inSystem('scale', 'deployment/coredns', '--replicas=0');
  await inSystem('wait', '--for=delete', 'pods', '--selector=k8s-app=kube-dns', '--timeout=20s');
  await inSystem('patch', 'daemonset/kube-proxy', `--patch=${selector('yes')}`);
  await inSystem('wait', '--for=delete', 'pods', '--selector=k8s-app=kube-proxy', '--timeout=20s');
  const { on } = await ask(['network', 'dns'], 'doctor', 'h4');
  await inSystem('patch', 'daemonset/kube-proxy', `--patch=${selector(null)}`);
  await inSystem('scale', 'deployment/coredns', '--replicas=2');

  expect(on(worker)).toMatch(/kube-proxy is not running.*0 of 0 pods.*nowhere/);
  expect(on(worker)).toMatch(/DNS at \S+ does not answer this node/);
  await becomesHealthy();
});

test("etcd's alarm is not taken for a lost quorum", async () => {
  const pki = '/etc/kubernetes/pki/etcd';
  const post = (path, body) =>
    first.run(
      `curl -sS --cacert ${pki}/ca.crt --cert ${pki}/peer.crt --key ${pki}/peer.key https://127.0.0.1:2379/v3/maintenance/${path} -d '${JSON.stringify(body)}'`,
    );
  const memberID = JSON.parse(await post('status', {})).header.member_id;
  await post('alarm', { action: 'ACTIVATE', alarm: 'NOSPACE', memberID });
  const { on } = await ask(['etcd'], 'doctor', 'h1');
  await post('alarm', { action: 'DEACTIVATE', alarm: 'NOSPACE', memberID });

  expect(on(first)).toMatch(/^etcd refuses writes, because of its NOSPACE alarm.*do not restore[^\n]*$/);
  await becomesHealthy();
});

test('a wiped member and a lost kubelet.conf are named, and renew makes that file again', async () => {
  const [holder] = await cluster.holdersOf(cluster.vip);
  const victim = cluster.controlPlanes.findLast((host) => host !== holder);
  await victim.run('mv /var/lib/etcd/member/wal /var/lib/etcd/wal; rm /etc/kubernetes/kubelet.conf');
  const { on } = await ask(['etcd', 'services'], 'doctor', victim.name);
  await victim.run('mv /var/lib/etcd/wal /var/lib/etcd/member/wal');

  expect(on(victim)).toContain("etcd's data in /var/lib/etcd is gone");
  expect(on(victim)).toMatch(/kubelet.conf is missing.*deployctl.cluster.renew/);
  await cluster.play('deployctl.cluster.renew', [`--limit=${victim.name}`, ...UNATTENDED]);
  await becomesHealthy();
});
