import { randomUUID } from 'node:crypto';
import { copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { quote } from 'zx';
import { writeFiles } from '../write-files.ts';
import { cgroupVersion, createHostCgroups } from './cgroups.ts';
import { layersFolder, lowerLayers } from './layers.ts';
import { type Network, PREFIX_LENGTH } from './network.ts';
import { killProcess, readPid, runWithInput, type Sandbox, system } from './sandbox.ts';
import type { SystemName } from './systems.ts';
import { waitFor } from './wait.ts';

const BOOT = fileURLToPath(new URL('boot.sh', import.meta.url));
const GREETING_TIMEOUT_MS = 2000;

export interface HostOptions {
  /** `debian13-uutils` has uutils and sudo-rs, as Ubuntu 26.04 does. Default: LAB_SYSTEM, else the machine's own. */
  system?: SystemName;
  /** Keep /usr/bin/python3. */
  python?: boolean;
  /** Boot systemd as PID 1, with cgroups of its own. */
  systemd?: boolean;
  /** Nothing but BusyBox, sshd, sudo and doas in /usr/bin and /usr/sbin. Excludes `python` and `systemd`. */
  busybox?: boolean;
  /** Lines for sshd, which win over the defaults. sshd must keep listening on port 22. */
  sshdConfig?: string[];
  /** Runs once as root under `bash -e`, before sshd starts and before a BusyBox host loses its other tools. */
  setup?: string;
}

type SettledOptions = HostOptions & { system: SystemName };

export interface CommandResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

/** A throwaway host. Its methods act from outside, so they work while SSH does not. */
export class Host {
  readonly name: string;
  readonly address: string;
  private readonly folder: string;
  private readonly link: string;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly network: Network,
    readonly number: number,
  ) {
    this.name = `h${number}`;
    this.address = network.hostAddress(number);
    this.folder = join(sandbox.folder, 'hosts', this.name);
    this.link = `to-${this.name}`;
  }

  /** Type and key that the host was made with, as in known_hosts. Empty until then. */
  get publicKey(): string {
    const file = join(this.folder, 'key.pub');
    return existsSync(file) ? readFileSync(file, 'utf8').trim() : '';
  }

  async create(options: SettledOptions, neighbours: Host[]): Promise<void> {
    if (options.busybox && (options.python || options.systemd)) {
      throw new Error('A BusyBox host has neither Python nor systemd');
    }
    const upper = join(this.folder, 'upper');
    writeFiles(upper, {
      'etc/hostname': `${this.name}\n`,
      'etc/hosts': `127.0.0.1 localhost\n${neighbours.map((host) => `${host.address} ${host.name}\n`).join('')}`,
      'etc/machine-id': `${randomUUID().replaceAll('-', '')}\n`,
      'etc/resolv.conf': `nameserver ${this.network.gateway}\n`,
      'etc/ssh/sshd_config.d/lab.conf': `${(options.sshdConfig ?? []).join('\n')}\n`,
      ...(options.setup && { '.lab-setup': options.setup }),
    });
    writeFileSync(join(this.folder, 'settings'), this.bootSettings(options));
    const key = join(upper, 'etc/ssh/ssh_host_ed25519_key');
    await system`ssh-keygen -q -t ed25519 -N '' -C '' -f ${key}`;
    copyFileSync(`${key}.pub`, join(this.folder, 'key.pub'));
    await this.start();
  }

  /** Boots a stopped host with the files it had, and waits for sshd. */
  async start(): Promise<void> {
    const log = join(this.folder, 'log');
    for (const file of ['stopped', 'pid']) rmSync(join(this.folder, file), { force: true });
    await this.sandbox.startDaemon(['bash', BOOT, this.folder], log);
    await waitFor(`sshd on ${this.name}`, () => {
      if (this.isStopped) throw new Error(`${this.name} did not boot:\n${readFileSync(log, 'utf8')}`);
      // Asking before the host has its address would stall on ARP's one-second retries.
      return this.pid && existsSync(this.path('/run/lab-booted')) && this.greets();
    });
  }

  /** Pulls the plug. */
  async stop(): Promise<void> {
    if (this.pid && !this.isStopped) killProcess(this.pid);
    await waitFor(`${this.name} to stop`, () => this.isStopped);
  }

  /** Runs a `sh` script as root and gives its output without the last newline. Throws if it fails. */
  async run(script: string, input?: string | Buffer): Promise<string> {
    const { exitCode, stdout, stderr } = await this.tryRun(script, input);
    if (exitCode !== 0) throw new Error(`On ${this.name}, exit code ${exitCode} from: ${script}\n${stdout}${stderr}`);
    return stdout.replace(/\n$/, '');
  }

  async tryRun(script: string, input: string | Buffer = ''): Promise<CommandResult> {
    // nsenter stops itself for good when a reboot stops its child, and then holds up the host's end. setsid does not.
    const reaper = ['nsenter', `--target=${this.pid}`, '--pid', '--no-fork', 'setsid', '--fork', '--wait'];
    const command = [...reaper, ...this.command(['sh', '-c', script], ['--no-fork'])];
    const { exitCode, stdout, stderr } = await runWithInput(command, input).nothrow();
    return { exitCode: exitCode ?? 255, stdout, stderr };
  }

  /** The command line with which the machine runs `command` as root in this host. */
  command(command: string[], nsenterFlags: string[] = []): string[] {
    // Not --all, which looks its own process id up in /proc, where that of another PID namespace is a stranger's.
    const namespaces = ['--mount', '--uts', '--ipc', '--net', '--pid', '--cgroup'];
    const enter = ['nsenter', `--target=${this.pid}`, ...namespaces, '--root', '--wd', ...nsenterFlags];
    return ['env', 'HOME=/root', ...enter, ...command];
  }

  /** Where the machine sees a file of the host, for `node:fs`. Absolute symbolic links lead back to the machine. */
  path(path: string): string {
    return join('/proc', String(this.pid), 'root', path);
  }

  async read(path: string): Promise<string> {
    const { exitCode, stdout, stderr } = await this.tryRun(`cat ${shellWord(path)}`);
    if (exitCode !== 0) throw new Error(`On ${this.name}: ${stderr}`);
    return stdout;
  }

  /** Writes a file as root, making its folder. */
  async write(path: string, content: string | Buffer, mode = 0o644): Promise<void> {
    const script = `mkdir -p "$(dirname "$file")" && cat >"$file" && chmod ${mode.toString(8)} "$file"`;
    await this.run(`file=${shellWord(path)}; ${script}`, content);
  }

  /** Kills the sshd of every open connection. New connections are still accepted. */
  async killSessions(): Promise<void> {
    await this.run('for pid in $(pgrep -P $(cat /run/sshd.pid)); do kill -KILL $pid $(pgrep -P $pid) || :; done');
  }

  /** Drops all traffic silently, as a failed switch would: the host still sees its link as up. */
  async cutLink(): Promise<void> {
    await this.sandbox.run(['ip', 'link', 'set', this.link, 'nomaster']);
  }

  async restoreLink(): Promise<void> {
    await this.sandbox.run(['ip', 'link', 'set', this.link, 'master', 'br0']);
    await system`ip neighbour flush to ${this.address}`;
  }

  private get pid(): number {
    return readPid(join(this.folder, 'pid'));
  }

  private get isStopped(): boolean {
    return existsSync(join(this.folder, 'stopped'));
  }

  private greets(): Promise<boolean> {
    const socket = connect({ host: this.address, port: 22, timeout: GREETING_TIMEOUT_MS });
    return new Promise<boolean>((resolve) => {
      socket.once('data', () => resolve(true));
      for (const event of ['error', 'timeout', 'close']) socket.on(event, () => resolve(false));
    }).finally(() => socket.destroy());
  }

  private bootSettings(options: SettledOptions): string {
    const settings = {
      name: this.name,
      address: this.address,
      prefix_length: String(PREFIX_LENGTH),
      gateway: this.network.gateway,
      mac: `02:77:00:01:${this.number.toString(16).padStart(4, '0').replace(/^../, '$&:')}`,
      link: this.link,
      lab_network: `/proc/${this.sandbox.pid}/ns/net`,
      layers_folder: layersFolder(this.sandbox.folder, options.system),
      layers: lowerLayers(options.system, options.python ?? false),
      // etcd loses its leader when a busy disk is slow to sync, and no lab outlives a crash anyway.
      overlay_options: options.systemd ? ',volatile' : '',
      lab: this.sandbox.folder,
      init: options.systemd ? 'systemd' : options.busybox ? 'busybox' : 'sshd',
      cgroup_version: String(cgroupVersion()),
    };
    const cgroups = options.systemd ? createHostCgroups(this.sandbox.folder, this.name) : [];
    const assignments = Object.entries(settings).map(([name, value]) => `${name}=${quote(value)}\n`);
    return `${assignments.join('')}cgroups=(${cgroups.map((cgroup) => quote(cgroup)).join(' ')})\n`;
  }
}

/** zx quotes for bash, which a host's `sh` need not be. */
function shellWord(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
