import type { Host } from '../../../host/contract.ts';
import { succeeded } from '../../changes/command.ts';
import { ModuleFailure } from '../../contract.ts';
import { inspectMountPoint, isBind, type MountSpec } from './mount-point.ts';

/** Unmounting these loses what they hold. */
export const IN_MEMORY = ['tmpfs', 'ramfs'];

const isReadOnly = ({ opts }: MountSpec): boolean =>
  opts.split(',').findLast((option) => /^r[ow]$/.test(option)) === 'ro';

export async function mount(host: Host, path: string, wanted: MountSpec): Promise<void> {
  const { src, fstype, opts } = wanted;
  succeeded(await host.run(['mount', '-t', fstype, '-o', opts, '--', src, path]), `Error mounting ${path}`);
  // With `nofail`, mount reports success for a source that is not there.
  const { mount: made } = await inspectMountPoint(host, path);
  if (!made) throw new ModuleFailure(`Error mounting ${path}: nothing was mounted. Does ${src} exist?`);
  // The kernel ignores `ro` on a new bind mount, and BusyBox does not make up for that.
  if (isBind(wanted) && isReadOnly(wanted) && !isReadOnly(made)) await changeOptions(host, path, made, wanted);
}

export async function unmount(host: Host, path: string): Promise<void> {
  succeeded(await host.run(['umount', '--', path]), `Error unmounting ${path}`);
  if ((await inspectMountPoint(host, path)).mount) {
    throw new ModuleFailure(`Error unmounting ${path}: another mount lies beneath the one that was removed.`);
  }
}

/** Puts `wanted` in the place of `current`, and `current` back if the kernel refuses. */
export async function replaceMount(host: Host, path: string, current: MountSpec, wanted: MountSpec): Promise<void> {
  await unmount(host, path);
  try {
    await mount(host, path, wanted);
  } catch (error) {
    if (error instanceof ModuleFailure) await mount(host, path, current);
    throw error;
  }
}

/** Gives a mount exactly these options. Naming the source keeps mount from merging in those of fstab. */
export async function changeOptions(host: Host, path: string, current: MountSpec, wanted: MountSpec): Promise<void> {
  const opts = `remount,rw,${wanted.opts.replace(/\brbind\b/, 'bind')}`;
  const output = await host.run(['mount', '-o', opts, '--', wanted.src, path]);
  if (output.status === 0 || isBind(wanted) || IN_MEMORY.includes(current.fstype))
    succeeded(output, `Error remounting ${path}`);
  // Some file systems, such as NFS, take new options only when they are mounted.
  else await replaceMount(host, path, current, wanted);
}
