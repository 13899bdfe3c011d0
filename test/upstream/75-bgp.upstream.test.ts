// The worker is the router, and reaches the address only by what BIRD has learnt.
import { beforeAll, expect, test } from 'vitest';
import { UNATTENDED } from '../cluster/operations.ts';
import { SITE } from '../lab/cluster.ts';
import { waitFor } from '../lab/wait.ts';
import { PATIENTLY, UpstreamCluster } from './upstream-cluster.ts';

const BOOTSTRAP = ['--tags=bootstrap', ...UNATTENDED];
const SOON = { seconds: 30, intervalMs: 500 };

const cluster = await UpstreamCluster.open();
const { worker, controlPlanes, vip } = cluster;
const [h1, h2, h3] = controlPlanes;

const routesLeadTo = (hosts) => async () => {
  const { stdout } = await worker.tryRun(`/usr/sbin/birdc -s /run/bird.ctl show route ${vip}/32`);
  return (stdout.match(/(?<=via )\S+/g) ?? []).sort().join() === hosts.map(({ address }) => address).join();
};
const askThroughRoute = () => worker.run('kubectl --kubeconfig=/etc/kubernetes/kubelet.conf get --raw=/readyz');
const answerArpForLoopback = (answers) =>
  Promise.all(controlPlanes.map((host) => host.run(`sysctl net.ipv4.conf.eth0.arp_ignore=${answers ? 0 : 1}`)));

beforeAll(async () => {
  await cluster.settle();
  const session = ({ name, address }) =>
    `protocol bgp ${name} { local as 65001; neighbor ${address} as 65000; passive; direct; hold time 9; ipv4 { import all; export none; }; }`;
  const configuration = [
    `router id ${worker.address};`,
    'protocol device {}',
    'protocol kernel { ipv4 { export all; }; }',
    ...controlPlanes.map(session),
  ];
  await worker.write('/run/bird.conf', configuration.join('\n'));
  await worker.run('systemd-run --unit=peer /usr/sbin/bird -f -c /run/bird.conf -s /run/bird.ctl');
  return async () => {
    await answerArpForLoopback(true);
    await worker.run('systemctl stop peer');
  };
});

test('in BGP mode, BIRD learns the route from each node, and loses that of a node that goes', async () => {
  cluster.configure({
    kube_vip_bgp_enabled: true,
    kube_vip_bgp_routerid: '{{ bootstrap_host.address }}',
    kube_vip_bgp_peeraddress: worker.address,
    kube_vip_bgp_peeras: 65001,
  });
  await cluster.playSite(...BOOTSTRAP);
  await waitFor('a route from each node', routesLeadTo(controlPlanes), PATIENTLY);
  expect(await askThroughRoute()).toBe('ok');
  await h3.cutLink();
  await waitFor('the route to h3 to go', routesLeadTo([h1, h2]), SOON);
  await h3.restoreLink();
  await waitFor('it to return', routesLeadTo(controlPlanes), PATIENTLY);
});

test('it loses that of a node whose API server does not answer', async () => {
  await h2.run('kill -STOP $(pidof kube-apiserver)');
  await waitFor('the route to h2 to go', routesLeadTo([h1, h3]), SOON).finally(() =>
    h2.run('kill -CONT $(pidof kube-apiserver)'),
  );
  expect(await waitFor('it to return', routesLeadTo(controlPlanes), PATIENTLY)).toBe(true);
});

test('a wrong AS, which every control plane takes for healthy, is taken back from all of them', async () => {
  await answerArpForLoopback(false);
  await worker.run('ip neighbour flush all');
  const { exitCode, output } = await cluster.deployctl(['run', SITE, ...BOOTSTRAP, '-e', 'kube_vip_bgp_peeras=65002']);
  expect([exitCode, output]).toEqual([
    2,
    expect.stringMatching(/h4 no longer reaches the API.*h. and h. got the previous/),
  ]);
  await waitFor('a route from each node', routesLeadTo(controlPlanes), PATIENTLY);
  expect(await askThroughRoute()).toBe('ok');
  await answerArpForLoopback(true);
});

test('back in ARP mode, one node holds the address', async () => {
  cluster.configure({ kube_vip_bgp_enabled: false });
  await cluster.playSite(...BOOTSTRAP);
  await cluster.settle();
  expect(await cluster.holdersOf(vip)).toHaveLength(1);
});
