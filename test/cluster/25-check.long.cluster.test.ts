import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { packageRoot } from '../../src/package-root.ts';
import { CLUSTER_INVENTORY, SITE } from '../lab/cluster.ts';
import { waitFor } from '../lab/wait.ts';
import { useCluster } from './use-cluster.ts';

const CHECK = ['run', SITE, '--tags=cluster_check'];
const LABEL = '--selector=app.kubernetes.io/name=deployctl-cluster-check';
const KINDS = 'jobs,daemonsets,controllerrevisions,pods,services,networkpolicies';
const PATIENTLY = { seconds: 300, intervalMs: 500 };

const cluster = await useCluster();
const [h1, h2, h3] = cluster.controlPlanes;
const h4 = cluster.worker;

const inSystem = (...args) => cluster.kubectlEventually(['--namespace=kube-system', ...args]);

async function expectNothingLeft() {
  const leftovers = async () => [
    await cluster.kubectlEventually(['get', KINDS, '--all-namespaces', LABEL, '--output=name']),
    ...(await Promise.all(cluster.lab.hosts.map((host) => host.run('pidof systemd-socket-activate || true')))),
  ];
  await expect.poll(async () => (await leftovers()).join(''), { timeout: PATIENTLY.seconds * 1000 }).toBe('');
}

/** Plays a check that must fail, and returns the rows of its report. */
async function report(settings = {}, flags = []) {
  const variables = JSON.stringify({ cluster_check_timeout: 10, ...settings });
  const { exitCode, stdout, output } = await cluster.deployctl([...CHECK, ...flags, '-e', variables, '--output=jsonl']);
  const events = stdout.trim().split('\n').map(JSON.parse);
  const shown = events.find(({ result }) => result?.msg?.failures)?.result.msg;
  expect([exitCode, shown], output).toEqual([2, expect.anything()]);
  const failedHosts = events.filter(({ status }) => status === 'failed').map(({ host }) => host);
  expect(failedHosts.sort()).toEqual(shown.failures.map((row) => row.split(':')[0]));
  expect(output).not.toContain('Say what works');
  return { failures: shown.failures, causes: shown['likely causes'] };
}

test('it passes on cordoned and tainted nodes, under Pod Security and a quota, and leaves nothing', async () => {
  onTestFinished(async () => {
    await inSystem('uncordon', 'h2');
    await inSystem('taint', 'node', 'h4', 'dedicated-');
    await inSystem('delete', 'namespace', 'strict', '--wait=false');
  });
  await inSystem('cordon', 'h2');
  await inSystem('taint', 'node', 'h4', 'dedicated=database:NoSchedule', '--overwrite');
  await inSystem('create', 'namespace', 'strict');
  await inSystem('label', 'namespace', 'strict', 'pod-security.kubernetes.io/enforce=restricted');
  await inSystem('create', 'quota', 'small', '--namespace=strict', '--hard=limits.memory=1Gi,requests.cpu=1');

  const { output, recap } = await cluster.play(SITE, ['--tags=cluster_check', '-e', 'cluster_check_namespace=strict']);
  expect(output).toContain('Pods reach each other on 4 nodes');
  expect(Object.values(recap).map(({ changed }) => changed)).toEqual([0, 0, 0, 0]);
  await expectNothingLeft();
});

test('one node is checked alone, even when the first host does not take part', async () => {
  const onlyWorker = JSON.stringify({ cluster_check_enabled: "{{ inventory_hostname == 'h4' }}" });
  const { output } = await cluster.play(SITE, ['--tags=cluster_check', '--limit=h2,h4', '-e', onlyWorker]);
  expect(output).toContain("Pods on h4 reach a Service and the cluster's DNS. No second node took part.");
});

test('what a killed run leaves expires by itself', async () => {
  await expectNothingLeft();
  const { child, result } = cluster.startDeployctl(CHECK);
  // With a node cut off from the others' pods, the run cannot end before it is killed.
  await h4.run('iptables -I FORWARD -j DROP');
  onTestFinished(() => h4.run('iptables -D FORWARD -j DROP'));
  await waitFor('a listener', () => h4.run('pidof systemd-socket-activate || true'), PATIENTLY);
  child.kill('SIGKILL');
  await result;
  const job = (await inSystem('get', 'jobs', LABEL, '--output=name')).trim();
  await inSystem('patch', job, '--patch={"spec": {"activeDeadlineSeconds": 1}}');
  await expectNothingLeft();
});

test('it names the node that does not forward, lacks routes and has firewalls', async () => {
  onTestFinished(() =>
    h3.run(`sysctl net.ipv4.conf.eth0.forwarding=1
      iptables -D FORWARD -j REJECT
      nft delete table inet guard
      systemctl start pod-routes`),
  );
  await h3.run(`systemctl stop pod-routes
    ip route flush protocol 177
    sysctl net.ipv4.conf.eth0.forwarding=0
    iptables -I FORWARD -j REJECT
    nft 'add table inet guard; add chain inet guard passing { type filter hook forward priority 0; policy drop; }'`);

  const { failures, causes } = await report();
  expect(failures).toEqual([
    'h1: its pods do not reach those on h3',
    'h2: its pods do not reach those on h3',
    'h3: its pods do not reach those on h1, h2, h4',
    'h4: its pods do not reach those on h3',
  ]);
  expect(causes).toEqual([
    expect.stringContaining('h3: forwarding is off on eth0'),
    expect.stringContaining('h3: there is no route to the pods of h1, h2, h4.'),
    expect.stringContaining('h3: a firewall rule rejects forwarded traffic: iptables -A FORWARD -j REJECT'),
    'h3: a firewall rejects forwarded traffic: nft list chain inet guard passing',
  ]);
  await expectNothingLeft();
});

test('it plays under ansible-playbook', async () => {
  // The hosts lack only the program, not its library.
  copyFileSync('/usr/bin/python3', join(cluster.lab.shareFolder, 'python3'));
  onTestFinished(() => h4.run('iptables -D FORWARD -j REJECT'));
  await h4.run('iptables -I FORWARD -j REJECT');

  const { exitCode, output } = await cluster.project.ansiblePlaybook(
    [SITE, '-i', CLUSTER_INVENTORY, '--tags=cluster_check', '--limit=h1,h4', '-e', 'cluster_check_timeout=1'],
    { env: { ...cluster.lab.environment, ANSIBLE_PYTHON_INTERPRETER: '/share/python3' } },
  );
  expect([exitCode, output]).toEqual([2, expect.stringContaining('h4: a firewall rule rejects forwarded traffic')]);
  expect(output).toContain('h1: its pods do not reach those on h4');
  await expectNothingLeft();
});

// The bridge plugin turns this setting on for each new pod, so with it no whole run can fail this way.
test('the diagnosis names ip_forward', async () => {
  const script = join(packageRoot, 'roles/cluster_check/files/diagnose.sh');
  await h3.write('/run/diagnose.sh', readFileSync(script, 'utf8'));
  const output = await h3.run(
    'sysctl -q net.ipv4.ip_forward=0; sh /run/diagnose.sh pods; sysctl -q net.ipv4.ip_forward=1',
  );
  expect(output).toBe('cause forwarding is off: net.ipv4.ip_forward is 0.');
});

test('it names a missing CNI program and a missing CNI configuration', async () => {
  onTestFinished(async () => {
    await h1.run('mv /opt/cni/bridge /opt/cni/bin/');
    await h2.run('cp /etc/cni/10-routed.conflist /etc/cni/net.d/ && rm /etc/cni/10-routed.conflist');
    await h2.run('systemctl restart pod-routes');
    await cluster.settle();
  });
  await h1.run('mv /opt/cni/bin/bridge /opt/cni/');
  await h2.run('cp /etc/cni/net.d/10-routed.conflist /etc/cni/ && rm /etc/cni/net.d/10-routed.conflist');

  const { failures, causes } = await report({ cluster_check_start_timeout: 10 }, ['--limit=h1,h2']);
  expect(failures).toEqual([
    expect.stringContaining('h1: a pod does not start: '),
    expect.stringContaining('h2: a pod does not start: '),
  ]);
  expect(causes).toEqual([
    'h1: the CNI program /opt/cni/bin/bridge is missing, and 10-routed.conflist needs it.',
    'h2: there is no CNI configuration in /etc/cni/net.d.',
  ]);
  await expectNothingLeft();
});

test('it names the node whose kube-proxy is down', async () => {
  const affinity = (value) => JSON.stringify({ spec: { template: { spec: { affinity: value } } } });
  const elsewhere = { matchFields: [{ key: 'metadata.name', operator: 'NotIn', values: ['h3'] }] };
  const nodeAffinity = { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [elsewhere] } };
  const strategy = (type) => JSON.stringify({ spec: { updateStrategy: { type } } });
  const patch = (text) => inSystem('patch', 'daemonset/kube-proxy', `--patch=${text}`);
  onTestFinished(async () => {
    await patch(affinity(null));
    await patch(strategy('RollingUpdate'));
    await inSystem('rollout', 'status', 'daemonset/kube-proxy', '--timeout=20s');
  });
  // The other nodes keep their pods.
  await patch(strategy('OnDelete'));
  await patch(affinity({ nodeAffinity }));
  await waitFor('kube-proxy to end', async () => !(await h3.run('pidof kube-proxy || true')), PATIENTLY);

  expect(await report({}, ['--limit=h3'])).toEqual({
    failures: ['h3: its pods do not reach a new Service'],
    causes: [expect.stringContaining('h3: kube-proxy is not running.')],
  });
});

test('it names CoreDNS when that is down', async () => {
  onTestFinished(async () => {
    await inSystem('scale', 'deployment/coredns', '--replicas=2');
    await inSystem('rollout', 'status', 'deployment/coredns', '--timeout=20s');
  });
  await inSystem('scale', 'deployment/coredns', '--replicas=0');
  await inSystem('wait', '--for=delete', 'pods', '--selector=k8s-app=kube-dns', '--timeout=20s');

  expect(await report({}, ['--limit=h1'])).toEqual({
    failures: ["h1: its pods cannot look up a Service's name"],
    causes: [expect.stringContaining('CoreDNS is down')],
  });
});
