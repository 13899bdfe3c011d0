import { UserError } from '../../errors.ts';
import { filesLibrary } from '../../host/files/perform.ts';
import { hostLibrary } from '../../host/shell.ts';
import type { Request } from '../../transport/contract.ts';
import { type Script, ShellLibrary, sh } from '../../transport/script.ts';

export const archiveLibrary = new ShellLibrary('modules/files/archive.sh', [hostLibrary, filesLibrary]);

/** An archive on the host, by its absolute path, or one that is sent there. */
export type Archive = string | Buffer;

export interface Selection {
  readonly include: readonly string[];
  readonly exclude: readonly string[];
  readonly options: readonly string[];
}

const ZIP_MAGIC = '50 4b';

/** Ansible's names for its readers, by a file's first bytes. Its plain one takes all that tar recognises itself. */
const HANDLERS: Readonly<Record<string, string>> = {
  [ZIP_MAGIC]: 'ZipArchive',
  '1f 8b': 'TgzArchive',
};

export function handlerOf(bytes: string): string {
  return HANDLERS[bytes.trim()] ?? 'TarArchive';
}

const ESCAPING_OPTION =
  /^(-[PCOdf].*|--(absolute-names|directory|to-command|to-stdout|recursive-unlink|backup|remove-files|index-file)(=.*)?)$/;

/** An archive is unpacked in a directory of its own first, where these options would not do what they say. */
export function refuseEscapingOptions(options: readonly string[]): void {
  const option = options.find((each) => ESCAPING_OPTION.test(each));
  if (option)
    throw new UserError(`unarchive does not support '${option}' in extra_opts.`, { hint: 'Run tar with `command`.' });
}

export function tarWords(archive: Archive, { include, exclude, options }: Selection): string[] {
  const file = typeof archive === 'string' ? archive : '../archive';
  return [...options, '-f', file, ...exclude.map((name) => `--exclude=${name}`), '--', ...include];
}

/** Steps that enter a new private directory, in `parent` if that can be done, which has the archive at `../archive`. */
export function enteringSteps(archive: Archive, parent?: string): Script[] {
  return [
    sh`_stage=$(${hostLibrary.call('dc_scratch_folder', parent ?? [])})`,
    archiveLibrary.call('dc_enter_stage', sh`"$_stage"`, typeof archive === 'string' ? archive : []),
  ];
}

/** Unpacks the archive there. */
export function unpackingStep(archive: Archive, selection: Selection): Script {
  const { include, exclude, options } = selection;
  const isZip = archiveLibrary.call('dc_archive_starts_with', ZIP_MAGIC);
  const members = ['../archive', ...include, ...(exclude.length > 0 ? ['-x', ...exclude] : [])];
  const unzip = sh`${archiveLibrary.call('dc_unzip', options, members)} && ${archiveLibrary.call('dc_name_members', members)}`;
  const untar = archiveLibrary.call('dc_untar', tarWords(archive, selection));
  return sh`if ${isZip}; then ${unzip}; else ${untar}; fi`;
}

/** What the request that has those steps must be sent. */
export function archiveInput(archive: Archive): Request['stdin'] {
  return typeof archive === 'string' ? undefined : archive;
}
