import { UserError } from '../../errors.ts';
import type { StreamedContent } from '../../host/changes/content.ts';
import { commandLine, quote } from '../../transport/quote.ts';

/** An archive on the host, by its absolute path, or one that is sent there. */
export type Archive = string | Buffer | StreamedContent;

/** Lends the archive to one step. One that is at a URL is downloaded for that step, and is gone after it. */
export type Lender = <T>(use: (archive: Archive) => Promise<T>) => Promise<T>;

export interface Selection {
  readonly include: readonly string[];
  readonly exclude: readonly string[];
  readonly options: readonly string[];
}

/** Ansible's name for the reader of each format, by the first bytes of a file. */
const HANDLERS: readonly (readonly [magic: string, name: string])[] = [
  ['50 4b', 'ZipArchive'],
  ['1f 8b', 'TgzArchive'],
  ['42 5a', 'TarBzipArchive'],
  ['fd 37', 'TarXzArchive'],
  ['28 b5', 'TarZstdArchive'],
];

export function handlerOf(magic: string): string {
  return HANDLERS.find(([start]) => magic.includes(start))?.[1] ?? 'TarArchive';
}

const ESCAPING_OPTION =
  /^(-[PCOdf].*|--(absolute-names|directory|to-command|to-stdout|recursive-unlink|backup|remove-files|index-file)(=.*)?)$/;

/** An archive is unpacked in a directory of its own first, where these options would not do what they say. */
export function refuseEscapingOptions(options: readonly string[]): void {
  const option = options.find((each) => ESCAPING_OPTION.test(each));
  if (option)
    throw new UserError(`unarchive does not support '${option}' in extra_opts.`, { hint: 'Run tar with `command`.' });
}

/**
 * Shell code that unpacks into `$_stage/tree`, where `$_stage` is a new private directory that goes when the script
 * ends. It leaves the archive's first bytes in `$_magic`, and the names of what it took in `$_stage/names`.
 */
export function stagingScript(archive: Archive, { include, exclude, options }: Selection, makeStage: string): string {
  const extra = commandLine(options);
  const tarFilters = commandLine([...exclude.map((name) => `--exclude=${name}`), '--', ...include]);
  const zipFilters = commandLine([...include, ...(exclude.length > 0 ? ['-x', ...exclude] : [])]);
  return `_stage=$(${makeStage}) || exit
trap 'chmod -R u+rwX "$_stage"; rm -rf "$_stage"' EXIT; trap 'exit 1' HUP INT TERM PIPE
${typeof archive === 'string' ? `_archive=${quote(archive)}` : '_archive=$_stage/archive; cat > "$_archive" || exit'}
mkdir "$_stage/tree" && cd "$_stage/tree" && _magic=$(od -An -tx1 -N2 "$_archive") || exit
case $_magic in
  *'50 4b'*) unzip -q -o ${extra} "$_archive" ${zipFilters} </dev/null >&2 && : > ../names;;
  *) case $(tar --version 2>&1) in *GNU*) set -- --show-transformed-names --quoting-style=literal;; *) set --;; esac
    tar -xv "$@" ${extra} -f "$_archive" ${tarFilters} </dev/null > ../names;;
esac || exit
`;
}
