import { createReadStream, createWriteStream } from 'node:fs';
import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Observer } from '../../../host/contract.ts';
import { describeStatus, type Outcome, perform } from '../../../http/client.ts';
import { DEFAULT_AGENT, type Headers, type HttpOptions, RequestFailure } from '../../../http/contract.ts';
import type { BodyReader } from '../../../http/exchange.ts';
import { sh } from '../../../transport/script.ts';
import { succeeded } from '../../changes/command.ts';
import { defineProcedure, type OpaqueChange } from '../../changes/opaque.ts';
import { ModuleFailure } from '../../contract.ts';
import { secondsSince } from '../polling.ts';
import { curlExchange } from './curl-exchange.ts';
import { parseRequest, type ReadingRequest, readThroughTunnel } from './request.ts';
import { type HostSession, openSession } from './session.ts';

export const NOT_MODIFIED = 304;

export interface Download {
  readonly url: string;
  readonly options: HttpOptions;
  readonly headers?: Headers;
  /** Where the scratch folder goes, if that can be done. */
  readonly folder?: string;
  /** For programs that go by a file's name. */
  readonly name?: string;
}

export interface Downloaded extends Outcome {
  /** On the host, until the task ends. */
  readonly file: string;
  readonly seconds: number;
}

function requestOf({ url, options, headers }: Download, method: ReadingRequest['method']): ReadingRequest {
  return { url, method, options, headers: headers ?? { 'user-agent': DEFAULT_AGENT } };
}

/** A request to the host must state its size, so the body waits in a file on the controller. */
function intoHostFile(host: Observer, file: string): BodyReader {
  return async (body) => {
    const folder = await mkdtemp(join(tmpdir(), 'deployctl-download-'));
    const spool = join(folder, 'body');
    try {
      await pipeline(body, createWriteStream(spool));
      const stdin = { size: (await stat(spool)).size, open: () => createReadStream(spool) };
      succeeded(await host.probe(sh`cat > ${file}`, { stdin }), 'The download could not be stored');
      return Buffer.alloc(0);
    } finally {
      await rm(folder, { recursive: true });
    }
  };
}

/** Fails the task unless the server has the file, or says that ours is as new. Without a `file`, the body is returned. */
async function fetchFile(session: HostSession, request: ReadingRequest, file?: string): Promise<Outcome> {
  const { url } = request;
  const fetching =
    session.hasCurl && file
      ? perform(session, curlExchange(session, file), parseRequest(request))
      : readThroughTunnel(session, request, file ? intoHostFile(session.host, file) : undefined);
  const outcome = await fetching.catch((error: unknown) => {
    if (!(error instanceof RequestFailure)) throw error;
    throw new ModuleFailure(`Request failed: ${error.message}`, { url, status_code: -1 }, error.hint);
  });
  const isKept = outcome.status === NOT_MODIFIED && Object.keys(request.headers).some((name) => name.startsWith('if-'));
  if (outcome.status === 200 || isKept) return outcome;
  const response = describeStatus(outcome);
  throw new ModuleFailure(`Request failed: ${response}`, { url, status_code: outcome.status, response });
}

export async function fetchIntoScratch(host: Observer, download: Download): Promise<Downloaded> {
  const [session, folder] = await Promise.all([
    openSession(host, download.options),
    host.scratchFolder(download.folder),
  ]);
  const file = posix.join(folder, download.name ?? 'download');
  const start = Date.now();
  const outcome = await fetchFile(session, requestOf(download, 'GET'), file);
  return { ...outcome, file, seconds: secondsSince(start) };
}

const downloading = defineProcedure('download', (download: Download, host) => fetchIntoScratch(host, download));

/** The same as a change, so that check mode fetches nothing. A plan's `next` uses the file. */
export function downloadChange(summary: string, download: Download): OpaqueChange<Downloaded> {
  return { ...downloading({ summary }, download), kind: 'file' };
}

/** What the server would answer to a download. */
export async function askForHeaders(host: Observer, download: Download): Promise<Outcome> {
  return fetchFile(await openSession(host, download.options), requestOf(download, 'HEAD'), '/dev/null');
}

/** A small file, such as a key or a list of checksums, as the host would get it. */
export async function fetchSmallFile(
  host: Observer,
  url: string,
  options: HttpOptions,
  headers?: Headers,
): Promise<Buffer> {
  const session = await openSession(host, options);
  const file = session.hasCurl ? posix.join(await host.scratchFolder(), 'download') : undefined;
  const { body } = await fetchFile(session, requestOf({ url, options, headers }, 'GET'), file);
  return file ? (await host.query(sh`cat ${file}`)).stdout : body;
}

/** The name that a server gives a download, or else the last part of its address. */
export function fileNameOf({ headers, url }: Outcome): string {
  const [, quoted, bare] = /\bfilename=(?:"([^"]*)"|([^;\s]*))/i.exec(headers['content-disposition'] ?? '') ?? [];
  const name = posix.basename(quoted ?? bare ?? url.pathname.replace(/.*\/$/, ''));
  return ['', '.', '..'].includes(name) ? 'index.html' : name;
}
