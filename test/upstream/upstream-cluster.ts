// The lab's cluster, with the real programs in its offline folder and the roles' defaults in its inventory.
import { join } from 'node:path';
import { Cluster, SITE } from '../lab/cluster.ts';
import { copyInto, packImage } from '../lab/images.ts';
import { Lab } from '../lab/lab.ts';
import type { RunResult } from '../project.ts';
import { roleDefaults } from '../roles/pages.ts';
import type { Programs } from './programs.ts';

const PROVISIONER_IMAGE = 'registry.k8s.io/sig-storage/local-volume-provisioner:v2.9.0';

export const PATIENTLY = { seconds: 300, intervalMs: 1000 };

/** The images have the official ones' names, and like them, those of kube-vip and etcd have no shell. */
async function packPrograms(folder: string, programs: Programs): Promise<void> {
  const paths = (...names: (keyof Programs)[]) => names.map((name) => programs[name].path);
  copyInto(join(folder, 'bin'), paths('containerd', 'containerd-shim-runc-v2', 'ctr'));
  await packImage(folder, `ghcr.io/kube-vip/kube-vip:v${programs['kube-vip'].version}`, {
    programs: paths('kube-vip'),
    entrypoint: ['kube-vip'],
    withoutShell: true,
  });
  await packImage(folder, PROVISIONER_IMAGE, {
    programs: paths('local-volume-provisioner'),
    entrypoint: ['local-volume-provisioner'],
  });
  await packImage(folder, roleDefaults('etcd_anchor').etcd_anchor_image as string, {
    programs: paths('etcd', 'etcdctl', 'etcdutl'),
    aliases: [`localhost/lab/etcd:${programs.etcd.version}-0`],
    withoutShell: true,
  });
}

/** What differs from inventories/lab-cluster. */
function settings(cluster: Cluster, programs: Programs): Record<string, unknown> {
  const { cluster_kubeadm_config } = cluster.settings;
  cluster_kubeadm_config.etcd.local.imageTag = `${programs.etcd.version}-0`;
  const { version } = programs['kube-vip'];
  const isDefault = String(roleDefaults('kube_vip').kube_vip_version).includes(`'${version}'`);
  return {
    cluster_vip_provider: 'kube-vip',
    cluster_kubeadm_config,
    cluster_kubeadm_patches: {},
    ...(!isDefault && { kube_vip_version: version }),
    kube_vip_services_enabled: true,
    keepalived_enabled: false,
    local_volumes_provisioner: `{{ inventory_hostname != '${cluster.worker.name}' }}`,
    etcd_anchor_busybox_image: 'localhost/lab/busybox:1',
    etcd_anchor_period: 2,
    etcd_anchor_settings: { 'heartbeat-interval': 200, 'election-timeout': 2000 },
  };
}

export class UpstreamCluster extends Cluster {
  /** Bare hosts, with everything to install in their offline folder. */
  static async create(programs: Programs, keepAs?: string): Promise<UpstreamCluster> {
    const cluster = new UpstreamCluster((await Cluster.start({ keepAs })).lab);
    await packPrograms(join(cluster.lab.shareFolder, 'offline'), programs);
    cluster.configure(settings(cluster, programs));
    return cluster;
  }

  /** The shared hosts, as the tests before left them. */
  static async open(): Promise<UpstreamCluster> {
    return new UpstreamCluster(await Lab.open(process.env.LAB as string));
  }

  playSite(...flags: string[]): Promise<RunResult> {
    return this.play(SITE, flags);
  }

  async get(...args: string[]) {
    return JSON.parse(await this.kubectlEventually(['get', ...args, '--output=json']));
  }

  async apply(...items: object[]): Promise<void> {
    await this.kubectlEventually(['apply', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  }
}
