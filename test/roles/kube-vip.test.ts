import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { KUBE_VIP_MODES, playCases } from './play-role.ts';

const { arp, bgp } = KUBE_VIP_MODES;
const REFUSED = {
  'no-mode': [{ ...arp, kube_vip_arp_enabled: false }, 'exactly one of'],
  'two-modes': [{ ...arp, ...bgp, kube_vip_arp_enabled: true }, 'exactly one of'],
  'no-feature': [{ ...arp, kube_vip_controlplane_enabled: false }, 'or both'],
  'no-address': [{ ...arp, kube_vip_address: '' }, 'needs kube_vip_address'],
  'with-prefix': [{ ...arp, kube_vip_address: '192.0.2.100/24' }, 'without a prefix'],
  'bad-octet': [{ ...arp, kube_vip_address: '192.0.2.300' }, 'one IP address'],
  'long-prefix': [{ ...arp, kube_vip_cidr: 64 }, 'kube_vip_cidr must be'],
  lease: [{ ...arp, kube_vip_renewdeadline: 15 }, 'The lease needs'],
  ipvs: [{ ...arp, kube_proxy_mode: 'ipvs' }, 'kube_proxy_strict_arp'],
  'no-router-id': [{ ...bgp, kube_vip_bgp_routerid: null }, 'kube_vip_bgp_routerid'],
  'two-sources': [{ ...bgp, kube_vip_bgp_sourceip: '192.0.2.11', kube_vip_bgp_sourceif: 'eth0' }, 'only one of'],
  'old-health-check': [{ ...bgp, kube_vip_version: '1.1.2', kube_vip_bgp_health_check: true }, '1.2.0 or later'],
  'too-old': [{ ...arp, kube_vip_version: '0.7.2' }, '0.8.0 or later'],
};

/** What pkg/kubevip/config_environment.go reads, of the names that the role uses, in releases 0.8.0 to 1.2.3. */
const READ_BY_KUBE_VIP = `address vip_arp port vip_nodename vip_interface vip_servicesinterface dns_mode cp_enable
  cp_namespace vip_ddns cp_detect svc_enable svc_election svc_leasename vip_leaderelection vip_leasename
  vip_leaseduration vip_renewdeadline vip_retryperiod enable_node_labeling lb_enable lb_fwdmethod lb_port bgp_enable
  bgp_as bgp_peeras bgp_routerid bgp_peeraddress bgp_peerpass bgp_sourceip bgp_sourceif bgp_peers prometheus_server`.split(
  /\s+/,
);

const refused = Object.fromEntries(Object.entries(REFUSED).map(([name, [settings]]) => [name, settings]));
const bootstrapped = { ...arp, cluster_bootstrap: true };
const cases = {
  founder: bootstrapped,
  joiner: bootstrapped,
  routed: { ...bgp, cluster_bootstrap: true },
  ...KUBE_VIP_MODES,
  ...refused,
};

describe.each(['2.20', '2.18'])('by the template rules of %s', async (version) => {
  const played = await playCases({ name: 'kube_vip' }, cases, {}, ['--ansible-version', version, '--diff']);
  const container = (mode) => parse(played.project.read(`${mode}/kube-vip.yml`)).spec.containers[0];
  const environment = (mode) => Object.fromEntries(container(mode).env.map(({ name, value }) => [name, value]));

  test.each(Object.keys(KUBE_VIP_MODES))('%s sets only names that kube-vip reads, all as text', (mode) => {
    const unknown = Object.keys(environment(mode)).filter((name) => !READ_BY_KUBE_VIP.includes(name));
    expect(unknown).toEqual([mode === 'old' ? 'vip_cidr' : 'vip_subnet']);
    expect(Object.values(environment(mode)).filter((value) => typeof value !== 'string')).toEqual([]);
  });

  test('each mode gets its settings', () => {
    expect(environment('arp')).toMatchObject({ vip_arp: 'true', vip_subnet: '32', vip_leaderelection: 'true' });
    expect(environment('ipv6').vip_subnet).toBe('128');
    expect(environment('services')).toMatchObject({ vip_arp: 'true', svc_enable: 'true', svc_election: 'true' });
    expect(environment('bgp')).toMatchObject({
      vip_arp: 'false',
      bgp_peerpass: 'a: "b',
      bgp_peers: '192.0.2.2:65001::false,192.0.2.3:65001::false',
    });
    expect(environment('bgp')).not.toHaveProperty('vip_leaderelection');
    expect(environment('metrics').prometheus_server).toBe(':2112');
    expect(container('masquerade')).toMatchObject({
      image: 'ghcr.io/kube-vip/kube-vip-iptables:v1.2.3',
      securityContext: { privileged: true },
    });
  });

  test('only the pod that the bootstrap replaces after kubeadm init leaves the address behind', () => {
    const keeping = (mode) => 'vip_preserve_on_leadership_loss' in environment(mode);
    expect(['founder', 'joiner', 'arp'].filter(keeping)).toEqual(['founder']);
  });

  test('a holder that is cut off gives up the address before its Lease ends, and another has it within 20 s', () => {
    const { vip_leaseduration, vip_renewdeadline, vip_retryperiod } = environment('arp');
    const [duration, deadline, retry] = [vip_leaseduration, vip_renewdeadline, vip_retryperiod].map(Number);
    expect(retry + 2 * deadline).toBeLessThan(duration);
    // The others see the last renewal, and then the Lease's end, each up to one jittered retry late.
    expect(duration + 2 * 2.2 * retry).toBeLessThan(20);
  });

  test("with BGP, the bootstrap's nodes announce the address only while their API server is ready", () => {
    expect(environment('routed').control_plane_health_check_address).toBe('https://kubernetes:6443/readyz');
    const mounted = container('routed').volumeMounts.map(({ mountPath }) => mountPath);
    expect(mounted).toContain(environment('routed').control_plane_health_check_ca_path);
    expect(environment('bgp')).not.toHaveProperty('control_plane_health_check_address');
  });

  test('a BGP password is in no diff', () => {
    expect(played.output).toContain('vip_leaseduration');
    expect(played.output).not.toContain('bgp_peerpass\n');
  });

  test.each(Object.entries(REFUSED))('%s is refused before anything is written', (name, [, message]) => {
    expect(played.failure(name)).toContain(message);
    expect(existsSync(played.project.path(name))).toBe(false);
  });
});
