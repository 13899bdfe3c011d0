// `npm start`: plays site.yml twice, on the most real hosts that this machine can make.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { cliFile } from '../project.ts';
import { prepareLab } from '../setup/prepare.ts';
import { CLUSTER, LAB } from '../setup/requirements.ts';
import { Cluster } from './cluster.ts';
import { Lab } from './lab.ts';

const LOCAL_OUTPUT = 'output';

function announce(text: string): void {
  console.log(`\n==> ${text}\n`);
}

function node(args: string[], environment: Record<string, string> = {}): void {
  const { status } = spawnSync(process.execPath, args, { stdio: 'inherit', env: { ...process.env, ...environment } });
  if (status !== 0) throw new Error(`${args.join(' ')} ended with exit code ${status}`);
}

async function playTwice(inventory: string, environment: Record<string, string>, show: () => Promise<void>) {
  const args = ['run', 'site.yml', '-i', inventory];
  // Runs on hosts that are about to vanish do not belong in the user's journal.
  const state = mkdtempSync(join(tmpdir(), 'deployctl-demo-'));
  try {
    announce(`deployctl ${args.join(' ')}`);
    node([cliFile, ...args], { ...environment, XDG_STATE_HOME: state });
    announce('What it made');
    await show();
    announce('The same command again, which changes nothing');
    node([cliFile, ...args], {
      ...environment,
      XDG_STATE_HOME: state,
      ANSIBLE_DISPLAY_OK_HOSTS: 'false',
      ANSIBLE_DISPLAY_SKIPPED_HOSTS: 'false',
    });
  } finally {
    rmSync(state, { recursive: true, force: true });
  }
}

async function onHosts(): Promise<void> {
  announce('Starting three hosts without Python, etcd and an API server');
  const lab = await Lab.start({ hosts: 3, api: true });
  for (const host of lab.hosts) await lab.api.installKubeconfig(host);
  await playTwice('inventories/lab', lab.environment, async () => {
    for (const host of lab.hosts) {
      const made = await host.run(
        'ls -l /etc/kubernetes/manifests/*; findmnt --list --noheadings --output TARGET,FSROOT | grep ^/mnt/',
      );
      console.log(`${host.name}:\n${made}\n`);
    }
    console.log(await lab.api.kubectl(['get', 'storageclasses,daemonsets', '--all-namespaces']));
    console.log('These hosts have no kubelet, so no pod runs. "npm start -- --cluster" builds a whole cluster.');
  });
  await lab.stop();
}

async function onCluster(): Promise<void> {
  announce('Starting four bare hosts without Python, and packing images for them');
  const cluster = await Cluster.start();
  await playTwice('inventories/lab-cluster', cluster.lab.environment, async () => {
    console.log(await cluster.kubectlEventually(['get', 'nodes,persistentvolumes,pods', '--all-namespaces']));
    for (const address of [cluster.vip, cluster.serviceVip]) {
      console.log(`${address} is held by ${(await cluster.holdersOf(address)).map((host) => host.name)}`);
    }
  });
  await cluster.lab.stop();
}

async function inFolders(reason: string): Promise<void> {
  await playTwice('inventories/local', {}, async () => {
    const paths = readdirSync(LOCAL_OUTPUT, { recursive: true, encoding: 'utf8' }).map((path) =>
      join(LOCAL_OUTPUT, path),
    );
    console.log(paths.filter((path) => statSync(path).isFile()).join('\n'));
  });
  announce(`Left out SSH, sudo, mounts and Kubernetes itself, because ${reason}.`);
}

const program = new Command('npm start --').option('--cluster', 'bootstrap a whole cluster, which takes a few minutes');
program.action(async ({ cluster }: { cluster?: boolean }) => {
  const reason = await prepareLab(cluster ? CLUSTER : LAB);
  node(['src/build.mjs']);
  if (reason) await inFolders(reason);
  else await (cluster ? onCluster() : onHosts());
});
await program.parseAsync().catch((error: Error) => program.error(error.message));
