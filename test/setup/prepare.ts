import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { previousKubernetesFolder } from '../lab/images.ts';
import { defaultSystem } from '../lab/systems.ts';
import { findProgram, toolsBin } from '../lab/tools.ts';
import { installFromConda } from './conda.ts';
import { unpackContainerEngines } from './container-engines.ts';
import { installDebian13, installDebianPackages } from './debian.ts';
import { installLinters } from './linters.ts';
import { withSetUpLock } from './lock.ts';
import { installFromPypi } from './pypi.ts';
import { installRelease, officialRelease } from './releases.ts';
import {
  ANSIBLE_VERSION,
  KUBERNETES_VERSION,
  PREVIOUS_KUBERNETES_VERSION,
  type Requirements,
  TOOLS,
} from './requirements.ts';

const CONDA_PACKAGES: Record<string, string[]> = {
  [`kubernetes-client=${KUBERNETES_VERSION}`]: ['kubectl'],
  [`kubernetes-node=${KUBERNETES_VERSION}`]: ['kubeadm', 'kubelet', 'kube-proxy'],
  [`kubernetes-server=${KUBERNETES_VERSION}`]: ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'],
  'etcd=3.4.16': ['etcd', 'etcdctl'],
  'coredns=1.8.4': ['coredns'],
  'kubernetes-helm=4.2.0': ['helm'],
};
const VERSION_ARGUMENTS: Record<string, string[]> = {
  kubectl: ['version', '--client'],
  kubeadm: ['version', '--output=short'],
};
const ANSIBLE_PROGRAMS = ['community', 'config', 'doc', 'galaxy', 'inventory', 'playbook', 'vault'];

/** Installs what a lab needs. Gives the reason if there can be none; with CI=true that is an error instead. */
export function prepareLab(requirements: Requirements): Promise<string | undefined> {
  return reasonFor(async () => {
    if (process.platform !== 'linux' || process.getuid?.() !== 0) throw new Error('the lab needs root on Linux');
    if (spawnSync('unshare', ['--net', '--mount', '--pid', '--fork', 'true']).status !== 0) {
      throw new Error('the lab needs the right to make namespaces');
    }
    await withSetUpLock(async () => {
      await installDebianPackages(requirements.debian);
      await installKubernetes(requirements);
      if (requirements.previousKubernetes) await installPreviousKubernetes();
      if (requirements.debian13 || defaultSystem() !== 'machine') await installDebian13();
    });
  });
}

/** The same for the Ansible that tests compare with. */
export function prepareAnsible(): Promise<string | undefined> {
  return reasonFor(() => withSetUpLock(installAnsible));
}

/** The same for what `.ci/lint` runs. */
export function prepareLinters(): Promise<string | undefined> {
  return reasonFor(() => withSetUpLock(installLinters));
}

/** The same for the programs that call Ansible. Tests find them by DEPLOYCTL_TEST_TOOLS. */
export function prepareTools(): Promise<string | undefined> {
  return reasonFor(async () => {
    await withSetUpLock(() => installDebianPackages(TOOLS.debian));
    await withSetUpLock(unpackContainerEngines);
    process.env.DEPLOYCTL_TEST_TOOLS = await installFromPypi('tools', TOOLS.pypi, '/usr/bin/python3');
  });
}

async function installAnsible(): Promise<void> {
  if (hasVersion('ansible-community', ANSIBLE_VERSION)) return;
  const programs = ['ansible', ...ANSIBLE_PROGRAMS.map((name) => `ansible-${name}`)];
  await installFromConda('ansible', [`ansible=${ANSIBLE_VERSION}`, 'ansible-core=2.20'], programs);
}

function hasVersion(program: string, version: string): boolean {
  const path = findProgram(program);
  const output = path && spawnSync(path, VERSION_ARGUMENTS[program] ?? ['--version'], { encoding: 'utf8' }).stdout;
  // A suffix marks a vendor's build, which may be a wrapper that cannot be copied to a host.
  return output?.split(/\s+v?|^v/).includes(version) ?? false;
}

async function installKubernetes({ kubernetes: wanted, exactVersion }: Requirements): Promise<void> {
  const isUsable = (program: string) =>
    exactVersion && program.startsWith('kube') ? hasVersion(program, KUBERNETES_VERSION) : findProgram(program);
  for (const [condaPackage, provided] of Object.entries(CONDA_PACKAGES)) {
    const missing = provided.filter((program) => !isUsable(program));
    if (!missing.some((program) => wanted.includes(program))) continue;
    try {
      await installFromConda(condaPackage.replace('=', '-'), [condaPackage], missing);
    } catch (error) {
      console.log(`Not from conda-forge: ${(error as Error).message}`);
      for (const program of missing.filter((name) => wanted.includes(name))) {
        const release = officialRelease(program);
        console.log(`Installing into ${toolsBin}: ${release.url}`);
        await installRelease(program, release);
      }
    }
  }
}

/** In a folder of its own, and never on PATH. */
async function installPreviousKubernetes(): Promise<void> {
  const bin = join(previousKubernetesFolder, 'bin');
  const packages = Object.entries(CONDA_PACKAGES).filter(([name]) => name.endsWith(`=${KUBERNETES_VERSION}`));
  const programs = packages.flatMap(([, provided]) => provided);
  if (programs.every((program) => existsSync(join(bin, program)))) return;
  try {
    const previous = packages.map(([name]) => name.replace(KUBERNETES_VERSION, PREVIOUS_KUBERNETES_VERSION));
    await installFromConda(basename(previousKubernetesFolder), previous, []);
  } catch (error) {
    console.log(`Not from conda-forge: ${(error as Error).message}`);
    for (const program of programs) {
      const url = officialRelease(program).url.replace(KUBERNETES_VERSION, PREVIOUS_KUBERNETES_VERSION);
      await installRelease(program, { url, checksumsUrl: `${url}.sha256` }, bin);
    }
  }
}

async function reasonFor(prepare: () => Promise<void>): Promise<string | undefined> {
  try {
    await prepare();
    return undefined;
  } catch (error) {
    const { message } = error as Error;
    if (process.env.CI !== 'true') return message;
    console.error(`With CI=true nothing may be left out, but ${message}`);
    process.exit(1);
  }
}
