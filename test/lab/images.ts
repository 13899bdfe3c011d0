// Packs the machine's own programs into what the bootstrap role takes as an offline folder. No registry is involved.
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { KUBERNETES_VERSION, PREVIOUS_KUBERNETES_VERSION } from '../setup/requirements.ts';
import { type Files, writeFiles } from '../write-files.ts';
import { system } from './sandbox.ts';
import { architecture, requireProgram, toolsFolder } from './tools.ts';

export interface Image {
  /** Names on PATH, or paths. Put in /usr/bin, with their libraries, beside every BusyBox command. */
  programs?: string[];
  /** Leave BusyBox out. Its libraries stay, for a pod that brings it along. */
  withoutShell?: boolean;
  /** Copied to the same path. */
  paths?: string[];
  entrypoint?: string[];
  /** Further references to the same image. */
  aliases?: string[];
}

const REPOSITORY = 'localhost/lab';
const RUNTIME_PROGRAMS = ['containerd', 'containerd-shim-runc-v2', 'ctr', 'runc'];
const CNI_PLUGINS = ['bridge', 'host-local', 'loopback', 'portmap'];
/** `kubeadm upgrade` runs it with -v, and waits for its end. */
const PAUSE = ['sh', '-c', '[ "$0" != -v ] || exit 0; trap exit TERM INT; sleep 2147483647 & wait'];
/** CoreDNS 1.8 does not know the `disable` lines of the Corefile that kubeadm writes. */
const COREDNS = 'grep -v disable /etc/coredns/Corefile >/dev/shm/Corefile && exec coredns -conf /dev/shm/Corefile';

const IMAGES: Record<string, Image> = {
  'pause:3.10.1': { entrypoint: PAUSE, aliases: [`${REPOSITORY}/pause:3.10`] },
  'busybox:1': {},
  'etcd:3.4.16-0': { programs: ['etcd', 'etcdctl'] },
  'coredns:v1.8.4': { programs: ['coredns'], entrypoint: ['sh', '-c', COREDNS, 'sh'] },
  'keepalived:1': { programs: ['keepalived', 'ip'], paths: ['/etc/passwd', '/etc/group'] },
};

/** Where set-up puts the programs of the Kubernetes that the tests upgrade from. */
export const previousKubernetesFolder: string = join(toolsFolder, `kubernetes-${PREVIOUS_KUBERNETES_VERSION}`);

export async function packOfflineFolder(folder: string): Promise<void> {
  copyInto(join(folder, 'bin'), RUNTIME_PROGRAMS.map(requireProgram));
  copyInto(
    join(folder, 'cni'),
    CNI_PLUGINS.map((plugin) => join('/usr/lib/cni', plugin)),
  );
  mkdirSync(join(folder, 'images'));
  await Promise.all([packImages(folder, IMAGES), packKubernetes(folder, KUBERNETES_VERSION)]);
}

/** Puts one version's programs and images in an offline folder, in place of another's. */
export async function packKubernetes(folder: string, version: string): Promise<void> {
  const program = (name: string) =>
    version === KUBERNETES_VERSION ? requireProgram(name) : join(previousKubernetesFolder, 'bin', name);
  copyInto(join(folder, 'bin'), ['kubeadm', 'kubelet', 'kubectl'].map(program));
  await packImages(folder, {
    [`kube-apiserver:v${version}`]: { programs: [program('kube-apiserver')] },
    [`kube-controller-manager:v${version}`]: { programs: [program('kube-controller-manager')] },
    [`kube-scheduler:v${version}`]: { programs: [program('kube-scheduler')] },
    [`kube-proxy:v${version}`]: { programs: [program('kube-proxy'), 'nft'], paths: ['/etc/protocols'] },
  });
}

async function packImages(folder: string, images: Record<string, Image>): Promise<void> {
  await Promise.all(Object.entries(images).map(([tag, image]) => packImage(folder, `${REPOSITORY}/${tag}`, image)));
}

export function copyInto(folder: string, files: string[]): void {
  mkdirSync(folder, { recursive: true });
  for (const file of files) copyFileSync(file, join(folder, basename(file)));
}

/** Adds an archive like that of `docker save` to an offline folder, in place of any with the same last name. */
export async function packImage(folder: string, reference: string, image: Image): Promise<void> {
  const work = mkdtempSync(join(folder, 'images', '.work-'));
  const inWork = system({ cwd: work });
  await fillRoot(join(work, 'root'), image);
  const digest = (await inWork`tar -C root -cf - . | tee layer.tar | openssl dgst -sha256 -r`).stdout.split(' ')[0];
  const description: Files = {
    'config.json': JSON.stringify({
      architecture,
      os: 'linux',
      config: { Env: ['PATH=/usr/bin'], Entrypoint: image.entrypoint },
      rootfs: { type: 'layers', diff_ids: [`sha256:${digest}`] },
    }),
    'manifest.json': JSON.stringify([
      { Config: 'config.json', RepoTags: [reference, ...(image.aliases ?? [])], Layers: ['layer.tar'] },
    ]),
  };
  writeFiles(work, description);
  await inWork`tar -cf ../${basename(reference).replace(/:.*/, '.tar')} ${Object.keys(description)} layer.tar`;
  rmSync(work, { recursive: true });
}

async function fillRoot(root: string, { programs = [], paths = [], withoutShell }: Image): Promise<void> {
  const bin = join(root, 'usr/bin');
  const files = ['busybox', ...programs].map((program) => (isAbsolute(program) ? program : requireProgram(program)));
  copyInto(bin, withoutShell ? files.slice(1) : files);
  for (const folder of ['etc', 'run', 'tmp', 'var']) mkdirSync(join(root, folder));
  // Official images have their programs in various folders, and manifests name them by path.
  const links = { bin: 'usr/bin', sbin: 'usr/bin', 'usr/sbin': 'bin', 'usr/local': '.', 'var/run': '../run' };
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(root, link));
  for (const command of withoutShell ? [] : await system`busybox --list`.lines()) {
    if (!existsSync(join(bin, command))) symlinkSync('busybox', join(bin, command));
  }
  // /bin/sh is listed for its loader, which some Go programs need although ldd calls them static.
  const linked = await system`ldd /bin/sh ${files.map((file) => realpathSync(file))}`.nothrow();
  const libraries = linked.stdout.match(/(?<=\s)\/\S+(?= \(0x)/g) ?? [];
  for (const path of new Set([...libraries, ...paths])) copyInto(join(root, dirname(path)), [path]);
}
