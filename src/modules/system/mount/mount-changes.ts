import type { ChangeOf, Host } from '../../../host/contract.ts';
import { applyDirectory, makeDirectory } from '../../../host/files/directory.ts';
import { recordUndo } from '../../../host/undo/store.ts';
import type { Executor } from '../../changes/executors.ts';
import { ModuleFailure } from '../../contract.ts';
import { type MountPoint, type MountSpec, specOf } from './mount-point.ts';
import { changeOptions, mount, replaceMount, unmount } from './mount-steps.ts';

/** What a rollback needs to know about one mount point. `null` is nothing mounted. */
export type MountRecord = { path: string; before: MountSpec | null; after: MountSpec | null; sourceKept: boolean };

/** `before` is what it expects to find mounted. */
export interface MountChange extends ChangeOf<'mount', void>, Readonly<MountRecord> {
  /** The mount point and those of its parents that have to be made, the deepest first. */
  readonly missing: readonly string[];
}

const bare = (spec: MountSpec | undefined): MountSpec | null =>
  spec ? { src: spec.src, fstype: spec.fstype, opts: spec.opts } : null;

function mountChange(verb: string, point: MountPoint, wanted: MountSpec | undefined): MountChange {
  const { path, missing } = point;
  const [before, after] = [bare(point.mount && specOf(point.mount, point.table)), bare(wanted)];
  return {
    type: 'mount',
    kind: 'mount',
    summary: `${verb} ${path}`,
    path,
    before,
    after,
    sourceKept: verb === 'remount',
    missing,
  };
}

export function mounting(point: MountPoint, wanted: MountSpec): MountChange {
  return mountChange('mount', point, wanted);
}

export function unmounting(point: MountPoint): MountChange {
  return mountChange('unmount', point, undefined);
}

export function replacing(point: MountPoint, wanted: MountSpec): MountChange {
  return mountChange('replace the mount on', point, wanted);
}

export function remounting(point: MountPoint, wanted: MountSpec): MountChange {
  return mountChange('remount', point, wanted);
}

async function switchMount({ summary, path, before, after, sourceKept }: MountChange, host: Host): Promise<void> {
  await recordUndo(host, { type: 'mount', summary, data: { sourceKept, path, before, after } });
  if (!after) await unmount(host, path);
  else if (!before) await mount(host, path, after);
  else await (sourceKept ? changeOptions : replaceMount)(host, path, before, after);
}

export const mountExecutor: Executor<MountChange> = {
  diff({ path, before, after, sourceKept }) {
    const describe = (spec: MountSpec | null): string => (spec ? `${spec.src} mounted\n` : 'not mounted\n');
    return sourceKept ? undefined : { subject: path, before: describe(before), after: describe(after) };
  },
  /** Makes the mount point if need be, and takes it away again if the kernel refuses the mount. */
  async apply(change, host) {
    if (change.missing.length === 0) return switchMount(change, host);
    await applyDirectory(makeDirectory(await host.observe(change.path, { literal: true })), host);
    try {
      await switchMount(change, host);
    } catch (error) {
      if (error instanceof ModuleFailure) await host.run(['rmdir', '--', ...change.missing]);
      throw error;
    }
  },
};
