import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { UserError } from '../../errors.ts';
import { inOrder, lines, type Script, type Step, sh } from '../../transport/script.ts';
import type { CommandOutput, Host, PathFacts } from '../contract.ts';
import { resolveMode } from '../mode.ts';
import { expanded, exporting, glued, HostError } from '../shell.ts';
import { parseStat } from '../stat-format.ts';
import { pathRecord, recording, snapshotOf } from '../undo/record.ts';
import { attributeSteps } from './attributes.ts';
import { type Content, inputOf, sizeOf } from './content.ts';
import { applyDirectory, makeDirectory } from './directory.ts';
import { attempt, describing, filesLibrary, perform, STATUS_STALE, temporaryBeside } from './perform.ts';
import { permissionsOf, type WriteChange } from './write.ts';
import { inheritanceStep, type Warned, warningsIn, withoutNotices } from './write-notices.ts';

/** The shell itself writes text up to this size, which saves two processes. */
const MAX_PRINTED_BYTES = 16 * 1024;
const STATUS_INVALID = 90;

/** The temporary file, which only its owner can read until it has its final owners and mode. */
const NEW = sh`"$_new"`;
/** What `stat` said of it. */
const MADE = sh`"$_made"`;

/** The validating program refused the content, and the file was left as it was. */
export class InvalidContent extends UserError {
  constructor(readonly output: CommandOutput) {
    super('failed to validate', { hint: 'The file was left as it was.' });
  }
}

/** A symbolic mode starts from the one that the file would be made with, which only the host can tell. */
async function withModeResolved(change: WriteChange, host: Host): Promise<WriteChange> {
  const { asCreated, attributes, expects, summary } = change;
  if (!asCreated || typeof attributes?.mode !== 'string') return change;
  const usual = await perform(host, summary, [
    filesLibrary.call('dc_usual_mode', temporaryBeside(expects.absolutePath)),
  ]);
  const mode = resolveMode(attributes.mode, Number.parseInt(usual, 8), false, expects.umask);
  return { ...change, attributes: { ...attributes, mode } };
}

export async function applyWrite(planned: WriteChange, host: Host, task?: Warned): Promise<PathFacts> {
  const change = await withModeResolved(planned, host);
  const { summary, content, validation, newFolder } = change;
  if (newFolder) await applyDirectory(makeDirectory(newFolder), host);
  if (validation && !validation.some((word) => word.includes('%s'))) {
    throw new UserError(`validate must contain %s: ${validation.join(' ')}`);
  }
  const text = textOf(content);
  const stdin = 'hostPath' in content || text !== undefined ? undefined : inputOf(content);
  const reply = await attempt(host, summary, writingSteps(change, text, host), { stdin, wellBehaved: !validation });
  const output = { ...reply, stdout: withoutNotices(reply.stdout) };
  if (output.status === 0) {
    for (const warning of warningsIn(reply.stdout, change)) task?.warn(warning);
    const [made = '', ...said] = output.stdout.split('\n');
    const validated = validation && { status: 0, stdout: said.join('\n').slice(0, -'.'.length), stderr: output.stderr };
    return { ...parseStat(made), sha1: change.sha1, validated };
  }
  if (output.status !== STATUS_INVALID || !validation) throw new HostError(summary, output);
  const end = output.stdout.lastIndexOf('\n');
  const status = Number(output.stdout.slice(end + 1));
  throw new InvalidContent({ status, stdout: output.stdout.slice(0, end), stderr: output.stderr });
}

/** The content, if any shell can hold it as a word. */
export function textOf(content: Content): string | undefined {
  if (!Buffer.isBuffer(content) || content.length > MAX_PRINTED_BYTES || !isUtf8(content)) return undefined;
  const text = content.toString();
  return /[\0-\x08\x0b-\x1f\x7f]/.test(text) ? undefined : text;
}

function writingSteps(change: WriteChange, text: string | undefined, host: Host): Step[] {
  const { content, attributes = {}, unsafeWrites } = change;
  const path = change.expects.absolutePath;
  const source = 'hostPath' in content ? [content.hostPath] : [];
  return [
    sh`_new=$(${filesLibrary.call('dc_temporary_file', posix.dirname(path), unsafeWrites ? 'anywhere' : [])})`,
    filesLibrary.call('dc_remove_at_exit', NEW),
    text === undefined ? sh`cat ${source} > ${NEW}` : filesLibrary.call('dc_fill', NEW, text),
    change.origin && sh`touch -r ${change.origin.path} ${NEW}`,
    sh`sync ${NEW}`,
    ...permissionSteps(change),
    sh`_made=$(${describing(NEW)})`,
    filesLibrary.call('dc_require_size', MADE, sizeOf(content)),
    ...validationSteps(change, host),
    change.onlyIfUnchanged &&
      sh`${filesLibrary.call('dc_is_unchanged', path, change.sha1Before ?? '')} || exit ${STATUS_STALE}`,
    change.backupFile !== undefined && filesLibrary.call('dc_back_up', path, change.backupFile),
    recordingStep(change, host, MADE),
    replacementStep(change),
    inheritanceStep(change),
    ...attributeSteps({ flags: attributes.flags }, path),
    change.validation ? sh`printf '%s\n%s' ${MADE} "$_said"` : sh`printf %s ${MADE}`,
  ];
}

function permissionSteps(change: WriteChange): Step[] {
  const { attributes = {}, origin, expects } = change;
  const path = expects.absolutePath;
  const { old, mode } = permissionsOf(change);
  const keepsOwners = attributes.owner === undefined || attributes.group === undefined;
  const keeping = old && !origin && filesLibrary.call('dc_inherit_owners', path, NEW, old.uid, old.gid);
  const owning = attributeSteps({ owner: attributes.owner, group: attributes.group }, NEW);
  const inheriting = filesLibrary.call(
    origin ? 'dc_copy_extended_attributes' : 'dc_inherit_extended_attributes',
    origin?.path ?? path,
    NEW,
  );
  const moding = attributeSteps({ mode }, NEW);
  const start = [
    keeping && (keepsOwners ? keeping : sh`{ [ -O / ] || ${keeping}; }`),
    filesLibrary.call('dc_inherit_context', path, NEW, old?.context ?? ''),
    ...attributeSteps({ ...attributes, mode: undefined, flags: undefined }, NEW),
  ];
  if (change.asCreated && attributes.mode === undefined) {
    return [...start, sh`chmod "$(${filesLibrary.call('dc_usual_mode', sh`"$_new.mode"`)})" ${NEW}`];
  }
  if (!origin && !old) return mode === 0o600 ? start : [...start, ...moding];
  if (!origin && old?.mode === mode && !change.isGivenAway) return [...start, inheriting, ...moding];
  // The old mode comes with the access control list, and must open the new content to nobody, even for a moment.
  return [
    ...start,
    filesLibrary.call('dc_hide_new_file'),
    inheriting,
    ...(change.isGivenAway || origin ? owning : []),
    origin && !expects.facts && filesLibrary.call('dc_drop_capabilities', NEW),
    ...moding,
    filesLibrary.call('dc_show_new_file'),
  ];
}

function validationSteps({ expects, validation }: WriteChange, host: Host): Step[] {
  if (!validation) return [];
  const words = validation.map((word) =>
    glued(
      word
        .split('%s')
        .flatMap((part) => [NEW, expanded(part)])
        .slice(1),
    ),
  );
  const validating = lines([sh`unset LC_ALL`, exporting(host.environment), sh`exec ${words} </dev/null`]);
  const suffix = posix.extname(expects.absolutePath);
  return [
    // Some validators go by the file's extension.
    suffix !== '' && sh`mv ${NEW} ${NEW}${suffix} && _new=$_new${suffix}`,
    filesLibrary.call('dc_remove_at_exit', NEW),
    // The dot keeps the line breaks that its output ends in.
    sh`_said=$( (${validating}) && echo .) || { printf '%s\n%s' "$_said" $?; exit ${STATUS_INVALID}; }`,
  ];
}

/** `made` is what `stat` said of the new file. */
export function recordingStep(change: WriteChange, { access: { undo } }: Host, made: Script): Step {
  if (change.undoRecord) return recording(undo, [change.undoRecord]);
  const { content, expects } = change;
  const { absolutePath: path, facts } = expects;
  const record = pathRecord(change.summary, {
    path,
    before: { ...snapshotOf(facts), sha1: change.sha1Before },
    unsafeWrites: change.unsafeWrites || undefined,
    source: 'hostPath' in content && content.isOriginal ? posix.normalize(content.hostPath) : undefined,
    after: { kind: 'file', sha1: change.sha1, flags: change.attributes?.flags },
  });
  return recording(undo, [record], { keep: facts && { path, facts, needsOwnCopy: change.unsafeWrites }, made });
}

function replacementStep({ expects: { absolutePath: path }, unsafeWrites, attributes = {} }: WriteChange): Script {
  const renaming = filesLibrary.call('dc_move_into_place', NEW, path);
  if (!unsafeWrites) return renaming;
  const overwriting = inOrder([
    sh`cat ${NEW} > ${path}`,
    ...attributeSteps({ owner: attributes.owner, group: attributes.group }, path),
    attributes.mode !== undefined && sh`chmod "$(stat -c %a ${NEW})" ${path}`,
  ]);
  return sh`${renaming} 2>/dev/null || { ${overwriting}; }`;
}
