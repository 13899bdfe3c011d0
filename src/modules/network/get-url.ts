import { posix } from 'node:path';
import { planAttributes } from '../../host/changes/attributes.ts';
import { planWrite } from '../../host/changes/write.ts';
import type { Host, PathState } from '../../host/contract.ts';
import { expandingWord } from '../../host/shell.ts';
import { describeStatus } from '../../http/client.ts';
import type { HttpRequest } from '../../http/contract.ts';
import { quote } from '../../transport/quote.ts';
import type { PlainObject } from '../../values/plain.ts';
import { type Arguments, defineModule, ModuleFailure, type Parameters, type Plan } from '../contract.ts';
import { attributesOf, describePath, writeOptionsOf, writeParameters } from '../files/file-parameters.ts';
import { type Checksum, digestOf, resolveChecksum } from './checksum.ts';
import {
  contentAt,
  fetchSmallFile,
  fileNameOf,
  requestIntoFile,
  required,
  withTemporaryFile,
} from './http/download.ts';
import { httpParameters } from './http/parameters.ts';
import { headersOf, parseUrl } from './http/request.ts';
import { type HostSession, openSession } from './http/session.ts';
import { secondsSince } from './polling.ts';

const NOT_MODIFIED = 304;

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

interface Download {
  readonly args: Arguments<typeof parameters>;
  readonly session: HostSession;
  readonly request: HttpRequest;
  readonly dest: PathState;
  readonly checksum: Checksum | undefined;
}

async function keep(host: Host, { args, dest }: Download, result: PlainObject): Promise<PlainObject> {
  const change = await planAttributes(host, dest, attributesOf(args));
  await change?.apply(host);
  return { ...result, changed: change !== undefined, ...describePath(change?.outcome ?? dest.facts) };
}

async function fetchInto(host: Host, download: Download, file: string): Promise<PlainObject> {
  const { args, session, request, dest, checksum } = download;
  const start = Date.now();
  const outcome = await required(args.url, requestIntoFile(session, request, file), [NOT_MODIFIED]);
  const result = { msg: describeStatus(outcome), status_code: outcome.status, elapsed: secondsSince(start) };
  if (outcome.status === NOT_MODIFIED) return keep(host, download, result);

  const inFolder = dest.facts?.kind === 'directory';
  const path = inFolder ? posix.join(dest.absolutePath, fileNameOf(outcome)) : dest.absolutePath;
  const [content, state, digest, md5sum] = await Promise.all([
    contentAt(host, file),
    host.observe(path, { literal: true, follow: true, sha1: true, flags: args.attributes !== undefined }),
    checksum && digestOf(host, checksum.algorithm, quote(file)),
    digestOf(host, 'md5', quote(file)).catch(() => null),
  ]);
  if (digest !== checksum?.digest) {
    throw new ModuleFailure(`The checksum for ${args.url} did not match ${checksum?.digest}; it was ${digest}.`, {
      url: args.url,
      dest: path,
    });
  }
  const change = await planWrite(host, state, content, writeOptionsOf(args));
  await change?.apply(host);
  return {
    ...result,
    ...(inFolder && { dest: path }),
    changed: change !== undefined,
    src: file,
    checksum_src: content.sha1,
    checksum_dest: state.facts?.sha1 ?? null,
    md5sum,
    backup_file: change?.backupFile,
    ...describePath(change?.outcome ?? state.facts),
  };
}

async function planKeeping(host: Host, { args, dest }: Download, result: PlainObject): Promise<Plan> {
  const change = await planAttributes(host, dest, attributesOf(args));
  const msg = change ? 'file already exists but file attributes changed' : 'file already exists';
  return {
    changes: change ? [change] : [],
    result: () => ({ ...result, msg, ...describePath(change?.outcome ?? dest.facts) }),
  };
}

async function planDownload(host: Host, download: Download, checkMode: boolean, known: PlainObject): Promise<Plan> {
  const { args, session, request, dest } = download;
  if (checkMode) {
    const { status } = await required(args.url, requestIntoFile(session, { ...request, method: 'HEAD' }, '/dev/null'), [
      NOT_MODIFIED,
    ]);
    if (status === NOT_MODIFIED) return planKeeping(host, download, known);
  }
  const folder =
    args.tmp_dest ?? (dest.facts?.kind === 'directory' ? dest.absolutePath : posix.dirname(dest.absolutePath));
  let result: PlainObject = {};
  const apply = async (): Promise<void> => {
    result = await withTemporaryFile(host, folder, (file) => fetchInto(host, download, file));
  };
  return {
    changes: [{ kind: 'file', summary: `download ${dest.path}`, apply }],
    result: () => ({ ...known, ...result }),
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
  async plan(args, { host, checkMode, progress }) {
    const { url, path } = parseUrl(args.url);
    const options = { ...args, follow_redirects: 'urllib2' } as const;
    const given = headersOf(args.headers, args.http_agent);
    const checksum = args.checksum
      ? await resolveChecksum(args.checksum, url, (list) => fetchSmallFile(host, list, options, given))
      : undefined;
    const [session, dest, digest, temporary] = await Promise.all([
      openSession(host, options),
      host.observe(args.dest, { follow: true, flags: args.attributes !== undefined }),
      checksum && digestOf(host, checksum.algorithm, expandingWord(args.dest)),
      args.tmp_dest === undefined ? undefined : host.observe(args.tmp_dest, { follow: true }),
    ]);
    if (temporary && temporary.facts?.kind !== 'directory')
      throw new ModuleFailure(`${args.tmp_dest} directory does not exist.`);

    const refresh = args.force || digest !== checksum?.digest;
    const since = !refresh && dest.facts?.kind === 'file' && new Date(dest.facts.mtime * 1000).toUTCString();
    const headers = {
      ...(since && { 'if-modified-since': since }),
      ...(refresh && dest.facts && { 'cache-control': 'no-cache' }),
      ...given,
    };
    const download = { args, session, dest, checksum, request: { url, path, method: 'GET', headers } };
    const known = { url: args.url, dest: dest.path, elapsed: 0, checksum_src: null, checksum_dest: null };
    if (checksum && !refresh) return planKeeping(host, download, known);
    progress(`downloading from ${url.host}`);
    return planDownload(host, download, checkMode, known);
  },
});
