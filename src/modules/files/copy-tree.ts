import { lstat, readdir, readlink, realpath, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import pLimit from 'p-limit';
import { UserError } from '../../errors.ts';
import type { Observer, PathState } from '../../host/contract.ts';
import { planAttributes } from '../../host/files/attributes.ts';
import type { FileChange } from '../../host/files/changes.ts';
import { checksumOf } from '../../host/files/content.ts';
import { makeDirectory } from '../../host/files/directory.ts';
import { makeLink } from '../../host/files/link.ts';
import { planWrite } from '../../host/files/write.ts';
import { listTree, requireWhole } from '../../host/tree.ts';
import type { ModuleContext, Plan } from '../contract.ts';
import { type DeliveryArguments, directoryAttributes, observeDestination, optionsFor, type Source } from './deliver.ts';
import { modeOf } from './file-parameters.ts';

/** Keeps a large tree from using up the process's file descriptors. */
const FILES_AT_ONCE = 16;

type TreeArguments = DeliveryArguments & { readonly remote_src: boolean };

/** Something to copy, by its path below `dest`. A directory comes before what it holds. */
export type Item = { readonly name: string } & (
  | { readonly kind: 'directory'; readonly mode?: number; readonly isTop?: boolean }
  | { readonly kind: 'link'; readonly target: string }
  | { readonly kind: 'file'; readonly source: Source }
);

export async function localItems(
  folder: string,
  name: string,
  follow: boolean,
  open: (path: string) => Promise<Source['content']>,
  ancestors: readonly string[] = [],
): Promise<Item[]> {
  const inside = [...ancestors, await realpath(folder)];
  const found = await pLimit(FILES_AT_ONCE).map((await readdir(folder)).sort(), async (entry): Promise<Item> => {
    const [path, itemName] = [join(folder, entry), posix.join(name, entry)];
    const stats = (follow && (await stat(path).catch(() => undefined))) || (await lstat(path));
    // A link to a directory above itself would never end.
    if (stats.isSymbolicLink() || (stats.isDirectory() && inside.includes(await realpath(path)))) {
      return { kind: 'link', name: itemName, target: await readlink(path) };
    }
    if (stats.isDirectory()) return { kind: 'directory', name: itemName };
    return { kind: 'file', name: itemName, source: { content: await open(path), mode: stats.mode & 0o7777 } };
  });
  const items: Item[][] = name === '' ? [] : [[{ kind: 'directory', name }]];
  for (const item of found) {
    const path = join(folder, posix.basename(item.name));
    items.push(item.kind === 'directory' ? await localItems(path, item.name, follow, open, inside) : [item]);
  }
  return items.flat();
}

export async function hostItems(host: Observer, folder: string, name: string, follow: boolean): Promise<Item[]> {
  const [root, tree] = await Promise.all([
    host.observe(folder, { follow: true }),
    listTree(host, folder, { sha1: true, links: true, follow }),
  ]);
  const contents = requireWhole(tree, root.path).map((entry): Item => {
    const { kind, mode, size } = (follow && entry.destination?.facts) || entry.facts;
    const { sha1, target } = entry.facts;
    const itemName = posix.join(name, entry.name);
    const hostPath = `${root.absolutePath}/${entry.name}`;
    if (kind === 'directory') return { kind, name: itemName, mode };
    if (kind === 'link' && target) return { kind, name: itemName, target };
    if (!sha1) throw new UserError(`Could not copy ${hostPath}: it is not a regular file that can be read.`);
    const content = { hostPath, isOriginal: true, size, sha1 };
    return { kind: 'file', name: itemName, source: { content, mode, origin: { path: hostPath, mode } } };
  });
  return [{ kind: 'directory', name, mode: root.facts?.mode, isTop: true }, ...contents];
}

/** As in Ansible, a copy within the host keeps the source's modes, and `mode` is for its top directory alone. */
async function planDirectory(
  host: Observer,
  state: PathState,
  args: DeliveryArguments,
  item: Item & { kind: 'directory' },
): Promise<FileChange | undefined> {
  const attributes = directoryAttributes(args);
  const asked = item.isTop && args.mode !== 'preserve' ? modeOf(args.mode) : undefined;
  if (!state.facts) return makeDirectory(state, { ...attributes, mode: asked ?? attributes?.mode ?? item.mode });
  if (state.facts.kind !== 'directory') throw new UserError(`${state.path} is in the way of a directory.`);
  return item.mode === undefined ? undefined : planAttributes(host, state, { ...attributes, mode: asked });
}

async function planItem(context: ModuleContext, args: TreeArguments, item: Item): Promise<FileChange | undefined> {
  const { host } = context;
  if (item.kind === 'directory') {
    return planDirectory(host, await host.observe(args.dest, { below: item.name, follow: true }), args, item);
  }
  if (item.kind === 'link') {
    const state = await host.observe(args.dest, { below: item.name });
    if (state.facts?.target === item.target || (state.facts && !args.force)) return undefined;
    return makeLink(state, { target: item.target, attributes: { owner: args.owner, group: args.group } });
  }
  const { source } = item;
  const state = await observeDestination(context, args, item.name);
  if (state.facts && !args.force) return undefined;
  const differs = state.facts?.sha1 !== checksumOf(source.content);
  const mode = args.remote_src && args.mode !== 'preserve' ? (differs ? 'preserve' : undefined) : args.mode;
  // As in Ansible, a file of the tree that is there already keeps its owners and ACL.
  const origin = state.facts ? undefined : source.origin;
  return planWrite(host, state, source.content, optionsFor({ ...args, mode }, { ...source, origin }));
}

export async function planTreeCopy(
  context: ModuleContext,
  args: TreeArguments,
  src: string,
  items: readonly Item[],
): Promise<Plan> {
  const needsRoot = items.length > 0 && items[0]?.name !== '';
  const all: readonly Item[] = needsRoot ? [{ kind: 'directory', name: '' }, ...items] : items;
  const changes = await Promise.all(all.map((item) => planItem(context, args, item)));
  return {
    changes: changes.filter((change) => change !== undefined),
    result: { dest: posix.join(args.dest, '/'), src },
  };
}
