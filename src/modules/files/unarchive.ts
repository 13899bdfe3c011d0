import { posix } from 'node:path';
import type { Observer, PathState } from '../../host/contract.ts';
import { accountId } from '../../host/files/attributes.ts';
import { inputOf } from '../../host/files/content.ts';
import { SETGID } from '../../host/mode.ts';
import { HostError } from '../../host/shell.ts';
import { PLAIN_FETCH } from '../../http/contract.ts';
import { sh } from '../../transport/script.ts';
import { type Arguments, defineModule, type ModuleContext, ModuleFailure, type Parameters } from '../contract.ts';
import { type Archive, refuseEscapingOptions } from './archive.ts';
import { readContents, type Unpacking } from './archive-contents.ts';
import { contentsIfInPlace } from './archive-in-place.ts';
import { attributesOf, describePath, fileParameters, pathReturns } from './file-parameters.ts';
import { openSource } from './local-source.ts';
import { listingOf } from './unpack.ts';
import { planUnpacking } from './unpack-plan.ts';

const parameters = {
  src: {
    type: 'path',
    required: true,
    description: 'The archive, looked for in `files`; with `remote_src`, a path or a URL.',
  },
  dest: { type: 'path', required: true, description: 'The directory to unpack in. It must exist.' },
  remote_src: { type: 'bool', description: '`src` is on the host.' },
  copy: { type: 'bool', description: 'The opposite of `remote_src`.' },
  creates: { type: 'path', description: 'If this exists, nothing is done.' },
  include: { type: 'list', elements: 'str', description: 'The only members to take.' },
  exclude: { type: 'list', elements: 'str', description: 'Members to leave.' },
  extra_opts: { type: 'list', elements: 'str', default: [], description: 'More options for tar or unzip.' },
  keep_newer: { type: 'bool', default: false, description: "Keep files that are newer than the archive's." },
  list_files: { type: 'bool', default: false, description: 'Return `files`.' },
  decrypt: { type: 'bool', default: true, description: 'Decrypt an archive that is a vault file.' },
  validate_certs: { type: 'bool', default: true, description: "Check a URL's certificate." },
  io_buffer_size: { type: 'int', description: 'Has no effect: it tunes how Ansible reads zip files.' },
  ...fileParameters,
} as const satisfies Parameters;

type UnarchiveArguments = Arguments<typeof parameters>;

async function fromUrl(host: Observer, url: string, validateCerts: boolean): Promise<Archive> {
  const { fetchIntoScratch } = await import('../network/http/download.ts');
  const options = { ...PLAIN_FETCH, decompress: false, validate_certs: validateCerts };
  return (await fetchIntoScratch(host, { url, options })).file;
}

function fromHost({ path, absolutePath, facts }: PathState): string {
  if (!facts) throw new ModuleFailure(`Source '${path}' does not exist`);
  if (facts.size === 0) throw new ModuleFailure(`Invalid archive '${path}', the file is 0 bytes`);
  return absolutePath;
}

/** A large archive is sent once, however often it has to be read. */
async function fromController(args: UnarchiveArguments, context: ModuleContext): Promise<Archive> {
  const content = await openSource(await context.templar.requireFile('files', args.src), args.decrypt, context);
  if (Buffer.isBuffer(content)) return content;
  const file = `${await context.host.scratchFolder()}/archive`;
  const output = await context.host.probe(sh`cat > ${file}`, { stdin: inputOf(content) });
  if (output.status !== 0) throw new HostError(`send ${args.src}`, output);
  return file;
}

function keptFiles({ extra_opts: options, keep_newer }: UnarchiveArguments): Unpacking['keep'] {
  if (options.some((option) => /^(-[kn]|--(keep|skip)-old-files)$/.test(option))) return 'all';
  return keep_newer || options.some((option) => /^(-u|--keep-newer-files)$/.test(option)) ? 'newer' : 'none';
}

/** Asked only in check mode, where no `chown` shows that an ordinary user cannot give files away. */
async function refuseOthersOwners(
  host: Observer,
  { attributes: { owner, group }, dest }: Unpacking,
  uid: number,
): Promise<void> {
  const [ownerId, groupId, groups] = await Promise.all([
    owner === undefined ? undefined : accountId(host, 'user', owner),
    group === undefined ? undefined : accountId(host, 'group', group),
    host.query(sh`id -G`),
  ]);
  const inherited = dest.facts && dest.facts.mode & SETGID ? [dest.facts.gid] : [];
  const possible = [...groups.stdout.toString().split(' ').map(Number), ...inherited];
  if (ownerId !== undefined && ownerId !== uid)
    throw new ModuleFailure(`Only root can give files to the user ${owner}.`);
  if (groupId !== undefined && !possible.includes(groupId))
    throw new ModuleFailure(`Only root and its members can give files to the group ${group}.`);
}

export default defineModule({
  name: 'ansible.builtin.unarchive',
  refusesAsync: true,
  summary: 'Unpacks a tar or zip archive on the host.',
  notes: [
    'Files are compared by content, time, mode and owner, and each that differs is replaced in one step.',
    'To compare them, the whole archive is read on every run. `creates` saves that.',
  ],
  parameters,
  mutuallyExclusive: [
    ['include', 'exclude'],
    ['copy', 'remote_src'],
  ],
  returns: {
    dest: 'The directory.',
    files: "The archive's members, with `list_files`.",
    handler: 'Its format.',
    ...pathReturns,
  },
  async plan(args, context) {
    const { host } = context;
    refuseEscapingOptions(args.extra_opts);
    const isRemote = args.remote_src ?? args.copy === false;
    const [source, created, createdName, dest, named, sourceName] = await Promise.all([
      isRemote && !args.src.includes('://') ? host.observe(args.src, { follow: true }) : undefined,
      args.creates ? host.observe(args.creates, { follow: true }) : undefined,
      args.creates ? host.observe(args.creates) : undefined,
      host.observe(args.dest, { follow: true, flags: args.attributes !== undefined }),
      host.observe(args.dest),
      isRemote && !args.src.includes('://') ? host.observe(args.src) : undefined,
    ]);
    if (created?.facts) {
      const hasVariables = args.creates?.includes('$') && !createdName?.path.includes('$');
      if (hasVariables)
        context.warn(
          `'creates' stands for ${createdName?.path}. Ansible expands no variables in it, and would unpack.`,
        );
      return { result: { skipped: true, msg: `skipped, since ${createdName?.path} exists` } };
    }
    if (dest.facts?.kind !== 'directory') throw new ModuleFailure(`dest '${dest.path}' must be an existing dir`);
    if (!named.path.startsWith('/'))
      context.warn(`Relative destination path '${named.path}' was resolved to absolute path '${named.absolutePath}'.`);

    const archive = source
      ? fromHost(source)
      : await (isRemote ? fromUrl(host, args.src, args.validate_certs) : fromController(args, context));
    const unpacking: Unpacking = {
      name: posix.basename(args.src.replace(/\?.*/, '')),
      dest,
      selection: { include: args.include ?? [], exclude: args.exclude ?? [], options: args.extra_opts },
      attributes: attributesOf(args),
      keep: keptFiles(args),
      listsFiles: args.list_files,
      archive,
    };
    const contents = (await contentsIfInPlace(host, unpacking)) ?? (await readContents(host, unpacking));
    const { changes, files } = await planUnpacking(context, unpacking, contents);
    if (context.checkMode && changes.length > 0 && contents.uid !== 0)
      await refuseOthersOwners(host, unpacking, contents.uid);
    const [unpacked, adjusted] = [
      changes.find(({ type }) => type === 'unpack'),
      changes.find((change) => change.type === 'attributes' && change.expects === dest),
    ];
    // Ansible runs tar even if that keeps every file.
    const runsTar = args.keep_newer && contents.handler !== 'ZipArchive' && changes.length > 0;
    return {
      changes,
      registeredDiff: () =>
        unpacked?.type === 'unpack' && contents.handler === 'ZipArchive'
          ? { prepared: listingOf(unpacked) }
          : undefined,
      result: (outcomes) => ({
        src: sourceName?.absolutePath ?? args.src,
        dest: named.path,
        handler: contents.handler,
        files: args.list_files ? files : undefined,
        extract_results: outcomes.applied && (unpacked || runsTar) ? { rc: 0, out: '', err: '' } : undefined,
        ...describePath(
          named.facts?.kind === 'link'
            ? named.facts
            : (adjusted?.type === 'attributes' && outcomes.of(adjusted)) || dest.facts,
        ),
      }),
    };
  },
});
