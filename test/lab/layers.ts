// A host's root is an overlay: a system's files, less what is private to the machine, plus fresh settings.
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeFiles } from '../write-files.ts';
import { system } from './sandbox.ts';
import { type SystemName, systemFolders } from './systems.ts';

export const USER = 'ops';
const USER_ID = 4200;

const SHARED_TOP_FOLDERS = /^(bin|sbin|lib.*|usr|etc|var)$/;
const EMPTIED_FOLDERS = [
  ...['boot', 'dev', 'home', 'media', 'mnt', 'opt', 'proc', 'root', 'run', 'share', 'srv', 'sys', 'tmp'],
  ...['ssh', 'sudoers.d', 'profile.d', 'systemd/system', 'ssl/private'].map((name) => `etc/${name}`),
  ...['bin', 'sbin'].map((name) => `usr/local/${name}`),
  ...['log', 'tmp', 'spool', 'backups'].map((name) => `var/${name}`),
];
const REMOVED = [
  ...['kubernetes', 'cni', 'containerd', 'ansible', 'shadow-', 'gshadow-'].map((name) => `etc/${name}`),
  ...[...'0123456S'].map((level) => `etc/rc${level}.d`),
  ...['kubelet', 'containerd', 'docker', 'etcd', 'cni'].map((name) => `var/lib/${name}`),
  'usr/sbin/policy-rc.d',
];
/** Units that would act on the machine's kernel, or only cost time. */
const MASKED_UNITS = [
  ...['binfmt', 'timesyncd', 'modules-load', 'pstore', 'remount-fs', 'logind', 'random-seed', 'udevd'].map(
    (name) => `systemd-${name}.service`,
  ),
  ...['sys-kernel-debug', 'sys-kernel-tracing', 'sys-kernel-config', 'sys-fs-fuse-connections', 'dev-hugepages'].map(
    (name) => `${name}.mount`,
  ),
  'systemd-journald-audit.socket',
  'proc-sys-fs-binfmt_misc.automount',
  'getty.target',
  'timers.target',
];
const SSHD_CONFIG = `Include /etc/ssh/sshd_config.d/*.conf
HostKey /etc/ssh/ssh_host_ed25519_key
KbdInteractiveAuthentication no
UsePAM yes
PrintMotd no
AcceptEnv LANG LC_*
Subsystem sftp /usr/lib/openssh/sftp-server
`;

/** Where a lab keeps its own layers for a system. */
export function layersFolder(labFolder: string, systemName: SystemName): string {
  return join(labFolder, 'layers', systemName);
}

/** Topmost first, as `lowerdir` lists them. A relative name is one of the lab's own. */
export function lowerLayers(systemName: SystemName, python: boolean): string {
  const { root, overlays } = systemFolders(systemName);
  const escaped = [...overlays, root].map((folder) => folder.replace(/[\\:,]/g, '\\$&'));
  return ['fresh', ...(python ? [] : ['no-python']), 'hidden', ...escaped].join(':');
}

export async function createLayers(labFolder: string, systemName: SystemName, publicKey: string): Promise<void> {
  const { root } = systemFolders(systemName);
  const layer = (name: string): string => join(layersFolder(labFolder, systemName), name);
  const privateFolders = readdirSync(root).filter((name) => !SHARED_TOP_FOLDERS.test(name));
  const pythons = readdirSync(join(root, 'usr/bin')).filter((name) => name.startsWith('python'));
  await Promise.all([
    hide(layer('hidden'), [...privateFolders, ...EMPTIED_FOLDERS, ...REMOVED]),
    hide(layer('no-python'), [...pythons.map((name) => `usr/bin/${name}`), 'usr/libexec/platform-python']),
    createFreshSystem(layer('fresh'), root, publicKey),
  ]);
}

/** In an overlay, the character device 0:0 hides whatever lower layers have under its name. */
async function hide(layer: string, paths: string[]): Promise<void> {
  const whiteouts = [...new Set(paths)].map((path) => join(layer, path));
  for (const whiteout of whiteouts) mkdirSync(dirname(whiteout), { recursive: true });
  await system`for path in ${whiteouts}; do mknod "$path" c 0 0; done`;
}

async function createFreshSystem(layer: string, root: string, publicKey: string): Promise<void> {
  for (const folder of EMPTIED_FOLDERS) mkdirSync(join(layer, folder), { recursive: true });
  for (const folder of ['tmp', 'var/tmp']) chmodSync(join(layer, folder), 0o1777);
  writeFiles(layer, {
    ...accountFiles(root),
    'etc/environment': '',
    'etc/fstab': '',
    'etc/ssh/sshd_config': sshdConfig(root),
    [`etc/sudoers.d/${USER}`]: `${USER} ALL=(ALL:ALL) NOPASSWD: ALL\n`,
    'root/.ssh/authorized_keys': publicKey,
    [`home/${USER}/.ssh/authorized_keys`]: publicKey,
  });
  const units = join(layer, 'etc/systemd/system');
  for (const unit of MASKED_UNITS) symlinkSync('/dev/null', join(units, unit));
  mkdirSync(join(units, 'multi-user.target.wants'));
  symlinkSync('/lib/systemd/system/ssh.service', join(units, 'multi-user.target.wants/ssh.service'));
  await system({ cwd: layer })`chown -R ${USER_ID}:${USER_ID} home/${USER}
    chmod 700 root root/.ssh home/${USER}/.ssh; chmod 440 etc/sudoers.d/${USER}
    chgrp --reference=${join(root, 'etc/shadow')} etc/shadow etc/gshadow; chmod 640 etc/shadow etc/gshadow`;
}

/** OpenSSH 9.8, the first with sshd-session, shuts out an address after failed logins, and all tests share one. */
function sshdConfig(root: string): string {
  const hasPenalties = existsSync(join(root, 'usr/lib/openssh/sshd-session'));
  return hasPenalties ? `${SSHD_CONFIG}PerSourcePenalties no\n` : SSHD_CONFIG;
}

/** The system's accounts, which own its files, without their passwords. */
function accountFiles(root: string): Record<string, string> {
  const entries = (file: string, own: string): string[] => [
    ...readFileSync(join(root, file), 'utf8')
      .split('\n')
      .filter((line) => line && !line.startsWith(`${USER}:`)),
    `${USER}:x:${USER_ID}:${own}`,
  ];
  const users = entries('/etc/passwd', `${USER_ID}::/home/${USER}:/bin/bash`);
  const groups = entries('/etc/group', '');
  const text = (lines: string[]): string => `${lines.join('\n')}\n`;
  return {
    'etc/passwd': text(users),
    'etc/group': text(groups),
    'etc/shadow': text(users.map((line) => line.replace(/:.*/, ':*:20000:0:99999:7:::'))),
    'etc/gshadow': text(groups.map((line) => line.replace(/:.*:/, ':*::'))),
  };
}
