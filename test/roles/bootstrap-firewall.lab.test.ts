// Real firewalld and ufw on the first two hosts, whose pods are network namespaces behind the routed network's routes.
import { describe, expect, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { changesOf, makeOfflineFolder, markJoined, playNodes } from './bootstrap-nodes.ts';

const lab = await useLab({
  hosts: [{ systemd: true, python: true }, { systemd: true, python: true }, { systemd: true }],
});
const [h1, h2, outsider] = lab.hosts;
const offline = {
  cluster_install: 'offline',
  cluster_offline_remote: true,
  cluster_offline_folder: await makeOfflineFolder(h1, '1.34.3'),
};
const podOf = (host) => `10.233.${64 + host.number}.2`;

async function addPod(host, other) {
  const gateway = podOf(host).replace(/2$/, '1');
  await host.run(`ip netns add pod; ip link add cni0 type veth peer name eth0 netns pod
    ip address add ${gateway}/24 dev cni0; ip link set cni0 up; ip route replace ${podOf(other)} via ${other.address}
    ip -n pod address add ${podOf(host)}/24 dev eth0; ip -n pod link set eth0 up; ip -n pod route add default via ${gateway}
    sysctl -w net.ipv4.ip_forward=1; systemd-run --unit=pod ip netns exec pod nc.openbsd -lk 80`);
}

const listen = (host) => host.run('for port in 2380 6443; do systemd-run --unit=port-$port nc.openbsd -lk $port; done');

/** Which of the ways into `host` are open. */
async function openWays(host, other) {
  const ways = {
    'node to etcd': [other, `nc.openbsd -zw2 ${host.address} 2380`],
    'pod to pod': [other, `ip netns exec pod nc.openbsd -zw2 ${podOf(host)} 80`],
    'pod to node': [host, `ip netns exec pod nc.openbsd -zw2 ${host.address} 2380`],
    'outsider to API': [outsider, `nc.openbsd -zw2 ${host.address} 6443`],
    'outsider to etcd': [outsider, `nc.openbsd -zw2 ${host.address} 2380`],
  };
  const tried = Object.entries(ways).map(async ([name, [from, command]]) =>
    (await from.tryRun(command)).exitCode === 0 ? [name] : [],
  );
  return (await Promise.all(tried)).flat();
}

describe.each([
  ['firewalld', 'systemctl start firewalld', 'firewall-cmd --reload', 'systemctl stop firewalld'],
  ['ufw', 'ufw logging off; ufw allow 22/tcp; ufw --force enable', 'ufw reload', 'ufw disable'],
])('%s', (firewall, start, reload, stop) => {
  const nodes = [h1, h2];
  const play = (more = {}) => changesOf(lab, { hosts: nodes, vars: offline, ...more });
  const onNodes = (script) => Promise.all(nodes.map((host) => host.run(script)));
  const OPEN = ['node to etcd', 'pod to pod', 'pod to node', 'outsider to API'];

  test('is opened to the nodes, the pods and the clients of the API, for good and once', async () => {
    await onNodes(start);
    await play();
    await Promise.all([markJoined(lab, h1), markJoined(lab, h2, false), listen(h1), addPod(h1, h2), addPod(h2, h1)]);
    expect(await openWays(h1, h2)).toEqual(OPEN);
    await onNodes(reload);
    expect(await play()).toEqual([0, 0]);
    expect(await play({ flags: ['--limit=h1'] })).toEqual([0, 0]);
    expect(await openWays(h1, h2)).toEqual(OPEN);
  });

  test("leaves the host's own bans in force", async () => {
    const rich = `rich-rule='rule family=ipv4 source address=${outsider.address} drop'`;
    const bans = {
      firewalld: [[`firewall-cmd --add-${rich}`, `firewall-cmd --remove-${rich}`]],
      ufw: [`deny from ${outsider.address}`, 'deny 6443/tcp'].map((rule) => [`ufw ${rule}`, `ufw delete ${rule}`]),
    };
    for (const [ban, lift] of bans[firewall]) {
      if (firewall === 'ufw') await h1.run('ufw delete allow from 0.0.0.0/0 to any port 6443 proto tcp');
      await h1.run(ban);
      await play();
      expect((await outsider.tryRun(`nc.openbsd -zw1 ${h1.address} 6443`)).exitCode, ban).toBe(1);
      await h1.run(lift);
    }
  });

  test('is closed to a node that has left the inventory, and to clients that are no longer named', async () => {
    await play({ hosts: [h1], vars: { ...offline, cluster_firewall_api_sources: ['192.0.2.0/24'] } });
    expect(await openWays(h1, h2)).toEqual(['pod to pod', 'pod to node']);
  });

  test('is closed again, and then left alone on a member', async () => {
    await play({ steps: ['close_firewall'] });
    expect(await play()).toEqual([0, 0]);
    expect(await openWays(h1, h2)).toEqual([]);
    await h1.run('systemctl stop port-2380 port-6443');
    await onNodes('ip link delete cni0; systemctl stop pod; ip netns delete pod');
    await onNodes(`${stop}; rm -r /var/lib/cluster-bootstrap /etc/kubernetes`);
  });
});

const preflight = (host, vars) =>
  playNodes(lab, { hosts: [host], vars: { ...offline, ...vars }, steps: ['preflight'] });

test('firewalld is not reloaded over what was opened without being saved', async () => {
  await h1.run(`set -e; systemctl start firewalld; firewall-cmd --add-port=2222/tcp; firewall-cmd --add-masquerade
    firewall-cmd --add-forward-port=port=81:proto=tcp:toport=82
    firewall-cmd --add-rich-rule='rule family=ipv4 source address=203.0.113.7 drop'`);
  expect((await preflight(h1)).problems).toEqual([
    expect.stringMatching(/would lose 'public 2222.tcp, public masquerade.*port=81.*203.0.113.7/),
  ]);
});

test.each([
  [
    'inet filter input',
    "nft 'add table inet filter; add chain inet filter input { type filter hook input priority 0; }; add rule inet filter input tcp dport 22 accept; add chain inet filter input { policy drop; }'",
  ],
  ['ip filter FORWARD', 'iptables -A FORWARD -j REJECT'],
])('drops in %s are refused with the ports, unless the firewall is to be kept', async (chain, rules) => {
  await outsider.run(`nft flush ruleset; ${rules}`);
  expect((await preflight(outsider, { cluster_vip_provider: 'keepalived' })).problems).toEqual([
    `h3 firewall drops traffic in ${chain}; let in TCP 6443, 2379, 2380 and 10250 and VRRP from the other nodes, and everything from and to 10.233.64.0/18, forwarded too, then set cluster_firewall to keep`,
  ]);
  expect((await preflight(outsider, { cluster_firewall: 'keep' })).exitCode).toBe(0);
});

test("Docker's policy for forwarding is no obstacle", async () => {
  await outsider.run('nft flush ruleset; iptables -P FORWARD DROP');
  expect((await preflight(outsider)).exitCode).toBe(0);
});
