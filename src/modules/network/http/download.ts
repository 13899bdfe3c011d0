import { createReadStream, createWriteStream } from 'node:fs';
import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { HostContent } from '../../../host/changes/content.ts';
import type { Host } from '../../../host/contract.ts';
import { expandingWord } from '../../../host/shell.ts';
import { describeStatus, type Outcome, perform } from '../../../http/client.ts';
import { DEFAULT_AGENT, type HttpOptions, type HttpRequest, RequestFailure } from '../../../http/contract.ts';
import type { BodyReader } from '../../../http/exchange.ts';
import { sh } from '../../../transport/quote.ts';
import { ModuleFailure } from '../../contract.ts';
import { succeeded } from '../../system/programs.ts';
import { curlExchange } from './curl-exchange.ts';
import { headersOf, parseUrl } from './request.ts';
import { type HostSession, openSession, tunnelExchange } from './session.ts';

/** Lends `use` a private, empty file on the host, in `folder` if that can be written to. */
export async function withTemporaryFile<T>(host: Host, folder: string, use: (file: string) => Promise<T>): Promise<T> {
  const made = await host.runScript(`mktemp ${expandingWord(folder)}/.deployctl.XXXXXX 2>/dev/null || mktemp`);
  const file = succeeded(made, 'No temporary file could be made').stdout.trim();
  try {
    return await use(file);
  } finally {
    // Not through `host`, which runs nothing once the task has been aborted.
    await host.access.connection.request({ script: sh`rm -f ${file}`, wellBehaved: true }, host.access.become);
  }
}

/** A request to the host must state its size, so the body waits in a file on the controller. */
function intoHostFile(host: Host, file: string): BodyReader {
  return async (body) => {
    const folder = await mkdtemp(join(tmpdir(), 'deployctl-download-'));
    const spool = join(folder, 'body');
    try {
      await pipeline(body, createWriteStream(spool));
      const stdin = { size: (await stat(spool)).size, open: () => createReadStream(spool) };
      succeeded(await host.runScript(sh`cat > ${file}`, { stdin }), 'The download could not be stored');
      return Buffer.alloc(0);
    } finally {
      await rm(folder, { recursive: true });
    }
  };
}

/** Makes a request whose body ends up in a file on the host. */
export function requestIntoFile(session: HostSession, request: HttpRequest, file: string): Promise<Outcome> {
  const byCurl = session.hasCurl && ['GET', 'HEAD'].includes(request.method) && !request.body;
  return perform(
    session,
    byCurl ? curlExchange(session, file) : tunnelExchange(session, intoHostFile(session.host, file)),
    request,
  );
}

export async function contentAt(host: Host, file: string): Promise<HostContent> {
  const { facts } = await host.observe(file, { literal: true, sha1: true });
  if (!facts?.sha1) throw new ModuleFailure(`The download in ${file} has gone.`);
  return { hostPath: file, size: facts.size, sha1: facts.sha1 };
}

/** The name that a server gives a download, or else the last part of its address. */
export function fileNameOf({ headers, url }: Outcome): string {
  const [, quoted, bare] = /\bfilename=(?:"([^"]*)"|([^;\s]*))/i.exec(headers['content-disposition'] ?? '') ?? [];
  const name = posix.basename(quoted ?? bare ?? url.pathname.replace(/.*\/$/, ''));
  return ['', '.', '..'].includes(name) ? 'index.html' : name;
}

/** Fails the task unless the request ends in success or in one of the `accepted` statuses. */
export async function required(
  url: string,
  request: Promise<Outcome>,
  accepted: readonly number[] = [],
): Promise<Outcome> {
  const outcome = await request.catch((error: unknown) => {
    if (!(error instanceof RequestFailure)) throw error;
    throw new ModuleFailure(`Request failed: ${error.message}`, { url, status_code: -1 }, error.hint);
  });
  if (outcome.status === 200 || accepted.includes(outcome.status)) return outcome;
  const response = describeStatus(outcome);
  throw new ModuleFailure(`Request failed: ${response}`, { url, status_code: outcome.status, response });
}

export function plainRequest(url: string): HttpRequest {
  return { ...parseUrl(url), method: 'GET', headers: headersOf(undefined, DEFAULT_AGENT) };
}

/** A small file, such as a key or a list of checksums, as the host would get it. */
export async function fetchSmallFile(
  host: Host,
  url: string,
  options: HttpOptions,
  headers?: HttpRequest['headers'],
): Promise<Buffer> {
  const session = await openSession(host, options);
  const request = { ...plainRequest(url), ...(headers && { headers }) };
  if (!session.hasCurl) return (await required(url, perform(session, tunnelExchange(session), request))).body;
  return withTemporaryFile(host, '/tmp', async (file) => {
    await required(url, requestIntoFile(session, request, file));
    return (await host.query(sh`cat ${file}`)).stdout;
  });
}
