// Plays the bootstrap as far as it goes without kubeadm, on lab hosts that install from a mirror on their own loopback.
import { join } from 'node:path';
import { packageRoot } from '../../src/package-root.ts';
import type { Host } from '../lab/host.ts';
import type { Lab } from '../lab/lab.ts';
import { Project, type RunResult } from '../project.ts';

export const MIRROR = 'http://127.0.0.1:8080';

/** For a host's `setup`: it knows no repository of the machine's, and serves the mirror. */
export const USE_MIRROR = `rm -rf /etc/apt/sources.list /etc/apt/sources.list.d/* /var/lib/apt/lists/* /etc/apt/apt.conf.d/*prox*
  mkdir -p /share/mirror; busybox httpd -p 127.0.0.1:8080 -h /share/mirror`;

const SETTINGS = '6443 kube-vip 10.233.64.0/18 10.233.0.0/18';

export interface Play {
  /** The first is the control plane. */
  hosts: Host[];
  vars?: Record<string, unknown>;
  /** The role's task files. */
  steps?: string[];
  /** Played after them. */
  tasks?: object[];
  flags?: string[];
  ansible?: boolean;
}

export interface Played extends RunResult {
  /** The preflight's rows, as "HOST CHECK PROBLEM". */
  problems: string[];
}

export async function playNodes(lab: Lab, play: Play): Promise<Played> {
  const { hosts, vars, steps = ['preflight', 'node'], flags = [] } = play;
  const names = hosts.map((host) => host.name);
  const apply = { environment: { BOOTSTRAP_FOLDER: '/var/lib/cluster-bootstrap' } };
  const tasks = [
    ...steps.map((step) => ({ include_role: { name: 'bootstrap', tasks_from: step, apply } })),
    ...(play.tasks ?? []),
  ];
  const project = new Project({
    'play.yml': JSON.stringify([{ hosts: names, become: true, gather_facts: false, tasks }]),
    'hosts.yml': lab.inventory({
      groups: { kube_control_plane: names.slice(0, 1), kube_node: names.slice(1) },
      vars: {
        cluster_vip: lab.network.spareAddress(),
        cluster_min_disk_gib: 0,
        cluster_package_repository: `${MIRROR}/v{{ kube_version.split('.')[:2] | join('.') }}`,
        cluster_kubelet_config: { failCgroupV1: false },
        cluster_ignore_kubeadm_checks: ['SystemVerification'],
        ...vars,
      },
    }),
  });
  const args = ['play.yml', '-i', 'hosts.yml', ...flags];
  const options = { env: { ANSIBLE_ROLES_PATH: join(packageRoot, 'roles') } };
  const result = await (play.ansible
    ? project.ansiblePlaybook(args, options)
    : project.deployctl(['run', ...args], options));
  const rows = result.output.matchAll(/^ +"(h\d|all) {2,}(\w+) {2,}(.*)",?$/gm);
  return { ...result, problems: [...rows].map((row) => row.slice(1).join(' ')) };
}

/** Plays, and throws unless that succeeds. Gives the number of changes on each host. */
export async function changesOf(lab: Lab, play: Play): Promise<number[]> {
  const { exitCode, output, recap } = await playNodes(lab, play);
  if (exitCode !== 0) throw new Error(output);
  return play.hosts.map((host) => recap[host.name]?.changed ?? 0);
}

/** Leaves what kubeadm and the role leave on a host that has joined. */
export async function markJoined(lab: Lab, host: Host, isControlPlane = true): Promise<void> {
  await host.write('/var/lib/cluster-bootstrap/joined', `${lab.network.spareAddress()}:${SETTINGS}\n`);
  await host.write('/etc/kubernetes/kubelet.conf', '');
  if (isControlPlane) await host.write('/etc/kubernetes/pki/apiserver.key', '');
}

/** An offline folder whose programs only tell their versions. Gives its path on the hosts. */
export async function makeOfflineFolder(host: Host, kubernetes: string, containerd = '2.3.4'): Promise<string> {
  const folder = `/share/offline-${kubernetes}-${containerd}`;
  await host.run(`mkdir -p ${folder}/bin ${folder}/cni; cd ${folder}/bin
    for name in kubeadm kubelet kubectl ctr; do printf '#!/bin/sh\\necho Kubernetes v${kubernetes}\\n' >$name; done
    printf '#!/bin/sh\\n[ $# != 0 ] || { systemd-notify --ready; exec sleep 86400; }\\necho containerd v${containerd}\\n' >containerd`);
  return folder;
}
