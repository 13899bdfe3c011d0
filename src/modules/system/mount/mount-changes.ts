import { recordUndo } from '../../../host/changes/apply.ts';
import { makeDirectory } from '../../../host/changes/directory.ts';
import type { Change, Host } from '../../../host/contract.ts';
import { ModuleFailure } from '../../contract.ts';
import { type MountPoint, type MountSpec, specOf } from './mount-point.ts';
import { changeOptions, mount, replaceMount, unmount } from './mount-steps.ts';

/** What a rollback needs to know about one mount point. `null` is nothing mounted. */
export type MountRecord = { path: string; before: MountSpec | null; after: MountSpec | null; sourceKept: boolean };

const bare = (spec: MountSpec | undefined): MountSpec | null =>
  spec ? { src: spec.src, fstype: spec.fstype, opts: spec.opts } : null;

function mountChange(
  verb: string,
  point: MountPoint,
  wanted: MountSpec | undefined,
  act: (host: Host) => Promise<void>,
): Change {
  const { path } = point;
  const sourceKept = verb === 'remount';
  const data: MountRecord = {
    sourceKept,
    path,
    before: bare(point.mount && specOf(point.mount, point.table)),
    after: bare(wanted),
  };
  const describe = (spec: MountSpec | null): string => (spec ? `${spec.src} mounted\n` : 'not mounted\n');
  const summary = `${verb} ${path}`;
  return {
    kind: 'mount',
    summary,
    diff: () =>
      sourceKept ? undefined : { subject: path, before: describe(data.before), after: describe(data.after) },
    async apply(host) {
      await recordUndo(host, { type: 'mount', summary, data });
      await act(host);
    },
  };
}

/** Makes the mount point if need be, and takes it away again if the kernel refuses the mount. */
export function mounting(point: MountPoint, wanted: MountSpec): Change {
  const change = mountChange('mount', point, wanted, (host) => mount(host, point.path, wanted));
  if (point.missing.length === 0) return change;
  return {
    ...change,
    async apply(host) {
      await makeDirectory(await host.observe(point.path, { literal: true })).apply(host);
      try {
        await change.apply(host);
      } catch (error) {
        if (error instanceof ModuleFailure) await host.run(['rmdir', '--', ...point.missing]);
        throw error;
      }
    },
  };
}

export function unmounting(point: MountPoint): Change {
  return mountChange('unmount', point, undefined, (host) => unmount(host, point.path));
}

export function replacing(point: MountPoint, current: MountSpec, wanted: MountSpec): Change {
  return mountChange('replace the mount on', point, wanted, (host) => replaceMount(host, point.path, current, wanted));
}

export function remounting(point: MountPoint, current: MountSpec, wanted: MountSpec): Change {
  return mountChange('remount', point, wanted, (host) => changeOptions(host, point.path, current, wanted));
}
