// `copy` of a directory with `remote_src`, for which Ansible has rules of its own.
import { posix } from 'node:path';
import { joinPaths } from '../../controller/paths.ts';
import { UserError } from '../../errors.ts';
import type { Observer, PathFacts, PathState } from '../../host/contract.ts';
import { type Attributes, changesHands, modeAfterChown, planAttributes } from '../../host/files/attributes.ts';
import type { FileChange } from '../../host/files/changes.ts';
import { checksumOf, sizeOf } from '../../host/files/content.ts';
import { ancestry, makeDirectory } from '../../host/files/directory.ts';
import { planWrite } from '../../host/files/write.ts';
import { resolveMode, SETGID } from '../../host/mode.ts';
import { listTree, requireWhole, statesOf } from '../../host/tree.ts';
import { sh } from '../../transport/script.ts';
import { type ModuleContext, ModuleFailure, type Plan } from '../contract.ts';
import { type Item, planLinkItem, refuseFileAt, refuseNonDirectory } from './copy-tree.ts';
import {
  type DeliveryArguments,
  directoryAttributes,
  folderForetold,
  isClosedToCopies,
  observeDestination,
  optionsFor,
  refuseUnwritable,
} from './deliver.ts';
import { attributesOf, describePath, modeOf } from './file-parameters.ts';
import { fillingFirst } from './filling-first.ts';

/** The first is the directory itself. */
export async function hostItems(host: Observer, folder: string, name: string, follow: boolean): Promise<Item[]> {
  const [root, tree] = await Promise.all([
    host.observe(folder, { follow: true }),
    listTree(host, folder, { sha1: true, links: true, follow }),
  ]);
  const contents = requireWhole(tree, root.path).map((entry): Item => {
    const { kind, mode, size, mtime } = (follow && entry.destination?.facts) || entry.facts;
    const { sha1, target } = entry.facts;
    const itemName = posix.join(name, entry.name);
    const hostPath = `${root.absolutePath}/${entry.name}`;
    if (kind === 'directory') return { kind, name: itemName, mode, origin: hostPath };
    if (kind === 'link' && target) return { kind, name: itemName, target };
    if (!sha1) throw new UserError(`Could not copy ${hostPath}: it is not a regular file that can be read.`);
    const content = { hostPath, isOriginal: true, size, sha1 };
    return { kind: 'file', name: itemName, mtime, source: { content, mode, origin: { path: hostPath, mode } } };
  });
  return [{ kind: 'directory', name, mode: root.facts?.mode, origin: root.absolutePath }, ...contents];
}

function ownersOf({ owner, group }: DeliveryArguments): Attributes {
  return { owner: owner || undefined, group: group || undefined };
}

/** A setuid file of the owners that it has when it is made at this path. */
async function newFile(host: Observer, { absolutePath }: PathState): Promise<PathFacts> {
  const [{ stdout }, ...above] = await Promise.all([
    host.query(sh`id -u; id -g`),
    ...['/', ...ancestry(absolutePath)].map((path) => host.observe(path, { literal: true, follow: true })),
  ]);
  const folder = above.findLast(({ facts }) => facts)?.facts as PathFacts;
  const [uid = 0, ownGid = 0] = stdout.toString().split('\n').map(Number);
  const gid = folder.mode & SETGID ? folder.gid : ownGid;
  return { ...folder, kind: 'file', mode: 0o6755, uid, gid, owner: String(uid), group: String(gid) };
}

/** Everything keeps the source's mode, and what comes with a new directory its times and ACL too. */
async function planItem(
  context: ModuleContext,
  args: DeliveryArguments,
  item: Item,
  isInNewDirectory: (name: string) => Promise<boolean>,
): Promise<FileChange | undefined> {
  const { host } = context;
  if (item.kind === 'link') return planLinkItem(context, args, item);
  if (item.kind === 'directory') {
    const state = await host.observe(args.dest, { below: item.name, follow: true });
    refuseNonDirectory(state);
    if (state.facts) return planAttributes(host, state, ownersOf(args));
    return makeDirectory(state, { ...ownersOf(args), mode: item.mode }, { origin: item.origin });
  }
  const { source } = item;
  const [state, isNew] = await Promise.all([observeDestination(context, args, item.name), isInNewDirectory(item.name)]);
  const mode = state.facts?.sha1 === checksumOf(source.content) ? undefined : 'preserve';
  // Setuid and setgid would stand for other owners than the source's.
  const isGivenAway =
    ((source.mode ?? 0) & 0o6000) !== 0 &&
    (await changesHands(host, state.facts ?? (await newFile(host, state)), ownersOf(args)));
  const kept = isGivenAway ? modeAfterChown({ kind: 'file', mode: source.mode ?? 0 }) : source.mode;
  const options = optionsFor({ ...args, mode }, { ...source, mode: kept, origin: isNew ? source.origin : undefined });
  return planWrite(host, state, source.content, {
    ...options,
    attributes: { ...ownersOf(args), mode: options.attributes?.mode },
  });
}

/** `owner` and `group` reach all that is in the directory, also what the source does not have. */
async function planOthers(
  host: Observer,
  args: DeliveryArguments,
  top: PathState,
  items: readonly Item[],
): Promise<FileChange | undefined> {
  if (!top.facts || !(args.owner || args.group)) return undefined;
  const copied = new Set(items.map(({ name }) => name));
  const entries = requireWhole(await listTree(host, top.absolutePath, { literal: true }), top.path);
  const others = entries.filter(({ name }) => !copied.has(posix.join(items[0]?.name ?? '', name)));
  return planAttributes(host, { ...top, facts: undefined }, ownersOf(args), statesOf(top, others));
}

function looksAlike(item: Item | undefined, found: PathFacts | undefined): boolean {
  return item?.kind === 'file' && item.mtime === found?.mtime && sizeOf(item.source.content) === found?.size;
}

export async function planHostTreeCopy(
  context: ModuleContext,
  args: DeliveryArguments & { readonly local_follow?: boolean },
  src: string,
  items: readonly Item[],
): Promise<Plan> {
  const { host } = context;
  const [{ name, mode: sourceMode = 0, origin }, ...contents] = items as [Item & { kind: 'directory' }, ...Item[]];
  const observeBelow = (below: string): Promise<PathState> => host.observe(args.dest, { below, follow: true });
  // A final slash has `dest` made first, as for a file.
  const isMadeFirst = (below: string): boolean => below === '' && (name !== '' || args.dest.endsWith('/'));
  const isInNewDirectory = async (path: string): Promise<boolean> => {
    const folder = posix.dirname(path).replace(/^\.$/, '');
    return !isMadeFirst(folder) && !(await observeBelow(folder)).facts;
  };
  if (args.checksum) throw new ModuleFailure(`${src} is a directory, which has no checksum to match ${args.checksum}.`);
  if (!args.force) {
    const { path, facts } = await host.observe(args.dest, { follow: true });
    if (facts && facts.kind !== 'directory')
      return { result: { msg: 'file already exists', src, dest: path, ...describePath(facts) } };
  }
  const planning = Promise.all(contents.map((item) => planItem(context, args, item, isInNewDirectory)));
  const [named, dest, parent, top, changes, isClosed] = await Promise.all([
    host.observe(args.dest),
    observeBelow(''),
    host.observe(posix.dirname(args.dest), { follow: true }),
    host.observe(args.dest, { below: name, follow: true, flags: args.attributes !== undefined }),
    planning,
    isClosedToCopies(host, args),
    refuseFileAt(host, args.dest),
  ]);
  const isInto = dest.facts !== undefined || args.dest.endsWith('/');
  const path = isInto ? joinPaths([named.path, name]) : named.path;
  if (top.facts && !args.force)
    return { result: { msg: 'file already exists', src, dest: path, ...describePath(top.facts) } };
  refuseNonDirectory(top);
  if (!isInto && !parent.facts) throw new ModuleFailure(`Destination directory ${parent.path} does not exist`);
  if (isClosed) throw new ModuleFailure(`Destination ${(dest.facts ? dest : parent).path} not writable`);

  // All attributes but the owners are for one directory alone: the copy or, if that is made in a new `dest`, `dest`.
  const own = attributesOf({ ...args, mode: undefined });
  const asked = args.mode === 'preserve' ? sourceMode : modeOf(args.mode);
  const first = directoryAttributes(args.dest.endsWith('/') ? args : { ...args, directory_mode: undefined });
  const holder = isInto || name === '' ? top : dest;
  const making = (state: PathState, isCopy: boolean): FileChange => {
    const wanted = state === holder ? asked : undefined;
    const mode = isCopy ? resolveMode(wanted ?? sourceMode, sourceMode, true, state.umask) : (wanted ?? first?.mode);
    return makeDirectory(state, { ...(state === holder ? own : ownersOf(args)), mode }, isCopy ? { origin } : {});
  };
  const inPlanOrder = [
    !dest.facts && !parent.facts ? making(parent, false) : undefined,
    name !== '' && !dest.facts ? making(dest, false) : undefined,
    top.facts ? await planAttributes(host, top, { ...own, mode: asked }) : making(top, !isMadeFirst(name)),
    ...changes,
    await planOthers(host, args, top, items),
  ].filter((change) => change !== undefined);
  const all = await fillingFirst(host, inPlanOrder, { source: origin ?? src, holder, firstMode: first?.mode });
  if (context.checkMode && !args.unsafe_writes)
    await Promise.all(
      all.filter(({ type }) => type !== 'attributes').map(({ expects }) => refuseUnwritable(host, expects)),
    );
  if (
    args.directory_mode !== undefined &&
    all.some((change) => change.type === 'directory' && change.expects !== dest && change.expects !== parent)
  ) {
    context.warn(
      "As in Ansible, the directories that remote_src copies keep their modes, whatever 'directory_mode' says.",
    );
  }
  if (all.some((change) => change.type === 'write' && (change.backupFile !== undefined || change.validation))) {
    context.warn(
      "'backup' and 'validate' hold for each file. Ansible passes over them in a directory with remote_src.",
    );
  }
  const lookalike = changes.find(
    (change, index) => change?.type === 'write' && looksAlike(contents[index], change.expects.facts),
  );
  if (lookalike)
    context.warn(
      `${lookalike.expects.path} has its source's size and time, but other content. Ansible would not copy it.`,
    );
  const isPassedOver = async (item: Item, index: number): Promise<boolean> =>
    item.kind === 'link' &&
    changes[index]?.type === 'link' &&
    (args.local_follow || !(await isInNewDirectory(item.name)));
  if ((await Promise.all(contents.map(isPassedOver))).includes(true)) {
    context.warn(
      `Links in ${src} are copied too. Ansible would leave out some that lead nowhere, or go into a directory which exists.`,
    );
  }
  return {
    changes: all,
    registeredDiff: () => undefined,
    async result({ applied, isRegistered }) {
      const { facts } = applied && isRegistered && all.length > 0 ? await host.observe(path, { literal: true }) : top;
      const msg = !applied && !dest.facts && isInto ? folderForetold(named) : undefined;
      return { dest: path, src, msg, md5sum: null, checksum: null, ...describePath(facts) };
    },
  };
}
