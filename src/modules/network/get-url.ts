import { posix } from 'node:path';
import type { Observer, PathState } from '../../host/contract.ts';
import { expanded } from '../../host/shell.ts';
import { describeStatus, type Outcome } from '../../http/client.ts';
import { sh } from '../../transport/script.ts';
import type { PlainObject } from '../../values/plain.ts';
import {
  type Arguments,
  defineModule,
  type ModuleContext,
  ModuleFailure,
  type Parameters,
  type Plan,
} from '../contract.ts';
import { writeParameters } from '../files/file-parameters.ts';
import { type Checksum, digestOf, resolveChecksum } from './checksum.ts';
import {
  askForHeaders,
  type Downloaded,
  downloadChange,
  fetchSmallFile,
  fileNameOf,
  NOT_MODIFIED,
} from './http/download.ts';
import { httpOptionsOf, httpParameters } from './http/parameters.ts';
import { headersOf, parseUrl } from './http/request.ts';
import { describeDestination, planKeptFile, planSavedFile } from './http/saving.ts';

const parameters = {
  ...httpParameters,
  dest: { type: 'path', required: true, description: 'The file to make, or a folder to put it in.' },
  checksum: {
    type: 'str',
    default: '',
    description: '`ALGORITHM:DIGEST` or `ALGORITHM:URL`. A file that has it already is not fetched.',
  },
  force: { type: 'bool', default: false, description: 'Fetch even if the server has nothing newer.' },
  backup: writeParameters.backup,
  tmp_dest: { type: 'path', description: 'The folder to download into first. By default that of `dest`.' },
  timeout: { type: 'int', default: 10, description: 'Seconds of silence after which the download fails.' },
} as const satisfies Parameters;

interface Wanted {
  readonly args: Arguments<typeof parameters>;
  /** `dest` as the host has expanded it, and what that leads to. */
  readonly named: PathState;
  readonly dest: PathState;
  readonly checksum: Checksum | undefined;
}

function describeTask({ args, named }: Wanted): PlainObject {
  return { url: args.url, dest: named.path, elapsed: 0 };
}

/** `response` is the server's word that it has nothing newer, if it was asked. */
async function planKeeping(context: ModuleContext, wanted: Wanted, response?: Outcome): Promise<Plan> {
  const { args, named, dest } = wanted;
  const { changes, describe } = await planKeptFile(context, args, { named, target: dest });
  const changed = changes.length > 0;
  if (changed && response)
    context.warn(`The owners and mode of ${dest.path} are set, which Ansible leaves out after a 304.`);
  const msg = changed ? 'file already exists but file attributes changed' : 'file already exists';
  const reason = response
    ? { msg: describeStatus(response), status_code: response.status }
    : { msg, checksum_src: null, checksum_dest: null };
  return {
    changes,
    result: (outcomes) => ({ ...describeTask(wanted), ...reason, changed, ...describe(outcomes) }),
  };
}

/** As in Ansible, a file that this user may not both read and write is not replaced, though its folder would allow it. */
async function refuseProtected(host: Observer, { path, absolutePath: file, facts }: PathState): Promise<void> {
  if (!facts) return;
  const lack = await host.query(
    sh`if [ ! -w ${file} ]; then printf writable; elif [ ! -r ${file} ]; then printf readable; fi`,
  );
  if (lack.stdout.length > 0) throw new ModuleFailure(`Destination ${path} is not ${lack.stdout}`);
}

/** What check mode can tell from the server's headers. */
async function describeForecast(host: Observer, wanted: Wanted, headers: Outcome): Promise<PlainObject> {
  const inFolder = wanted.dest.facts?.kind === 'directory';
  const dest = inFolder ? posix.join(wanted.named.path, fileNameOf(headers)) : wanted.named.path;
  const [named, target] = await Promise.all([
    host.observe(dest, { literal: true }),
    host.observe(dest, { literal: true, follow: true, sha1: true }),
  ]);
  await refuseProtected(host, target);
  const sums = { checksum_src: null, checksum_dest: target.facts?.sha1 ?? null };
  return {
    ...describeTask(wanted),
    dest,
    msg: describeStatus(headers),
    ...sums,
    ...describeDestination({ named, target }),
  };
}

/** Checks a download, and puts it in place unless the same content is there. */
async function planPlacing(context: ModuleContext, wanted: Wanted, downloaded: Downloaded): Promise<Plan> {
  const { host } = context;
  const { args, dest, checksum } = wanted;
  const { file, status, seconds, url } = downloaded;
  if (status === NOT_MODIFIED) return planKeeping(context, wanted, downloaded);

  const inFolder = dest.facts?.kind === 'directory';
  const path = inFolder ? posix.join(dest.absolutePath, fileNameOf(downloaded)) : args.dest;
  const [{ facts }, digest, md5sum] = await Promise.all([
    host.observe(file, { literal: true, sha1: true }),
    checksum && digestOf(host, checksum.algorithm, file),
    digestOf(host, 'md5', file).catch(() => null),
  ]);
  if (!facts?.sha1) throw new ModuleFailure(`The download in ${file} has gone.`);
  if (digest !== checksum?.digest) {
    throw new ModuleFailure(`The checksum for ${args.url} did not match ${checksum?.digest}; it was ${digest}.`, {
      url: args.url,
      dest: inFolder ? path : dest.absolutePath,
    });
  }
  const isFile = url.protocol === 'file:';
  const msg = isFile ? `OK (${facts.size} bytes)` : describeStatus(downloaded);
  const response = { msg, status_code: isFile ? null : status, elapsed: seconds };
  const content = { hostPath: file, size: facts.size, sha1: facts.sha1 };
  const { named, target, changes, describe } = await planSavedFile(context, args, path, content, inFolder);
  const [change] = changes;
  await refuseProtected(host, target);
  return {
    changes,
    result: (outcomes) => ({
      ...describeTask(wanted),
      ...response,
      dest: inFolder ? posix.join(wanted.named.path, fileNameOf(downloaded)) : named.path,
      changed: change !== undefined,
      src: file,
      checksum_src: facts.sha1,
      checksum_dest: target.facts?.sha1 ?? null,
      md5sum,
      backup_file: change?.type === 'write' ? change.backupFile : undefined,
      ...describe(outcomes),
    }),
  };
}

export default defineModule({
  name: 'ansible.builtin.get_url',
  summary: 'Downloads a file to the host.',
  notes: [
    'The host’s curl fetches it if there is one, and FTP needs that. Otherwise it passes through the controller and the SSH connection.',
    'Credentials are not sent on to another server that a redirect leads to.',
  ],
  parameters,
  unsupported: ['use_gssapi'],
  returns: {
    dest: 'The file.',
    status_code: 'The HTTP status, if a request was made.',
    checksum_src: 'The SHA-1 of the download.',
    checksum_dest: 'The SHA-1 of the file that was there before.',
    backup_file: 'With `backup`, where the old file is.',
  },
  returnsNoDiff: true,
  async plan(args, context) {
    const { host, checkMode, progress } = context;
    if (context.givenArguments.has('user')) context.warn("Ansible's get_url refuses 'user'. Write 'url_username'.");
    const url = parseUrl(args.url);
    const options = httpOptionsOf({ ...args, follow_redirects: 'urllib2' });
    const given = headersOf(args.headers, args.http_agent);
    const checksum = args.checksum
      ? await resolveChecksum(args.checksum, url, (list) => fetchSmallFile(host, list, options, given))
      : undefined;
    const [named, dest, digest, temporary] = await Promise.all([
      host.observe(args.dest),
      host.observe(args.dest, { follow: true, flags: args.attributes !== undefined }),
      checksum && digestOf(host, checksum.algorithm, expanded(args.dest)),
      args.tmp_dest === undefined ? undefined : host.observe(args.tmp_dest, { follow: true }),
    ]);
    if (temporary && temporary.facts?.kind !== 'directory')
      throw new ModuleFailure(`${args.tmp_dest} directory does not exist.`);

    const refresh = args.force || digest !== checksum?.digest;
    const since = !refresh && dest.facts?.kind === 'file' && new Date(dest.facts.mtime * 1000).toUTCString();
    const headers = {
      ...(since && { 'if-modified-since': since }),
      ...((args.force || (refresh && dest.facts)) && { 'cache-control': 'no-cache' }),
      ...given,
    };
    const wanted = { args, named, dest, checksum };
    if (checksum && !refresh) return planKeeping(context, wanted);
    const folder =
      args.tmp_dest ?? (dest.facts?.kind === 'directory' ? dest.absolutePath : posix.dirname(dest.absolutePath));
    const download = { url: args.url, options, headers, folder };
    // As in Ansible, the server's headers stand in for the download that check mode leaves out.
    const forecast = checkMode ? await askForHeaders(host, download) : undefined;
    if (forecast?.status === NOT_MODIFIED) return planKeeping(context, wanted, forecast);
    progress(`downloading from ${url.host}`);
    const change = downloadChange(`download ${dest.path}`, download);
    return {
      changes: [change],
      async next(outcomes) {
        const downloaded = outcomes.of(change);
        if (downloaded) return planPlacing(context, wanted, downloaded);
        return { result: forecast && (await describeForecast(host, wanted, forecast)) };
      },
    };
  },
});
