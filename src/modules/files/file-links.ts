import { posix } from 'node:path';
import type { Observer, PathState } from '../../host/contract.ts';
import { type Attributes, planAttributes } from '../../host/files/attributes.ts';
import type { FileChange } from '../../host/files/changes.ts';
import { makeLink } from '../../host/files/link.ts';
import { planTimes, type WantedTime } from '../../host/files/times.ts';
import { listTree } from '../../host/tree.ts';
import { ModuleFailure } from '../contract.ts';
import { stateOf } from './file-parameters.ts';

export interface LinkRequest {
  readonly path: string;
  readonly src: string | undefined;
  readonly force: boolean;
  readonly follow: boolean;
  readonly attributes: Attributes;
  readonly times: Promise<WantedTime[]>;
}

export interface PlannedLink {
  readonly link: PathState;
  readonly src: string | null | undefined;
  readonly broken?: boolean;
  readonly warning?: string;
  readonly changes: readonly (FileChange | undefined)[];
}

/** Where a link at `path` that holds `src` leads. */
function destinationOf(path: string, src: string): string {
  return /^[/~$]/.test(src) ? src : `${posix.dirname(path)}/${src}`;
}

export async function planSymbolicLink(host: Observer, request: LinkRequest): Promise<PlannedLink> {
  const { path, src, force, follow, attributes } = request;
  const flags = attributes.flags !== undefined;
  const [link, written, destination, times] = await Promise.all([
    host.observe(path),
    // Only for the text of `src` once the host has expanded it.
    src !== undefined && /^~|\$/.test(src) ? host.observe(src) : undefined,
    host.observe(src === undefined ? path : destinationOf(path, src), { follow: true, flags }),
    request.times,
  ]);
  const target = written?.path ?? src ?? link.facts?.target;
  const refuse = (message: string): never => {
    throw new ModuleFailure(message, { path: link.path, src: target });
  };
  if (target === undefined) return refuse('src is required for creating new symlinks');
  if (!force && src !== undefined && !destination.facts) {
    refuse(`src file does not exist, use "force=yes" if you really want to create the link: ${destination.path}`);
  }
  const current = stateOf(link.facts);
  if (!force && current !== 'absent' && current !== 'link') {
    refuse(`refusing to convert from ${current} to symlink for ${link.path}`);
  }
  if (current === 'directory' && (await listTree(host, path, { depth: 1 }))?.entries.length) {
    refuse(`the directory ${link.path} is not empty, refusing to convert it`);
  }
  if (!follow && !destination.facts && times.length > 0) refuse(`${link.path} leads nowhere, so no times can be set.`);

  const { owner, group, context } = attributes;
  const own = follow ? {} : { owner, group, context, flags: attributes.flags };
  const changes = [
    link.facts?.target === target ? await planAttributes(host, link, own) : makeLink(link, { target, attributes: own }),
    follow ? await planAttributes(host, destination, attributes) : undefined,
    destination.facts && planTimes(destination, times),
  ];
  return {
    link,
    src: src === undefined && !(follow && destination.facts) ? null : target,
    changes,
    broken: !destination.facts,
  };
}

export async function planHardLink(host: Observer, request: LinkRequest): Promise<PlannedLink> {
  const { path, src, force, follow, attributes } = request;
  const [named, followed, inside, source, written, times] = await Promise.all([
    host.observe(path),
    host.observe(path, { follow: true }),
    src === undefined ? undefined : host.observe(path, { below: posix.basename(src) }),
    host.observe(src ?? path, { follow, flags: attributes.flags !== undefined }),
    host.observe(src ?? path),
    request.times,
  ]);
  const link = followed.facts?.kind === 'directory' && inside ? inside : named;
  const refuse = (message: string): never => {
    throw new ModuleFailure(message, { dest: link.path, src });
  };
  const current = stateOf(link.facts);
  if (src === undefined && current !== 'hard') refuse('src is required for creating new hardlinks');
  if (!source.facts) refuse('src does not exist');
  const linked = link.facts?.inode === source.facts?.inode && link.facts?.device === source.facts?.device;
  if (!linked && !force && current !== 'absent' && current !== 'link') {
    refuse(
      current === 'hard'
        ? 'Cannot link, different hard link exists at destination'
        : `Cannot link, ${current} exists at destination`,
    );
  }
  const changes = [
    linked ? undefined : makeLink(link, { target: source.absolutePath, hard: true }),
    await planAttributes(host, source, attributes),
    planTimes(source, times),
  ];
  const warning = linked ? undefined : linkedSourceWarning(written, follow, link.facts !== undefined);
  return { link, src: src === undefined ? null : written.path, changes, warning };
}

function linkedSourceWarning({ path, facts }: PathState, follow: boolean, replaces: boolean): string | undefined {
  if (facts?.target === undefined) return undefined;
  if (!follow)
    return `${path} is a link itself. Ansible would link it anew on every run, and leave a spare name behind.`;
  if (replaces) return `${path} is followed. To replace something, Ansible would take the link itself.`;
  return facts.target.startsWith('/')
    ? undefined
    : `${path} is a relative link, which Ansible would follow from the wrong folder.`;
}
