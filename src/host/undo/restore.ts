import { posix } from 'node:path';
import { ShellLibrary, type Step, sh } from '../../transport/script.ts';
import { attributeSteps, contextParts } from '../files/attributes.ts';
import { applyFileChange } from '../files/changes.ts';
import { makeLink } from '../files/link.ts';
import { filesLibrary, perform } from '../files/perform.ts';
import type { Displaced, Verdict } from './contract.ts';
import { nextSequence, type PathRecord, undoLibrary } from './record.ts';
import { copyOf, type StoredRecord } from './store.ts';

type Undoing = Extract<Verdict, { outcome: 'undo' }>;

const library = new ShellLibrary('host/undo/restore.sh', [undoLibrary, filesLibrary]);
/** So many characters of any script, and a number, fit in a file's name. */
const MAX_NAME_LENGTH = 56;

/** Keeps what a step is about to remove or overwrite, for good. Gives the folder, unless there was nothing to keep. */
export async function keep({ host, run }: StoredRecord, displaced: Displaced): Promise<string | undefined> {
  const subject = 'path' in displaced ? displaced.path : displaced.name;
  const { dir, base } = posix.parse(posix.join('/', subject));
  const name = posix.join('.', dir, `${[...base].slice(0, MAX_NAME_LENGTH).join('')}.${nextSequence()}`);
  const [step, stdin] =
    'path' in displaced
      ? [library.call('dc_keep_path', run, name, displaced.path, displaced.needsOwnCopy ? 'copy' : 'link')]
      : [library.call('dc_keep_text', run, name), Buffer.from(displaced.text)];
  return (await perform(host, `keep a copy of ${subject}`, [step], { stdin })) || undefined;
}

/** Takes off the flags that the run set, such as `i`, under which nothing else can be done. */
function unflagging({ path, before, after }: PathRecord, inPlace = false): Step {
  if (!after.flags || after.flags.startsWith('-')) return undefined;
  const added = [...after.flags.slice(1)].filter((letter) => !(inPlace && before.flags?.includes(letter)));
  const letters = added.join('').replace('e', '');
  return letters !== '' && sh`chattr ${`-${letters}`} ${path}`;
}

function attributeRestoring({ folder }: StoredRecord, data: PathRecord): Step[] {
  const { path, before, after, savedAttributes } = data;
  const settings = {
    owner: before.owner === after.owner ? undefined : before.owner,
    group: before.group === after.group ? undefined : before.group,
    mode:
      before.kind === 'link' || (before.flags?.includes('i') && before.mode === after.mode) ? undefined : before.mode,
  };
  const flags = before.flags?.replace('e', '');
  return [
    unflagging(data, true),
    ...attributeSteps(settings, path),
    savedAttributes !== undefined &&
      library.call('dc_restore_capabilities', `${folder}/${savedAttributes}.attributes${path}`, path),
    before.context !== undefined && filesLibrary.call('dc_with_selinux', 'chcon', '-h', before.context, path),
    ...attributeSteps({ flags: flags ? `+${flags}` : undefined }, path),
  ];
}

/** Its name is the same each time, so what a killed rollback left there goes with the next. */
function temporaryOf({ sequence }: StoredRecord, path: string): string {
  return posix.join(posix.dirname(path), `.deployctl.${sequence}`);
}

function fileRestoring(record: StoredRecord, { path, before, unsafeWrites }: PathRecord, twin = ''): Step {
  const copy = copyOf(record);
  const permissions = [`${before.owner}:${before.group}`, (before.mode ?? 0).toString(8)];
  const renaming = library.call(
    'dc_restore_file',
    copy,
    temporaryOf(record, path),
    path,
    permissions,
    before.isShared ? [before.inode ?? '', twin] : [],
  );
  if (!unsafeWrites) return renaming;
  const permitting = library.call('dc_restore_permissions', path, permissions);
  return sh`${renaming} 2>/dev/null || { cat ${copy} > ${path} && ${permitting}; }`;
}

/** The step that puts a path back as it was. `twin` is another name of the same file, which has been put back. */
export function restore(record: StoredRecord, data: PathRecord, twin?: string): Undoing {
  const { host } = record;
  const { path, before, after } = data;
  const holdsContent = !data.inPlace && after.kind !== 'absent' && after.kind !== 'directory';
  const displaces = holdsContent ? { path, needsOwnCopy: data.unsafeWrites } : undefined;
  const step = (action: string, steps: Step[]): Undoing => ({
    outcome: 'undo',
    action,
    displaces,
    apply: async () => void (await perform(host, action, steps)),
  });

  if (data.inPlace) return step(`restore the mode and owners of ${path}`, attributeRestoring(record, data));
  if (before.kind === 'absent') {
    return step(`remove ${path}`, [
      unflagging(data),
      after.kind === 'directory' ? sh`rmdir ${path}` : sh`rm -f ${path}`,
    ]);
  }
  if (before.kind === 'file') return step(`restore ${path}`, [unflagging(data), fileRestoring(record, data, twin)]);
  const { owner, group, target } = before;
  if (target === undefined) {
    const restoring = library.call('dc_restore_directory', copyOf(record), temporaryOf(record, path), path);
    return step(`restore the directory ${path}`, [restoring]);
  }
  const apply = async (): Promise<void> => {
    const freeing = unflagging(data);
    if (freeing) await perform(host, `restore the link ${path}`, [freeing]);
    const attributes = { owner, group, context: before.context ? contextParts(before.context) : undefined };
    const link = makeLink(await host.observe(path, { literal: true }), { target, attributes });
    await applyFileChange(link, host);
  };
  return { outcome: 'undo', action: `restore the link ${path}`, displaces, apply };
}
