import { posix } from 'node:path';
import type { Observer, PathState } from '../../host/contract.ts';
import type { AttributesChange } from '../../host/files/attributes.ts';
import { type Content, checksumOf } from '../../host/files/content.ts';
import { makeDirectory } from '../../host/files/directory.ts';
import { planWrite, type WriteChange, type WriteOptions } from '../../host/files/write.ts';
import { expanded } from '../../host/shell.ts';
import { sh } from '../../transport/script.ts';
import type { PlainObject } from '../../values/plain.ts';
import { type Arguments, type ModuleContext, ModuleFailure, type Parameters, type Plan } from '../contract.ts';
import { fileDiff } from './file-diff.ts';
import { backupOf, describePath, modeOf, pathReturns, writeOptionsOf, writeParameters } from './file-parameters.ts';
import { md5Of } from './inspect.ts';
import { comparable, reportedChecksum } from './large-copies.ts';
import { writtenDiff } from './registered-diff.ts';
import { warnOfUnknownOwners } from './unknown-owners.ts';

/** What `copy` and `template` share. */
export const deliveryParameters = {
  dest: { type: 'path', required: true, description: 'Where it goes. A final `/` makes the directory if need be.' },
  force: { type: 'bool', default: true, description: 'With `false`, a file that exists is left as it is.' },
  follow: { type: 'bool', default: false, description: 'Write to what a link leads to, rather than replace the link.' },
  directory_mode: { type: 'raw', description: 'The permissions of directories that are made.' },
  checksum: { type: 'str', description: 'The SHA-1 that the content must have.' },
  ...writeParameters,
  mode: { type: 'raw', description: `${writeParameters.mode.description} \`preserve\` takes the source's.` },
} as const satisfies Parameters;

export type DeliveryArguments = Arguments<typeof deliveryParameters>;

export const deliveryReturns = {
  dest: 'The path of the file.',
  checksum: 'The SHA-1 of its content.',
  backup_file: 'Where the old content is, with `backup`.',
  ...pathReturns,
};

export interface Source {
  readonly content: Content;
  /** For `mode: preserve`. */
  readonly mode?: number;
  readonly path?: string;
  readonly origin?: WriteOptions['origin'];
}

export function optionsFor(args: DeliveryArguments, { mode, origin }: Source): WriteOptions {
  const preserved = mode === undefined ? undefined : BigInt(mode);
  return { ...writeOptionsOf(args.mode === 'preserve' ? { ...args, mode: preserved } : args), origin };
}

export function directoryAttributes({ owner, group, directory_mode }: DeliveryArguments): WriteOptions['attributes'] {
  return { owner: owner || undefined, group: group || undefined, mode: modeOf(directory_mode) };
}

export function observeDestination(
  { host }: ModuleContext,
  args: DeliveryArguments,
  below: string | undefined,
  onlyIfSmall?: boolean,
): Promise<PathState> {
  return host.observe(args.dest, {
    below,
    follow: args.follow,
    sha1: args.force,
    onlyIfSmall,
    flags: args.attributes !== undefined,
  });
}

export function requireChecksum({ checksum: expected }: DeliveryArguments, { content }: Source): void {
  if (!expected || expected === checksumOf(content)) return;
  const message = 'Copied file does not match the expected checksum. Transfer failed.';
  throw new ModuleFailure(message, { checksum: checksumOf(content), expected_checksum: expected });
}

/** Asked only in check mode, where no write shows it. */
export async function refuseUnwritable(host: Observer, { path, absolutePath }: PathState): Promise<void> {
  const folder = posix.dirname(absolutePath);
  const { status } = await host.query(sh`[ ! -d ${folder} ] || [ -w ${folder} ]`);
  if (status !== 0) throw new ModuleFailure(`Destination ${posix.dirname(path)} not writable`);
}

/** With `remote_src`, Ansible asks this of the directory that `dest` is or lies in, even if there is nothing to write. */
export async function isClosedToCopies(host: Observer, { dest, unsafe_writes }: DeliveryArguments): Promise<boolean> {
  if (unsafe_writes) return false;
  const parent = dest.endsWith('/') ? dest : posix.dirname(dest);
  const choosing = sh`set -- ${expanded(dest)}; [ -d "$1" ] || set -- ${expanded(parent)}`;
  return (await host.query(sh`${choosing}; [ -d "$1" ] && [ ! -w "$1" ]`)).status === 0;
}

/**
 * Puts one file at `dest` or, if that is a directory, in it under `name`. The host is asked while the source loads.
 * A large source that `isOnHost` may come with `NO_CHECKSUM`.
 */
export async function planDelivery(
  context: ModuleContext,
  args: DeliveryArguments,
  name: string | undefined,
  loading: Source | Promise<Source>,
  isOnHost = false,
): Promise<Plan> {
  const { host } = context;
  const [loaded, named, inside, folder, parent, written, obstacle, isClosed] = await Promise.all([
    loading,
    observeDestination(context, args, undefined, isOnHost),
    name === undefined ? undefined : observeDestination(context, args, name, isOnHost),
    host.observe(args.dest, { below: '.' }),
    host.observe(posix.dirname(args.dest), { below: '.' }),
    host.observe(args.dest),
    args.dest.endsWith('/') ? host.observe(args.dest.replace(/(?<=.)\/+$/, ''), { follow: true }) : undefined,
    isOnHost && isClosedToCopies(host, args),
  ]);
  const intoFolder = args.dest.endsWith('/') || folder.facts !== undefined;
  // As in Ansible, `follow` does not follow a link that leads nowhere.
  const found = intoFolder ? inside : named.facts ? named : written;
  if (!found) throw new ModuleFailure('can not use content with a dir as dest');
  if (obstacle?.facts && !folder.facts) throw new ModuleFailure(`${obstacle.path} is not a directory.`);
  if (isOnHost) requireChecksum(args, loaded);
  if (found.facts && !args.force) {
    const kept = isOnHost && { msg: 'file already exists', ...describePath(found.facts) };
    return { result: { dest: (isOnHost ? found : written).path, src: loaded.path, ...kept } };
  }

  if (isClosed) throw new ModuleFailure(`Destination ${posix.dirname(found.path)} not writable`);
  const { content, state } = await comparable(host, loaded.content, found);
  const source = { ...loaded, content };
  requireChecksum(args, source);
  // In check mode, an earlier task may be the one that would have made it.
  if (!intoFolder && !parent.facts && (!context.checkMode || source.origin)) {
    throw new ModuleFailure(`Destination directory ${posix.dirname(named.path)} does not exist`, {
      checksum: checksumOf(source.content),
    });
  }
  // As in Ansible, the file that takes a link's place is a new one like any other.
  const asCreated = state.facts?.kind === 'link' && !source.origin;
  const write = await planWrite(host, state, source.content, { ...optionsFor(args, source), asCreated });
  if (isOnHost && args.validate && write?.type === 'write' && (args.mode ?? args.owner ?? args.group) !== undefined)
    context.warn(`${source.path} keeps its mode and owners. To validate it, Ansible would give it those of the copy.`);
  const newFolder = intoFolder && !folder.facts ? [makeDirectory(named, directoryAttributes(args))] : [];
  if (write?.type === 'write' && context.checkMode && !args.unsafe_writes) await refuseUnwritable(host, state);
  if (write?.type !== 'write' && !source.origin) await warnOfUnknownOwners(args, context);
  const foretold = source.origin && context.checkMode && newFolder.length > 0 ? { msg: folderForetold(written) } : {};
  const report = reportOf(context, source, state, write, {
    shownPath: intoFolder ? undefined : written.path,
    more: foretold,
  });
  return { changes: write ? [...newFolder, write] : [], ...report };
}

export function folderForetold({ path }: PathState): string {
  return `dest directory ${path.replace(/\/+$/, '')} would be created`;
}

/** What is returned of one file. */
export function reportOf(
  context: ModuleContext,
  source: Source,
  state: PathState,
  write: WriteChange | AttributesChange | undefined,
  { shownPath, more }: { readonly shownPath?: string; readonly more?: PlainObject } = {},
): Pick<Plan, 'result' | 'registeredDiff'> {
  const isRemote = source.origin !== undefined;
  const isCopied = write?.type === 'write' || isRemote;
  return {
    async registeredDiff(outcomes) {
      if (isRemote) return undefined;
      if (write?.type === 'write') return writtenDiff(write, outcomes, source.path, shownPath);
      return (await fileDiff(context, state.path, write ? [write] : [], 'file', state.facts)) ?? [];
    },
    result: async (outcomes) => ({
      ...more,
      dest: state.path,
      checksum: await reportedChecksum(context, source.content, outcomes),
      ...(isCopied ? { src: source.path, backup_file: backupOf(write, outcomes) } : { path: state.path }),
      md5sum: isCopied ? await md5Of(context.host, source.content, outcomes) : undefined,
      ...describePath(outcomes.of(write) ?? state.facts),
    }),
  };
}
