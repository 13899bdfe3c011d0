import { UserError } from '../../errors.ts';
import { sh } from '../../transport/script.ts';
import type { Diff, Observer, PathFacts, PathState } from '../contract.ts';
import { resolveMode } from '../mode.ts';
import type { UndoRecord } from '../undo/record.ts';
import { type Attributes, type AttributesChange, changesHands, modeAfterChown, planAttributes } from './attributes.ts';
import { type Content, checksumOf, contentDiff } from './content.ts';
import type { PathChange } from './perform.ts';
import { backupName, refuseBrokenManifest } from './static-pods.ts';

const READABLE_BY_ALL = 0o004;

interface WriteDetails {
  /** Without them a file keeps its mode and owners, and a new one follows the umask. */
  readonly attributes?: Attributes;
  /** A program that must accept the content, and its arguments, with `%s` where the new file's path goes. */
  readonly validation?: readonly string[];
  /** Overwrite the file in place where it cannot be replaced, as when it is a mount point. */
  readonly unsafeWrites?: boolean;
  /** Throw `StaleObservation` if the file is no longer as it was observed. */
  readonly onlyIfUnchanged?: boolean;
  /** The file whose mode and owners are kept, where the path is a link to it. */
  readonly model?: PathFacts;
  /** A file on the host that passes on its times, ACL and extended attributes and, in place of a replaced file's, this mode. */
  readonly origin?: { readonly path: string; readonly mode: number };
  /** The new file starts with the mode that `open` would give it, which a default ACL may decide. */
  readonly asCreated?: boolean;
  /** The file's directory, where it has to be made first. */
  readonly newFolder?: PathState;
}

export interface WriteOptions extends WriteDetails {
  readonly backup?: boolean;
  /** The path that the backup is named after, if that is a link to the file. */
  readonly backupBeside?: PathState;
}

export interface WriteChange extends PathChange<'write'>, WriteDetails {
  readonly content: Content;
  readonly sha1: string;
  /** Of the content that it expects to find. */
  readonly sha1Before: string | undefined;
  /** A file is there, or a link to one. */
  readonly replacesContent: boolean;
  /** The file gets other owners, and so loses setuid, setgid and its capabilities. */
  readonly isGivenAway: boolean;
  /** Where the old content goes. */
  readonly backupFile: string | undefined;
  /** What a rollback gets in place of a copy of the whole file. */
  readonly undoRecord?: UndoRecord;
  /** The content is secret. */
  readonly hidesDiff?: boolean;
}

/**
 * Makes the path a file with this content and these attributes. `state` must have been observed with `sha1` or
 * `content`. The change sets only the attributes if the content is there, and there is none if they are too.
 */
export async function planWrite(
  host: Observer,
  state: PathState,
  content: Content,
  { backup, backupBeside = state, ...details }: WriteOptions = {},
): Promise<WriteChange | AttributesChange | undefined> {
  const { facts } = state;
  if (facts && facts.kind !== 'file' && facts.kind !== 'link') {
    throw new UserError(
      `Could not write ${state.path}: it is a ${facts.kind === 'directory' ? 'directory' : 'special file'}.`,
    );
  }
  const sha1Before = facts?.content ? checksumOf(facts.content) : facts?.sha1;
  const sha1 = checksumOf(content);
  if (sha1Before === sha1) return planAttributes(host, state, details.attributes ?? {});

  const old = facts?.kind === 'file' ? facts : details.model;
  const replacesContent = await hasContent(host, state);
  const [backupFile, isGivenAway] = await Promise.all([
    backup && replacesContent ? backupName(host, backupBeside) : undefined,
    old !== undefined && !details.origin && changesHands(host, old, details.attributes ?? {}),
    refuseBrokenManifest(host, state, content),
  ]);
  const summary = `write ${state.path}`;
  return {
    type: 'write',
    kind: 'file',
    summary,
    expects: state,
    ...details,
    content,
    sha1,
    sha1Before,
    replacesContent,
    isGivenAway,
    backupFile,
  };
}

async function hasContent(host: Observer, { facts, absolutePath }: PathState): Promise<boolean> {
  const isLink = facts?.kind === 'link';
  return isLink ? (await host.query(sh`[ -f ${absolutePath} ]`)).status === 0 : facts !== undefined;
}

/** As `planWrite`, but a link at the path is replaced, by default by a file with the permissions of the one that it led to. */
export async function planWriteOverLink(
  host: Observer,
  path: string,
  content: Content | Promise<Content>,
  options: WriteOptions,
  { literal = false, keepsPermissions = true } = {},
): Promise<{
  named: PathState;
  target: PathState;
  state: PathState;
  change: WriteChange | AttributesChange | undefined;
}> {
  const [named, target, loaded] = await Promise.all([
    host.observe(path, { literal }),
    host.observe(path, { literal, follow: true, sha1: true, flags: options.attributes?.flags !== undefined }),
    content,
  ]);
  const isOverLink = named.facts?.kind === 'link' && (target.facts?.kind ?? 'file') === 'file';
  if (!isOverLink || (keepsPermissions && target.facts?.sha1 === checksumOf(loaded))) {
    return { named, target, state: target, change: await planWrite(host, target, loaded, options) };
  }
  return {
    named,
    target,
    state: named,
    change: await planWrite(host, named, loaded, {
      ...options,
      ...(keepsPermissions ? { model: target.facts } : { asCreated: true }),
    }),
  };
}

/** The file whose permissions count so far, and the mode that the new one gets. */
export function permissionsOf({ expects, model, origin, isGivenAway, attributes = {} }: WriteChange): {
  old: PathFacts | undefined;
  mode: number;
} {
  const old = expects.facts?.kind === 'file' ? expects.facts : model;
  const inherited = old && isGivenAway ? modeAfterChown(old) : old?.mode;
  const startingMode = origin && expects.facts ? origin.mode : (inherited ?? 0o666 & ~expects.umask);
  return { old, mode: resolveMode(attributes.mode ?? startingMode, startingMode, false, expects.umask) };
}

export async function writeDiff(change: WriteChange, host: Observer): Promise<Diff | undefined> {
  if (change.hidesDiff) return undefined;
  const diff = await contentDiff(host, change.expects, change.content);
  const { old, mode } = permissionsOf(change);
  return mode & (old?.mode ?? mode) & READABLE_BY_ALL ? diff : { ...diff, isPrivate: true };
}
