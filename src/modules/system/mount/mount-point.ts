import { posix } from 'node:path';
import type { Observer } from '../../../host/contract.ts';
import { newBoundary, Sections } from '../../../host/sections.ts';
import { expanded } from '../../../host/shell.ts';
import { ShellLibrary, sh } from '../../../transport/script.ts';
import { decodeText } from '../../../values/bytes.ts';
import { ModuleFailure } from '../../contract.ts';
import { escapeField, samePath, unescapeField } from './fstab.ts';

const library = new ShellLibrary('modules/system/mount/mount.sh');

/** What `mount` needs to know. */
export type MountSpec = { readonly src: string; readonly fstype: string; readonly opts: string };

/** One line of the kernel's mount table. */
export interface LiveMount extends MountSpec {
  readonly device: string;
  /** The folder of its file system that it shows. */
  readonly root: string;
  readonly path: string;
}

export interface MountPoint {
  /** With `~` and variables expanded. */
  readonly path: string;
  /** The uppermost mount there. */
  readonly mount: LiveMount | undefined;
  readonly table: readonly LiveMount[];
  /** The path and those of its parents that do not exist, the deepest first. */
  readonly missing: readonly string[];
}

export function isBind({ opts }: MountSpec): boolean {
  return /(^|,)r?bind(,|$)/.test(opts);
}

export function parseMountLine(line: string): LiveMount {
  const fields = line.split(' ').map(unescapeField);
  const [, , device = '', root = '', path = '', mountOptions = ''] = fields;
  const [fstype = '', src = '', systemOptions = ''] = fields.slice(fields.indexOf('-', 6) + 1);
  const opts = [mountOptions, ...systemOptions.split(',').slice(1)].join(',');
  return { device, root, path, fstype, src, opts };
}

export async function inspectMountPoint(host: Observer, written: string): Promise<MountPoint> {
  const end = newBoundary();
  const [table, reply] = await Promise.all([
    host.query(sh`cat /proc/self/mountinfo`),
    host.query(library.call('dc_mount_point', expanded(written), escapeField(written.replace(/(.)\/+$/, '$1')), end)),
  ]);
  if (table.status !== 0) throw new ModuleFailure('The mount module needs a Linux host with /proc mounted.');
  const mounts = decodeText(table.stdout).split('\n').filter(Boolean).map(parseMountLine);
  const seen = new Sections(reply.stdout, end);
  const [path, real, missing] = [seen.text(), seen.text().replace(/\n$/, ''), seen.text()];
  const mount = mounts.findLast((candidate) => samePath(candidate.path, real || path));
  return { path, mount, table: mounts, missing: missing.split('\0').filter(Boolean) };
}

/** Whether a live mount shows the wanted source. */
export type SourceTest = (mount: LiveMount) => boolean;

/** A bind mount shows its source if both paths lead to one inode, whatever the mount table calls its device. */
export async function inspectSource(host: Observer, path: string, wanted: MountSpec): Promise<SourceTest> {
  const { src, fstype } = wanted;
  if (isBind(wanted)) {
    const { status } = await host.query(sh`[ ${expanded(src)} -ef ${expanded(path)} ]`);
    return () => status === 0;
  }
  if (/:\/|^\/\//.test(src)) return (mount) => samePath(mount.src, src);
  if (!/^\/|^(PART)?(UUID|LABEL)=/.test(src)) return (mount) => mount.fstype === fstype || mount.src === src;
  const [device, number] = decodeText((await host.query(library.call('dc_mount_device', src))).stdout).split('\n');
  // An image file is mounted through a loop device.
  if (!number && src.startsWith('/') && !src.startsWith('/dev/'))
    return (mount) => /^\/dev\/loop/.test(mount.src) || mount.src === src;
  return (mount) => mount.device === number || [src, device].includes(mount.src);
}

/** How to mount a live mount again. The source of a bind mount is found through another mount of its file system. */
export function specOf(mount: LiveMount, table: readonly LiveMount[]): MountSpec {
  const whole = table
    .slice(0, table.indexOf(mount))
    .find(({ device, root }) => device === mount.device && !posix.relative(root, mount.root).startsWith('..'));
  if (!whole) return { src: mount.src, fstype: mount.fstype, opts: mount.opts };
  const flags = mount.opts.split(',').filter((option) => /^(ro|nosuid|nodev|noexec|noatime|nodiratime)$/.test(option));
  const src = posix.join(whole.path, posix.relative(whole.root, mount.root));
  return { src, fstype: 'none', opts: ['bind', ...flags].join(',') };
}
