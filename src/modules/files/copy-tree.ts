import type { Stats } from 'node:fs';
import { lstat, readdir, readlink, realpath, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import pLimit from 'p-limit';
import { joinPaths } from '../../controller/paths.ts';
import { UserError } from '../../errors.ts';
import type { Observer, PathState } from '../../host/contract.ts';
import { planAttributes } from '../../host/files/attributes.ts';
import type { FileChange } from '../../host/files/changes.ts';
import { makeDirectory } from '../../host/files/directory.ts';
import { makeLink } from '../../host/files/link.ts';
import { planWrite } from '../../host/files/write.ts';
import type { ModuleContext, Plan } from '../contract.ts';
import {
  type DeliveryArguments,
  directoryAttributes,
  observeDestination,
  optionsFor,
  reportOf,
  requireChecksum,
  type Source,
} from './deliver.ts';

/** Keeps a large tree from using up the process's file descriptors. */
const FILES_AT_ONCE = 16;

/** Something to copy, by its path below `dest`. A directory comes before what it holds. */
export type Item = { readonly name: string } & (
  | { readonly kind: 'directory'; readonly mode?: number; readonly origin?: string }
  | { readonly kind: 'link'; readonly target: string }
  | { readonly kind: 'file'; readonly source: Source; readonly mtime?: number }
);

export async function localItems(
  folder: string,
  name: string,
  follow: boolean,
  open: (path: string, stats: Stats) => Promise<Source['content']>,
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
    return {
      kind: 'file',
      name: itemName,
      source: { content: await open(path, stats), mode: stats.mode & 0o7777, path },
    };
  });
  const items: Item[][] = name === '' ? [] : [[{ kind: 'directory', name }]];
  for (const item of found) {
    const path = join(folder, posix.basename(item.name));
    items.push(item.kind === 'directory' ? await localItems(path, item.name, follow, open, inside) : [item]);
  }
  return items.flat();
}

export async function planLinkItem(
  { host, warn }: ModuleContext,
  args: DeliveryArguments,
  { name, target }: Item & { kind: 'link' },
): Promise<FileChange | undefined> {
  const state = await host.observe(args.dest, { below: name });
  const owners = { owner: args.owner || undefined, group: args.group || undefined };
  if (state.facts && !args.force) {
    if (state.facts.target !== target)
      warn(`${state.path} stays, as 'force' is false. Ansible would replace it with a link.`);
    return undefined;
  }
  return state.facts?.target === target
    ? planAttributes(host, state, owners)
    : makeLink(state, { target, attributes: owners });
}

export function refuseNonDirectory({ path, facts }: PathState): void {
  if (facts && facts.kind !== 'directory') throw new UserError(`${path} is in the way of a directory.`);
}

export async function refuseFileAt(host: Observer, dest: string): Promise<void> {
  refuseNonDirectory(await host.observe(dest.replace(/(?<=.)\/+$/, ''), { follow: true }));
}

interface PlannedItem {
  readonly change: FileChange | undefined;
  readonly report?: ReturnType<typeof reportOf>;
}

/** As in Ansible, a directory that is there already gets the attributes only if no file is copied into it. */
async function planItem(
  context: ModuleContext,
  args: DeliveryArguments,
  item: Item,
  filled: ReadonlySet<string>,
): Promise<PlannedItem> {
  const { host } = context;
  if (item.kind === 'link') return { change: await planLinkItem(context, args, item) };
  if (item.kind === 'directory') {
    const state = await host.observe(args.dest, { below: item.name, follow: true });
    refuseNonDirectory(state);
    const attributes = directoryAttributes(args) ?? {};
    if (!state.facts) return { change: makeDirectory(state, attributes) };
    return { change: filled.has(item.name) ? undefined : await planAttributes(host, state, attributes) };
  }
  const state = await observeDestination(context, args, item.name);
  if (state.facts && !args.force) return { change: undefined };
  requireChecksum(args, item.source);
  const change = await planWrite(host, state, item.source.content, optionsFor(args, item.source));
  return { change, report: reportOf(context, item.source, state, change) };
}

/** The directories that have a file somewhere below them. */
function filledDirectories(items: readonly Item[]): Set<string> {
  const filled = new Set(['']);
  for (const { name } of items.filter(({ kind }) => kind === 'file')) {
    for (let folder = posix.dirname(name); folder !== '.'; folder = posix.dirname(folder)) filled.add(folder);
  }
  return filled;
}

function warnOfLink({ warn }: ModuleContext, args: DeliveryArguments, link: string, hasFolders: boolean): void {
  if (args.attributes !== undefined) warn(`'attributes' passes over links such as ${link}, where Ansible fails.`);
  if (!hasFolders && (args.owner || args.group))
    warn(`The link ${link} gets the owners itself. Ansible would give them to what it leads to.`);
}

/** Copies a tree of the controller. `top` is the name that it gets in `dest`, if any. */
export async function planTreeCopy(
  context: ModuleContext,
  args: DeliveryArguments,
  src: string,
  top: string,
  items: readonly Item[],
): Promise<Plan> {
  const filled = filledDirectories(items);
  const all: readonly Item[] = items.length > 0 ? [{ kind: 'directory', name: '' }, ...items] : items;
  const [dest, , ...planned] = await Promise.all([
    context.host.observe(args.dest),
    refuseFileAt(context.host, args.dest),
    ...all.map((item) => planItem(context, args, item, filled)),
  ]);
  const link = planned.find(({ change }, index) => change && all[index]?.kind === 'link')?.change;
  const hasFolders = items.some(({ kind, name }) => kind === 'directory' && name !== top);
  if (link) warnOfLink(context, args, link.expects.path, hasFolders);
  // As in Ansible, a tree with one file in it is reported as that file.
  const [only, ...others] = planned.filter((_, index) => !filled.has(all[index]?.name ?? ''));
  const whole = { registeredDiff: () => undefined, result: { dest: joinPaths([dest.path, '']), src } };
  return {
    changes: planned.flatMap(({ change }) => change ?? []),
    ...((others.length === 0 && only?.report) || whole),
  };
}
