import { join } from 'node:path';
import { stringify } from 'yaml';
import { packageRoot } from '../../src/package-root.ts';
import { Project } from '../project.ts';

export const site = join(packageRoot, 'site.yml');

/** Plays one role on the local connection, for a pretend host for each entry of `cases`, writing only to folders. */
export async function playCases(role, cases, shared = {}, flags = []) {
  const project = new Project();
  const vars = {
    ansible_connection: 'local',
    kube_manifest_dir: `${project.folder}/{{ inventory_hostname }}`,
    ...shared,
  };
  const tasks = [{ include_role: { ...role, name: join(packageRoot, 'roles', role.name) } }];
  project.write({
    'hosts.yml': stringify({ all: { hosts: cases, vars } }, { version: '1.1' }),
    'play.yml': stringify([{ hosts: 'all', gather_facts: false, tasks }]),
  });
  const result = await project.deployctl(['run', 'play.yml', '-i', 'hosts.yml', ...flags]);
  const failure = (host) =>
    result.output.split(/^(?=fatal: |TASK |PLAY )/m).find((part) => part.startsWith(`fatal: [${host}]`));
  return { ...result, project, failure };
}

const arp = { kube_vip_address: '192.0.2.100', kube_vip_controlplane_enabled: true, kube_vip_arp_enabled: true };
const bgp = {
  ...arp,
  kube_vip_arp_enabled: false,
  kube_vip_bgp_enabled: true,
  kube_vip_bgp_routerid: '192.0.2.11',
  kube_vip_bgp_peeraddress: '192.0.2.1',
};

export const KUBE_VIP_MODES = {
  arp,
  bgp: {
    ...bgp,
    kube_vip_bgp_peerpass: 'a: "b',
    kube_vip_bgppeers: ['192.0.2.2:65001::false', '192.0.2.3:65001::false'],
  },
  'bgp-source': { ...bgp, kube_vip_bgp_sourceif: 'eth1', kube_vip_bgp_sourceip: null },
  services: {
    kube_vip_arp_enabled: 'yes',
    kube_vip_services_enabled: 'yes',
    kube_vip_enableServicesElection: true,
    kube_vip_services_interface: 'eth1',
    kube_vip_enable_node_labeling: true,
  },
  ipv6: { ...arp, kube_vip_address: '2001:db8::100' },
  old: { ...arp, kube_vip_image_tag: 'v0.8.9', kube_vip_cidr: 24 },
  masquerade: { ...arp, kube_vip_lb_enable: true, kube_vip_lb_fwdmethod: 'masquerade' },
  metrics: { ...arp, kube_vip_metrics_enabled: true, kube_vip_node_name: '1234' },
};
