// Many files are written with few processes: under their final names, in a private folder inside each directory.
import { posix } from 'node:path';
import { printfFormat } from '../../transport/quote.ts';
import { type Script, type Step, sh } from '../../transport/script.ts';
import type { Host } from '../contract.ts';
import { recordingStep, textOf } from './apply-write.ts';
import { groupedSteps } from './attributes.ts';
import { sizeOf } from './content.ts';
import { filesLibrary } from './perform.ts';
import { permissionsOf, type WriteChange } from './write.ts';
import { inheritanceStep } from './write-notices.ts';

/** Larger content is streamed, in a request of its own. */
const MAX_INLINE_BYTES = 128 * 1024;
const NOTICES_OF = 'deployctl: write ';

/** Whether the write takes no more than a new file with its permissions, and a rename. */
export function canBeStaged(change: WriteChange): boolean {
  const { content, expects, validation, unsafeWrites, onlyIfUnchanged, asCreated, newFolder, backupFile } = change;
  return (
    ('hostPath' in content || (Buffer.isBuffer(content) && content.length <= MAX_INLINE_BYTES)) &&
    (expects.facts?.kind ?? 'file') === 'file' &&
    !expects.absolutePath.endsWith('/') &&
    !(validation || unsafeWrites || onlyIfUnchanged || asCreated || newFolder || backupFile || change.model) &&
    change.attributes?.flags === undefined
  );
}

interface Staged {
  readonly change: WriteChange;
  readonly file: Script;
  /** Its place among the writes. */
  readonly index: number;
}

interface Stage {
  readonly directory: string;
  readonly folder: Script;
  readonly writes: Staged[];
}

function stagesOf(changes: readonly WriteChange[]): Stage[] {
  const stages = new Map<string, Stage>();
  for (const [index, change] of changes.entries()) {
    const { dir: directory, base } = posix.parse(change.expects.absolutePath);
    const stage = stages.get(directory) ?? { directory, folder: sh`"$_stage${stages.size}"`, writes: [] };
    stage.writes.push({ change, index, file: sh`${stage.folder}/${base}` });
    stages.set(directory, stage);
  }
  return [...stages.values()];
}

/** Has what the step prints stand as the notices of one write. */
function noticing(index: number, step: Script): Script {
  return sh`printf %s ${`${NOTICES_OF}${index}\n`}; ${step}`;
}

/** What the steps said of each write, by its index, for `warningsIn`. */
export function noticesIn(stdout: string): [index: number, notices: string][] {
  return stdout
    .split(NOTICES_OF)
    .slice(1)
    .map((part) => [Number.parseInt(part, 10), part]);
}

function fillingStep({ change: { content }, file }: Staged): Script {
  if ('hostPath' in content) return sh`cat ${content.hostPath} > ${file}`;
  const text = textOf(content);
  return sh`printf ${text === undefined ? printfFormat(content as Buffer) : ['%s', text]} > ${file}`;
}

/** In the order of a single write's. Nobody else can enter a stage, so a mode may be too open for a moment. */
function permissionSteps(stages: readonly Stage[], all: readonly Staged[]): Step[] {
  const owning = (writes: readonly Staged[]): Script[] =>
    groupedSteps(writes.map(({ file, change: { attributes } }) => [file, { ...attributes, mode: undefined }]));
  const inheriting = ({ folder, writes }: Stage): Step => {
    const replaced = writes.flatMap(({ change: { origin, expects } }) =>
      expects.facts && !origin ? expects.absolutePath : [],
    );
    return replaced.length > 0 && filesLibrary.call('dc_inherit_extended_attributes', replaced, sh`${folder}/`);
  };
  return [
    ...all.flatMap(({ change: { expects, origin, attributes }, file, index }) => {
      const { absolutePath: path, facts: old } = expects;
      const keepsOwners = attributes?.owner === undefined || attributes.group === undefined;
      const keeping = old && !origin && filesLibrary.call('dc_inherit_owners', path, file, old.uid, old.gid);
      return [
        keeping && noticing(index, keepsOwners ? keeping : sh`[ -O / ] || ${keeping}`),
        filesLibrary.call('dc_inherit_context', path, file, old?.context ?? ''),
      ];
    }),
    ...owning(all),
    ...stages.map(inheriting),
    ...all.flatMap(({ change: { origin, expects }, file }) => [
      origin && filesLibrary.call('dc_copy_extended_attributes', origin.path, file),
      origin && !expects.facts && filesLibrary.call('dc_drop_capabilities', file),
    ]),
    ...owning(all.filter(({ change }) => change.isGivenAway || change.origin)),
    ...groupedSteps(all.map(({ change, file }) => [file, { mode: permissionsOf(change).mode }])),
  ];
}

/**
 * For each write in turn they print what became of its undo record, what `stat` says of the new file, and `end`.
 * No file is renamed into place before all are whole, synced and recorded.
 */
export function stagedWriteSteps(changes: readonly WriteChange[], host: Host, end: string): Step[] {
  if (changes.length === 0) return [];
  const stages = stagesOf(changes);
  const all = stages.flatMap(({ writes }) => writes).sort((a, b) => a.index - b.index);
  const filesOf = (writes: readonly Staged[]): Script[] => writes.map(({ file }) => file);
  const made = (index: number): Script => sh`"$_made${index}"`;
  return [
    filesLibrary.call(
      'dc_open_stages',
      stages.map(({ directory }) => directory),
    ),
    ...all.flatMap((write) => [
      fillingStep(write),
      write.change.origin && sh`touch -r ${write.change.origin.path} ${write.file}`,
    ]),
    sh`sync ${filesOf(all)}`,
    ...permissionSteps(stages, all),
    // The new files of one directory all inherit the same.
    ...stages.map(({ writes }) => {
      const fresh = writes.find(({ change }) => inheritanceStep(change));
      return fresh && noticing(fresh.index, filesLibrary.call('dc_tell_inheritance', fresh.file));
    }),
    filesLibrary.call('dc_describe_staged', filesOf(all)),
    ...changes.map(({ content }, index) => filesLibrary.call('dc_require_size', made(index), sizeOf(content))),
    ...changes.flatMap((change, index) => [
      recordingStep(change, host, made(index)),
      sh`printf %s ${made(index)} ${end}`,
    ]),
    ...stages.map(({ directory, writes }) => sh`mv -f ${filesOf(writes)} ${directory}/`),
  ];
}
