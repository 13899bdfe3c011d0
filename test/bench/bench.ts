import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Host } from '../lab/host.ts';
import type { InventoryOptions, Lab } from '../lab/lab.ts';
import { cliFile, Project } from '../project.ts';
import { type Medians, medians, type Sample } from './figures.ts';
import { type Peer, peerCommand } from './peers.ts';

const FLOOR = fileURLToPath(new URL('floor.mjs', import.meta.url));
const SHOWN_CHARACTERS = 2000;
const DEADLINE_SECONDS = 600;
/** Where the workload writes. */
const WORKLOAD_FOLDER = '/opt/bench';

export interface BenchOptions {
  workload: string;
  hosts: number;
  repeats: number;
  slowRepeats: number;
  inventoryHosts: number;
  fileMib: number;
  /** The `dist/cli.js` of another build. */
  baseline?: string;
}

export type Runner = 'deployctl' | Peer;

export function workloadFile(name: string): string {
  return fileURLToPath(new URL(`workloads/${name}`, import.meta.url));
}

/** The lab, and the means to time each runner on it. */
export class Bench {
  constructor(
    readonly lab: Lab,
    readonly options: BenchOptions,
    readonly project = new Project({}, lab.folder),
    private readonly cli = cliFile,
  ) {}

  withBuild(cli: string): Bench {
    return new Bench(this.lab, this.options, this.project, cli);
  }

  withWorkload(name: string): Bench {
    return new Bench(this.lab, { ...this.options, workload: workloadFile(name) }, this.project, this.cli);
  }

  get workload(): string {
    const { workload } = this.options;
    if (!existsSync(workload)) throw new Error(`There is no workload at ${workload}.`);
    return workload;
  }

  /** The first hosts of the lab, which grows as needed. They have Python, for the peers. */
  async hosts(count = this.options.hosts): Promise<Host[]> {
    const missing = count - this.lab.hosts.length;
    if (missing > 0) await this.lab.addHosts(Array.from({ length: missing }, () => ({ python: true })));
    return this.lab.hosts.slice(0, count);
  }

  /** Writes an inventory whose group `nodes` holds the hosts, and gives the flags that name it. */
  inventory(hosts: Host[], options: InventoryOptions = {}): string[] {
    const groups = { nodes: hosts.map(({ name }) => name) };
    this.project.write({ 'inventory.yml': this.lab.inventory({ hosts, groups, ...options }) });
    return ['-i', 'inventory.yml'];
  }

  /** Runs a command to its end. Throws if its exit code is another. */
  async time(command: string[], env: NodeJS.ProcessEnv = {}, expectedCode = 0): Promise<Sample> {
    const words = [
      String(DEADLINE_SECONDS),
      '/usr/bin/time',
      '--format=%M %U %S',
      '--output=peak',
      '--quiet',
      ...command,
    ];
    const started = performance.now();
    const running = this.project.start('timeout', words, { env });
    const { exitCode, output, recap } = await running.result;
    const seconds = (performance.now() - started) / 1000;
    if (exitCode !== expectedCode) {
      const complaints = output.match(/^(fatal|failed|\[ERROR).*$/gm)?.join('\n') ?? output.slice(-SHOWN_CHARACTERS);
      throw new Error(`Exit code ${exitCode} from ${command.join(' ')}\n${complaints.slice(0, SHOWN_CHARACTERS)}`);
    }
    const [peakKib, user, system] = this.project.read('peak').split(' ').map(Number);
    return { seconds, cpuSeconds: user + system, peakMib: peakKib / 1024, recap };
  }

  deployctl(args: string[], expectedCode = 0): Promise<Sample> {
    return this.time([process.execPath, this.cli, ...args], {}, expectedCode);
  }

  floor(hosts: Host[], requests: number): Promise<Sample> {
    const { user, privateKeyFile } = this.lab;
    const addresses = hosts.map(({ address }) => address);
    return this.time([process.execPath, FLOOR, user, privateKeyFile, String(requests), ...addresses]);
  }

  /** Plays the workload, and throws unless every host got to its end. */
  async play(runner: Runner, hosts: Host[], options?: InventoryOptions): Promise<Sample> {
    const args = [this.workload, ...this.inventory(hosts, options)];
    const sample = await (runner === 'deployctl' ? this.deployctl(['run', ...args]) : this.peer(runner, args, hosts));
    const absent = hosts.find(({ name }) => !sample.recap[name]?.ok);
    if (absent) throw new Error(`${runner} did nothing on ${absent.name}`);
    return sample;
  }

  /** Times runs that must change nothing. */
  converged(runner: Runner, hosts: Host[], repeats: number, options?: InventoryOptions): Promise<Medians> {
    return medians(repeats, async () => {
      const sample = await this.play(runner, hosts, options);
      const changed = hosts.find(({ name }) => sample.recap[name].changed > 0);
      if (changed) throw new Error(`${runner} changed ${changed.name}, which was converged`);
      return sample;
    });
  }

  /** Times runs on hosts that have none of the workload's files. */
  fresh(runner: Runner, hosts: Host[], repeats: number): Promise<Medians> {
    return medians(repeats, async () => {
      await Promise.all(hosts.map((host) => host.run(`rm -rf ${WORKLOAD_FOLDER}`)));
      return this.play(runner, hosts);
    });
  }

  /** The name, type, mode, owner, link target and checksum of all that the workload left on the hosts. */
  async files(hosts: Host[]): Promise<string> {
    const script = `cd ${WORKLOAD_FOLDER} && find . -printf '%p %y %m %u:%g %l\\n' -type f -exec sha256sum {} + | sort`;
    return (await Promise.all(hosts.map((host) => host.run(script)))).join('\n');
  }

  private async peer(peer: Peer, args: string[], hosts: Host[]): Promise<Sample> {
    const { command, env } = await peerCommand(peer);
    const settings = { ANSIBLE_PIPELINING: 'true', ANSIBLE_PYTHON_INTERPRETER: '/usr/bin/python3', ...env };
    return this.time([...command, ...args, `--forks=${hosts.length}`], settings);
  }
}
