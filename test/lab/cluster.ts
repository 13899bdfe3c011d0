import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { packageRoot } from '../../src/package-root.ts';
import { Project, type Running, type RunResult } from '../project.ts';
import { PREVIOUS_KUBERNETES_VERSION } from '../setup/requirements.ts';
import type { Host } from './host.ts';
import { packKubernetes, packOfflineFolder } from './images.ts';
import { Lab } from './lab.ts';
import { runWithInput } from './sandbox.ts';
import { requireProgram } from './tools.ts';
import { waitFor } from './wait.ts';

export const CLUSTER_INVENTORY: string = join(packageRoot, 'inventories/lab-cluster');
export const SITE: string = join(packageRoot, 'site.yml');
const HOSTS = 4;
const SETTLE = { seconds: 300, intervalMs: 1000 };

/** The hosts of inventories/lab-cluster, and the Kubernetes cluster that site.yml makes of them. */
export class Cluster {
  readonly controlPlanes: Host[];
  readonly worker: Host;
  /** The API's virtual address. */
  readonly vip: string;
  /** The address of the keepalived DaemonSet. */
  readonly serviceVip: string;
  /** Where the bootstrap fetches it to. */
  readonly kubeconfigFile: string;
  /** The working folder and home of the commands that this object runs. */
  readonly project: Project;

  constructor(readonly lab: Lab) {
    this.controlPlanes = lab.hosts.slice(0, HOSTS - 1);
    this.worker = lab.host(`h${HOSTS}`);
    this.vip = lab.network.spareAddress(0);
    this.serviceVip = lab.network.spareAddress(1);
    this.kubeconfigFile = join(lab.folder, 'admin.conf');
    this.project = new Project({}, lab.folder);
  }

  /** Bare hosts, and the offline folder to install them from. */
  static async start({ keepAs, python }: { keepAs?: string; python?: boolean } = {}): Promise<Cluster> {
    const lab = await Lab.start({ hosts: Array.from({ length: HOSTS }, () => ({ systemd: true, python })), keepAs });
    await packOfflineFolder(join(lab.shareFolder, 'offline'));
    return new Cluster(lab);
  }

  get isBootstrapped(): boolean {
    return existsSync(this.worker.path('/etc/kubernetes/kubelet.conf'));
  }

  /** The flags with which site.yml installs the Kubernetes that the tests upgrade from. */
  async previousVersionFlags(): Promise<string[]> {
    const folder = join(this.lab.shareFolder, 'previous');
    if (!existsSync(folder)) {
      cpSync(join(this.lab.shareFolder, 'offline'), folder, { recursive: true });
      await packKubernetes(folder, PREVIOUS_KUBERNETES_VERSION);
    }
    const offline = `{{ '/share/previous' if cluster_offline_remote else '${folder}' }}`;
    return ['-e', JSON.stringify({ cluster_offline_folder: offline })];
  }

  private get changesFile(): string {
    return join(this.lab.folder, 'changes.json');
  }

  private get changes(): Record<string, unknown> {
    return existsSync(this.changesFile) ? JSON.parse(readFileSync(this.changesFile, 'utf8')) : {};
  }

  /** The inventory's settings for the bootstrap, with what `configure` has changed. */
  get settings(): Record<string, unknown> {
    return { ...parse(readFileSync(join(CLUSTER_INVENTORY, 'group_vars/all/bootstrap.yml'), 'utf8')), ...this.changes };
  }

  /** Changes the inventory for every later command. */
  configure(changes: Record<string, unknown>): void {
    writeFileSync(this.changesFile, JSON.stringify({ ...this.changes, ...changes }));
  }

  /** `deployctl COMMAND ARGS -i INVENTORY`. */
  startDeployctl([command, ...args]: string[], inventory = CLUSTER_INVENTORY): Running {
    const changes = existsSync(this.changesFile) ? ['-e', `@${this.changesFile}`] : [];
    return this.project.startDeployctl([command, ...changes, ...args, '-i', inventory], { env: this.lab.environment });
  }

  deployctl(args: string[], inventory?: string): Promise<RunResult> {
    return this.startDeployctl(args, inventory).result;
  }

  /** `deployctl run PLAYBOOK FLAGS`, which must succeed. */
  async play(playbook: string, flags: string[] = [], inventory?: string): Promise<RunResult> {
    const result = await this.deployctl(['run', playbook, ...flags], inventory);
    if (result.exitCode !== 0) throw new Error(`${playbook} gave exit code ${result.exitCode}:\n${result.output}`);
    return result;
  }

  bootstrap(): Promise<RunResult> {
    return this.play(SITE);
  }

  /** kubectl on this machine, through the virtual address. Throws if it fails. */
  async kubectl(args: string[], input = ''): Promise<string> {
    const flags = [`--kubeconfig=${this.kubeconfigFile}`, `--cache-dir=${join(this.lab.folder, 'kubectl-cache')}`];
    return (await runWithInput([requireProgram('kubectl'), ...flags, ...args], input)).stdout;
  }

  /** Repeats kubectl until it succeeds, for a cluster that may still be recovering. */
  async kubectlEventually(args: string[], input = ''): Promise<string> {
    let failure: unknown;
    const attempt = () =>
      this.kubectl(args, input).then(
        (stdout) => ({ stdout }),
        (error) => {
          failure = error;
        },
      );
    const done = await waitFor(`kubectl ${args.join(' ')}`, attempt, SETTLE).catch((timeout: Error) => {
      throw new Error(`${timeout.message}: ${failure}`);
    });
    return (done as { stdout: string }).stdout;
  }

  /** The names of the voting members of Kubernetes' own etcd; a learner or unstarted member appears as its line. */
  async etcdMembers(askedHost = 'h1'): Promise<string[]> {
    const pki = '/etc/kubernetes/pki/etcd';
    const etcdctl = ['etcdctl', `--cacert=${pki}/ca.crt`, `--cert=${pki}/peer.crt`, `--key=${pki}/peer.key`];
    const inPod = ['exec', '--namespace=kube-system', `etcd-${askedHost}`, '--'];
    const lines = (await this.kubectlEventually([...inPod, ...etcdctl, 'member', 'list'])).trim().split('\n');
    return lines.map((line) => line.replace(/^\w+, started, (\S+), .*, false$/, '$1')).sort();
  }

  async holdersOf(address: string): Promise<Host[]> {
    const held = await Promise.all(this.lab.hosts.map((host) => host.run(`ip -o address show to ${address}`)));
    return this.lab.hosts.filter((_, index) => held[index]);
  }

  /** Waits until every API server and node is ready and one host has the virtual address. */
  async settle(): Promise<void> {
    for (const { address } of this.controlPlanes) {
      await this.kubectlEventually([
        'get',
        '--raw=/readyz',
        `--server=https://${address}:6443`,
        '--request-timeout=10s',
      ]);
    }
    await waitFor('one holder of the address', async () => (await this.holdersOf(this.vip)).length === 1, SETTLE);
    await this.kubectlEventually(['wait', '--for=condition=Ready', 'nodes', '--all', '--timeout=20s']);
  }
}
