import { posix } from 'node:path';
import { checksum as checksumWith } from '../../checksum.ts';
import type { PathState } from '../../host/contract.ts';
import { type Content, checksumOf } from '../../host/files/content.ts';
import { makeDirectory } from '../../host/files/directory.ts';
import { planWrite, type WriteOptions } from '../../host/files/write.ts';
import { type Arguments, type ModuleContext, ModuleFailure, type Parameters, type Plan } from '../contract.ts';
import { backupOf, describePath, modeOf, pathReturns, writeOptionsOf, writeParameters } from './file-parameters.ts';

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
): Promise<PathState> {
  return host.observe(args.dest, {
    below,
    follow: args.follow,
    sha1: args.force,
    flags: args.attributes !== undefined,
  });
}

/** Puts one file at `dest` or, if that is a directory, in it under `name`. The host is asked while the source loads. */
export async function planDelivery(
  context: ModuleContext,
  args: DeliveryArguments,
  name: string | undefined,
  loading: Source | Promise<Source>,
): Promise<Plan> {
  const { host } = context;
  const [source, named, inside, folder, parent] = await Promise.all([
    loading,
    observeDestination(context, args, undefined),
    name === undefined ? undefined : observeDestination(context, args, name),
    host.observe(args.dest, { below: '.' }),
    host.observe(posix.dirname(args.dest), { below: '.' }),
  ]);
  const intoFolder = args.dest.endsWith('/') || folder.facts !== undefined;
  const state = intoFolder ? inside : named;
  if (!state) throw new ModuleFailure('can not use content with a dir as dest');
  if (state.facts && !args.force) return { result: { dest: state.path, src: source.path } };

  const checksum = checksumOf(source.content);
  if (args.checksum && args.checksum !== checksum) {
    const message = 'Copied file does not match the expected checksum. Transfer failed.';
    throw new ModuleFailure(message, { checksum, expected_checksum: args.checksum });
  }
  // In check mode, an earlier task may be the one that would have made it.
  if (!intoFolder && !parent.facts && !context.checkMode) {
    throw new ModuleFailure(`Destination directory ${posix.dirname(named.path)} does not exist`, { checksum });
  }
  const write = await planWrite(host, state, source.content, optionsFor(args, source));
  const newFolder = intoFolder && !folder.facts ? [makeDirectory(named, directoryAttributes(args))] : [];
  const isWritten = state.facts?.sha1 !== checksum;
  const { content } = source;
  return {
    changes: write ? [...newFolder, write] : [],
    result: (outcomes) => ({
      dest: state.path,
      checksum,
      ...(isWritten ? { src: source.path, backup_file: backupOf(write, outcomes) } : { path: state.path }),
      md5sum: isWritten && Buffer.isBuffer(content) ? checksumWith(content, 'md5') : undefined,
      ...describePath(outcomes.of(write) ?? state.facts),
    }),
  };
}
