import { posix } from 'node:path';
import { UserError } from '../../errors.ts';
import { printing, sh } from '../../transport/quote.ts';
import type { CommandOutput, Diff, Host, PathFacts, PathState } from '../contract.ts';
import { resolveMode } from '../mode.ts';
import { HostError } from '../shell.ts';
import { parseStat } from '../stat-format.ts';
import { pathRecord, snapshotOf } from '../undo/record.ts';
import { attemptChange, type FileChange, inOrder, STATUS_STALE, StaleObservation } from './apply.ts';
import { type Attributes, attributeSteps, planAttributes } from './attributes.ts';
import { type Content, checksumOf, contentDiff, sizeOf } from './content.ts';
import { recordingScript } from './recording.ts';
import { backupName, refuseBrokenManifest } from './static-pods.ts';

export interface WriteOptions {
  /** Without them a file keeps its mode and owners, and a new one follows the umask. */
  readonly attributes?: Attributes;
  readonly backup?: boolean;
  /** Overwrite the file in place where it cannot be replaced, as when it is a mount point. */
  readonly unsafeWrites?: boolean;
  /** Throw `StaleObservation` if the file is no longer as it was observed. */
  readonly onlyIfUnchanged?: boolean;
  /** For callers that record the step for a rollback in a way of their own. */
  readonly unrecorded?: boolean;
  /** The file whose mode and owners are kept, where the path is a link to it. */
  readonly model?: PathFacts;
  /** The content is what was there before, so it is not judged. */
  readonly restoring?: boolean;
}

const READABLE_BY_ALL = 0o004;
/** The shell itself writes content up to this size, which saves two processes. */
const MAX_PRINTED_BYTES = 16 * 1024;

/**
 * Makes the path a file with this content and these attributes. `state` must have been observed with `sha1` or
 * `content`. The change sets only the attributes if the content is there, and there is none if they are too.
 */
export async function planWrite(
  host: Host,
  state: PathState,
  content: Content,
  options: WriteOptions = {},
): Promise<FileChange | undefined> {
  const { facts } = state;
  if (facts && facts.kind !== 'file' && facts.kind !== 'link') {
    throw new UserError(
      `Could not write ${state.path}: it is a ${facts.kind === 'directory' ? 'directory' : 'special file'}.`,
    );
  }
  const current = facts?.content ? checksumOf(facts.content) : facts?.sha1;
  const sha1 = checksumOf(content);
  if (current === sha1) return planAttributes(host, state, options.attributes ?? {});

  const [backupFile] = await Promise.all([
    options.backup && facts ? backupName(host, state) : undefined,
    options.restoring || refuseBrokenManifest(host, state, content),
  ]);
  const write: Write = { ...options, state, content, current, sha1, backupFile };
  const change: FileChange = {
    kind: 'file',
    summary: `write ${state.path}`,
    diff: async (reader) => ({ ...(await contentDiff(reader, state, content)), ...privacyOf(write) }),
    async apply(writer) {
      const stdin = 'hostPath' in content || isSmall(content) ? undefined : content;
      const input = { stdin, wellBehaved: true };
      const output = await attemptChange(writer, change.summary, writeScript(writer, write), input);
      if (output.status !== 0) throw failureOf(write, output);
      change.outcome = { ...parseStat(output.stdout), sha1 };
      change.backupFile = backupFile;
    },
  };
  return change;
}

interface Write extends WriteOptions {
  readonly state: PathState;
  readonly content: Content;
  readonly current: string | undefined;
  readonly sha1: string;
  readonly backupFile: string | undefined;
}

function failureOf({ state }: Write, output: CommandOutput): Error {
  if (output.status === STATUS_STALE) return new StaleObservation(`${state.path} keeps changing while it is edited.`);
  return new HostError(`write ${state.path}`, output);
}

function isSmall(content: Content): content is Buffer {
  return Buffer.isBuffer(content) && content.length <= MAX_PRINTED_BYTES;
}

function fillingStep(content: Content): string {
  if ('hostPath' in content) return sh`cat ${content.hostPath} > "$_new"`;
  if (!isSmall(content)) return 'cat > "$_new"';
  // When a write fails, dash does not say why, and cat does.
  return `_print() { ${printing(content)}; }; _print > "$_new" 2>/dev/null || _print | cat > "$_new"`;
}

/** `$_new` is the temporary file. Only its owner can read it until it has its final owners and mode. */
function writeScript(host: Host, write: Write): string {
  const { state, content, attributes = {} } = write;
  const folder = posix.dirname(state.absolutePath);
  const size = sizeOf(content);
  return inOrder([
    sh`_path=${state.absolutePath}; _new=; trap 'rm -f "$_new"' EXIT; trap 'exit 1' HUP INT TERM PIPE`,
    sh`[ -d ${folder} ] || { echo ${`the directory ${folder} does not exist`} >&2; exit 1; }`,
    sh`_new=$(mktemp ${`${folder}/.deployctl.XXXXXX`})` + (write.unsafeWrites ? ' || _new=$(mktemp)' : ''),
    fillingStep(content),
    'sync "$_new"',
    ...permissionSteps(write),
    '_made=$(stat -c "$_format" "$_new")',
    `_size=\${_made#*|*|*|}; [ "\${_size%%|*}" = ${size} ] || { echo 'the content did not arrive whole' >&2; exit 1; }`,
    ...replacementSteps(host, write),
    ...attributeSteps({ flags: attributes.flags }, '"$_path"'),
    'printf %s "$_made"',
  ]);
}

/** The file whose permissions count so far, and the mode that the new one gets. */
function permissionsOf({ state, model, attributes = {} }: Write): { old: PathFacts | undefined; mode: number } {
  const old = state.facts?.kind === 'file' ? state.facts : model;
  const startingMode = old?.mode ?? 0o666 & ~state.umask;
  return { old, mode: resolveMode(attributes.mode ?? startingMode, startingMode, false, state.umask) };
}

function privacyOf(write: Write): Pick<Diff, 'isPrivate'> {
  const { old, mode } = permissionsOf(write);
  return mode & (old?.mode ?? mode) & READABLE_BY_ALL ? {} : { isPrivate: true };
}

function permissionSteps(write: Write): string[] {
  const { attributes = {} } = write;
  const { old, mode } = permissionsOf(write);
  const steps: string[] = [];
  if (old && (attributes.owner === undefined || attributes.group === undefined)) {
    // As in Ansible, a user who may not give the file away still gets to replace it.
    steps.push(`[ -O "$_path" ] && [ -G "$_path" ] && [ -G "$_new" ] ||
      chown ${old.uid}:${old.gid} "$_new" 2>/dev/null || chgrp ${old.gid} "$_new" 2>/dev/null || :`);
  }
  steps.push(
    old?.context
      ? sh`chcon ${old.context} "$_new" 2>/dev/null || [ "$(stat -c %C "$_new")" = ${old.context} ]`
      : '[ ! -e /sys/fs/selinux/enforce ] || chcon "$(matchpathcon -n "$_path")" "$_new" 2>/dev/null || :',
    ...attributeSteps({ ...attributes, mode: undefined, flags: undefined }, '"$_new"'),
  );
  // Access control lists and extended attributes, which BusyBox cannot copy.
  if (old?.mode === mode) steps.push('cp --attributes-only --preserve=mode,xattr "$_path" "$_new" 2>/dev/null || :');
  return mode === 0o600 && !old ? steps : [...steps, ...attributeSteps({ mode }, '"$_new"')];
}

function replacementSteps(host: Host, write: Write): string[] {
  const { path, absolutePath, facts } = write.state;
  const steps: string[] = [];
  if (write.onlyIfUnchanged) {
    const unchanged = write.current ? `[ "$(sha1sum < "$_path")" = '${write.current}  -' ]` : '[ ! -e "$_path" ]';
    steps.push(`${unchanged} || exit ${STATUS_STALE}`);
  }
  if (write.backupFile) steps.push(sh`cp -p "$_path" ${write.backupFile}`);
  if (!write.unrecorded) {
    const before = { ...snapshotOf(facts), sha1: write.current };
    const record = pathRecord(`write ${path}`, {
      path: absolutePath,
      before,
      unsafeWrites: write.unsafeWrites || undefined,
      after: { kind: 'file', sha1: write.sha1 },
    });
    const keep = facts && { path: absolutePath, facts, needsOwnCopy: write.unsafeWrites };
    steps.push(recordingScript(host.access.undo, [record], keep));
  }
  const rename = 'mv -fT "$_new" "$_path" && trap - EXIT';
  const { owner, group, mode } = write.attributes ?? {};
  const overwrite = inOrder([
    'cat "$_new" > "$_path"',
    ...attributeSteps({ owner, group }, '"$_path"'),
    ...(mode === undefined ? [] : ['chmod "$(stat -c %a "$_new")" "$_path"']),
  ]);
  return [...steps, write.unsafeWrites ? `{ ${rename}; } 2>/dev/null || { ${overwrite}; }` : rename];
}
