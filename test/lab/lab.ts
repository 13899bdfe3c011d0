import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { stringify } from 'yaml';
import { ApiServer } from './api-server.ts';
import { Host, type HostOptions } from './host.ts';
import { createLayers, layersFolder, USER } from './layers.ts';
import { MAX_HOSTS, Network } from './network.ts';
import { Sandbox, system } from './sandbox.ts';
import { defaultSystem, type SystemName } from './systems.ts';

export interface LabOptions {
  /** How many plain hosts, or the options of each. They are named h1, h2 and so on. */
  hosts?: number | HostOptions[];
  /** Start etcd and kube-apiserver, with any further flags for the latter. */
  api?: boolean | { flags: string[] };
  /** The name under which the lab stays up, once `keep()` is called. */
  keepAs?: string;
}

export interface InventoryOptions {
  /** Default: `ops`, who has sudo without a password. `root` takes the same key. */
  user?: string;
  /** Default: all. */
  hosts?: Host[];
  /** Group name to host names. */
  groups?: Record<string, string[]>;
  vars?: Record<string, unknown>;
  hostVars?: Record<string, Record<string, unknown>>;
}

export class Lab {
  readonly hosts: Host[] = [];
  readonly user = USER;
  /** Removed with the lab. */
  readonly folder: string;
  /** Every host has this folder as /share. */
  readonly shareFolder: string;
  readonly privateKeyFile: string;
  readonly knownHostsFile: string;
  /** Holds `inventory()` for all hosts. */
  readonly inventoryFile: string;
  /** For `ssh -F FILE h1`. */
  readonly sshConfigFile: string;
  private readonly apiServer: ApiServer;
  private readonly layersInMaking = new Map<SystemName, Promise<void>>();

  private constructor(
    private readonly sandbox: Sandbox,
    readonly network: Network,
  ) {
    this.folder = sandbox.folder;
    this.shareFolder = join(this.folder, 'share');
    this.privateKeyFile = join(this.folder, 'key');
    this.knownHostsFile = join(this.folder, 'known_hosts');
    this.inventoryFile = join(this.folder, 'inventory.yml');
    this.sshConfigFile = join(this.folder, 'ssh_config');
    this.apiServer = new ApiServer(sandbox, network.gateway);
  }

  static async start({ hosts = 0, api = false, keepAs }: LabOptions = {}): Promise<Lab> {
    // Hosts' files take their modes from here, and `ops` must be able to read them.
    process.umask(0o022);
    const sandbox = await Sandbox.start(keepAs);
    try {
      const lab = new Lab(sandbox, await Network.create(sandbox));
      await lab.createSharedFiles();
      await Promise.all([lab.addHosts(hosts), api && lab.apiServer.create(api === true ? [] : api.flags)]);
      return lab;
    } catch (error) {
      await sandbox.stop();
      throw error;
    }
  }

  /** A lab that another process started. */
  static async open(folder: string): Promise<Lab> {
    const sandbox = await Sandbox.open(folder);
    if (!sandbox) throw new Error(`No lab is up in ${folder}`);
    const lab = new Lab(sandbox, new Network(Number(readFileSync(join(sandbox.folder, 'subnet'), 'utf8'))));
    for (const _ of readdirSync(join(lab.folder, 'hosts'))) lab.nextHost();
    return lab;
  }

  get api(): ApiServer {
    if (!this.apiServer.exists) throw new Error('This lab was started without an API server');
    return this.apiServer;
  }

  /** What a command run by `npm run lab` finds in its environment. */
  get environment(): Record<string, string> {
    return {
      LAB: this.folder,
      LAB_INVENTORY: this.inventoryFile,
      LAB_KEY: this.privateKeyFile,
      LAB_KNOWN_HOSTS: this.knownHostsFile,
      LAB_SSH_CONFIG: this.sshConfigFile,
      LAB_API_VIP: this.network.spareAddress(0),
      LAB_SERVICE_VIP: this.network.spareAddress(1),
      ...(this.apiServer.exists && { KUBECONFIG: this.apiServer.kubeconfigFile }),
    };
  }

  host(name: string): Host {
    const host = this.hosts.find((candidate) => candidate.name === name);
    if (!host) throw new Error(`The lab has no host "${name}"`);
    return host;
  }

  async addHosts(wanted: number | HostOptions[]): Promise<Host[]> {
    const options: HostOptions[] = typeof wanted === 'number' ? Array.from({ length: wanted }, () => ({})) : wanted;
    const added = options.map((hostOptions) => ({ host: this.nextHost(), hostOptions }));
    const limit = pLimit(availableParallelism() * 2);
    await limit.map(added, async ({ host, hostOptions }) => {
      const systemName = hostOptions.system ?? defaultSystem();
      await this.ensureLayers(systemName);
      await host.create({ ...hostOptions, system: systemName }, this.hosts);
    });
    this.writeAccessFiles();
    return added.map(({ host }) => host);
  }

  async addHost(options: HostOptions = {}): Promise<Host> {
    return (await this.addHosts([options]))[0] as Host;
  }

  /** A YAML inventory that needs no flag, neither with deployctl nor with Ansible. */
  inventory({ user = USER, hosts = this.hosts, groups = {}, vars = {}, hostVars = {} }: InventoryOptions = {}): string {
    const members = (names: string[]) => ({ hosts: Object.fromEntries(names.map((name) => [name, {}])) });
    const all = {
      vars: {
        ansible_user: user,
        ansible_ssh_private_key_file: this.privateKeyFile,
        ansible_ssh_common_args: `-o UserKnownHostsFile=${this.knownHostsFile}`,
        ...vars,
      },
      hosts: Object.fromEntries(hosts.map(({ name, address }) => [name, { ansible_host: address, ...hostVars[name] }])),
      children: Object.fromEntries(Object.entries(groups).map(([group, names]) => [group, members(names)])),
    };
    return stringify({ all }, { version: '1.1', lineWidth: 0 });
  }

  /** Lets the lab outlive this process. Call it last, so that a start that fails half way leaves nothing. */
  keep(): void {
    this.sandbox.keep();
  }

  stop(): Promise<void> {
    return this.sandbox.stop();
  }

  private nextHost(): Host {
    if (this.hosts.length === MAX_HOSTS) throw new Error(`A lab holds at most ${MAX_HOSTS} hosts`);
    const host = new Host(this.sandbox, this.network, this.hosts.length + 1);
    this.hosts.push(host);
    return host;
  }

  private async createSharedFiles(): Promise<void> {
    writeFileSync(join(this.folder, 'subnet'), String(this.network.index));
    mkdirSync(this.shareFolder);
    mkdirSync(join(this.folder, 'hosts'));
    await system`ssh-keygen -q -t ed25519 -N '' -C lab -f ${this.privateKeyFile}`;
  }

  /** Hosts of one system share their layers, which the process that started the lab may have made already. */
  private async ensureLayers(systemName: SystemName): Promise<void> {
    if (!this.layersInMaking.has(systemName) && !existsSync(layersFolder(this.folder, systemName))) {
      const publicKey = readFileSync(`${this.privateKeyFile}.pub`, 'utf8');
      this.layersInMaking.set(systemName, createLayers(this.folder, systemName, publicKey));
    }
    await this.layersInMaking.get(systemName);
  }

  private writeAccessFiles(): void {
    const created = this.hosts.filter((host) => host.publicKey);
    const aliases = created.map(({ name, address }) => `Host ${name}\n  HostName ${address}\n`);
    const defaults = `Host *\n  User ${USER}\n  IdentityFile ${this.privateKeyFile}\n  UserKnownHostsFile ${this.knownHostsFile}\n`;
    const keys = created.map(({ name, address, publicKey }) => `${name},${address} ${publicKey}\n`);
    writeFileSync(this.knownHostsFile, keys.join(''));
    writeFileSync(this.sshConfigFile, aliases.join('') + defaults);
    writeFileSync(this.inventoryFile, this.inventory({ hosts: created }));
  }
}
