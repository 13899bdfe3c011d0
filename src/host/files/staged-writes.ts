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

/** Larger content is streamed, in a request of its own. */
const MAX_INLINE_BYTES = 128 * 1024;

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
}

interface Stage {
  readonly directory: string;
  readonly folder: Script;
  readonly writes: Staged[];
}

function stagesOf(changes: readonly WriteChange[]): Stage[] {
  const stages = new Map<string, Stage>();
  for (const change of changes) {
    const { dir: directory, base } = posix.parse(change.expects.absolutePath);
    const stage = stages.get(directory) ?? { directory, folder: sh`"$_stage${stages.size}"`, writes: [] };
    stage.writes.push({ change, file: sh`${stage.folder}/${base}` });
    stages.set(directory, stage);
  }
  return [...stages.values()];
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
    ...all.flatMap(({ change: { expects, origin, attributes }, file }) => {
      const { absolutePath: path, facts: old } = expects;
      const keepsOwners = !origin && (attributes?.owner === undefined || attributes.group === undefined);
      return [
        old && keepsOwners && sh`${filesLibrary.call('dc_inherit_owners', path, file, old.uid, old.gid)} >/dev/null`,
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
  const byChange = new Map(stages.flatMap(({ writes }) => writes.map((write) => [write.change, write])));
  const all = changes.map((change) => byChange.get(change) as Staged);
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
    filesLibrary.call('dc_describe_staged', filesOf(all)),
    ...changes.map(({ content }, index) => filesLibrary.call('dc_require_size', made(index), sizeOf(content))),
    ...changes.flatMap((change, index) => [
      recordingStep(change, host, made(index)),
      sh`printf %s ${made(index)} ${end}`,
    ]),
    ...stages.map(({ directory, writes }) => sh`mv -f ${filesOf(writes)} ${directory}/`),
  ];
}
