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

const ZIP_MAGIC = '50 4b';

/** By a file's first bytes: Ansible's name for its reader, and the option for a tar that does not look at them. */
const COMPRESSIONS = [
  { magic: '1f 8b', handler: 'TgzArchive', option: '-z' },
  { magic: '42 5a', handler: 'TarBzipArchive', option: '-j' },
  { magic: 'fd 37', handler: 'TarXzArchive', option: '-J' },
  { magic: '28 b5', handler: 'TarZstdArchive', option: '--zstd' },
];

export function handlerOf(bytes: string): string {
  if (bytes.includes(ZIP_MAGIC)) return 'ZipArchive';
  return COMPRESSIONS.find(({ magic }) => bytes.includes(magic))?.handler ?? 'TarArchive';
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
  *'${ZIP_MAGIC}'*) unzip -q -o ${extra} "$_archive" ${zipFilters} </dev/null >&2 && : > ../names;;
  *) case $(tar --version 2>&1):$_magic in
      *GNU*) set -- --show-transformed-names --quoting-style=literal;;
      ${COMPRESSIONS.map(({ magic, option }) => `*'${magic}'*) set -- ${option};;`).join(' ')} *) set --;;
    esac
    tar -xv "$@" ${extra} -f "$_archive" ${tarFilters} </dev/null > ../names;;
esac || exit
`;
}
