// `npm run lab`: a lab to try things on by hand.
import { spawnSync } from 'node:child_process';
import { Command, InvalidArgumentError, Option } from 'commander';
import { prepareLab } from '../setup/prepare.ts';
import { CLUSTER, HOSTS, LAB, type Requirements } from '../setup/requirements.ts';
import { Cluster } from './cluster.ts';
import type { HostOptions } from './host.ts';
import { Lab } from './lab.ts';
import { keptFolder, SYSTEM_PATH } from './sandbox.ts';
import { SYSTEMS } from './systems.ts';
import { pathWithTools } from './tools.ts';

interface Flags extends HostOptions {
  hosts: number;
  api?: boolean;
  cluster?: boolean;
  bare?: boolean;
}

function count(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

function withLabFlags(command: Command): Command {
  return command
    .option('--hosts <count>', 'how many hosts', count, 1)
    .option('--api', 'start etcd and kube-apiserver, and give root on each host a kubeconfig')
    .option('--cluster', 'instead, bootstrap three control planes and a worker')
    .option('--bare', 'with --cluster, only make the hosts and images')
    .addOption(new Option('--system <name>', 'what the hosts run').choices(SYSTEMS).env('LAB_SYSTEM'))
    .option('--python', 'keep Python on the hosts')
    .option('--systemd', 'boot systemd on the hosts')
    .option('--busybox', 'leave only BusyBox on the hosts')
    .option('--setup <script>', 'shell commands to run as root on each host before sshd starts');
}

function requirementsOf({ api, cluster }: Flags): Requirements {
  return cluster ? CLUSTER : { ...HOSTS, kubernetes: api ? LAB.kubernetes : [] };
}

async function start(flags: Flags, keepAs?: string): Promise<Lab> {
  const { hosts, api, cluster, bare, system, ...hostOptions } = flags;
  if (system) process.env.LAB_SYSTEM = system;
  const reason = await prepareLab(requirementsOf(flags));
  if (reason) throw new Error(`The lab cannot start, because ${reason}.`);
  if (cluster) {
    const started = await Cluster.start({ keepAs, python: hostOptions.python });
    if (!bare) await started.bootstrap();
    return started.lab;
  }
  const lab = await Lab.start({ hosts: Array.from({ length: hosts }, () => hostOptions), api, keepAs });
  if (api) for (const host of lab.hosts) await lab.api.installKubeconfig(host);
  return lab;
}

function find(name: string): Promise<Lab> {
  return Lab.open(keptFolder(name));
}

function runInForeground([program = 'bash', ...args]: string[], env: NodeJS.ProcessEnv): void {
  const { status, error } = spawnSync(program, args, { cwd: process.env.INIT_CWD, env, stdio: 'inherit' });
  if (error) throw error;
  process.exitCode = status ?? 1;
}

function runBeside(lab: Lab, command: string[]): void {
  runInForeground(command, { ...process.env, PATH: pathWithTools(), ...lab.environment });
}

const program = new Command('npm run lab --').description('Throwaway hosts and an API server, made of namespaces.');

withLabFlags(program.command('run [command...]', { isDefault: true }))
  .description('start a lab, run a command or a shell beside it, and remove the lab')
  .action(async (command: string[], flags: Flags) => {
    const lab = await start(flags);
    runBeside(lab, command);
    await lab.stop();
  });

withLabFlags(program.command('up <name>'))
  .description('start a lab that stays, and print its environment')
  .action(async (name: string, flags: Flags) => {
    const lab = await start(flags, name);
    lab.keep();
    for (const [variable, value] of Object.entries(lab.environment)) console.log(`export ${variable}=${value}`);
  });

program
  .command('exec <name> [command...]')
  .description('run a command on this machine, with the environment of a lab that is up')
  .action(async (name: string, command: string[]) => runBeside(await find(name), command));

program
  .command('enter <name> <host> [command...]')
  .description('run a command or a shell as root in a host, without SSH')
  .action(async (name: string, host: string, command: string[]) => {
    const inHost = (await find(name)).host(host).command(command.length > 0 ? command : ['sh']);
    runInForeground(inHost, { PATH: SYSTEM_PATH, TERM: process.env.TERM });
  });

program
  .command('down <name>')
  .description('remove a lab')
  .action(async (name: string) => (await find(name)).stop());

await program.parseAsync().catch((error: Error) => program.error(error.message));
