import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { messageOf } from '../../../errors.ts';
import { expandingWord } from '../../../host/shell.ts';
import { type Route, TunnelAgent } from '../../../kube/tunnel.ts';
import { UnreachableError } from '../../../transport/contract.ts';
import { type Exchange, type HttpRequest, type HttpResponse, RequestFailure, type Session } from './contract.ts';
import { proxyFor } from './session.ts';

const MAX_BODY_BYTES = 64 * 1024 * 1024;

const READ_AUTHORITIES = `for file in "$SSL_CERT_FILE" /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt \\
  /etc/ssl/ca-bundle.pem /etc/ssl/cert.pem; do [ ! -f "$file" ] || exec cat "$file"; done`;

/** Takes a response's body, and gives what of it is kept in memory. */
export type BodyReader = (body: AsyncIterable<Buffer>) => Promise<Buffer>;

async function intoMemory(body: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES)
      throw new RequestFailure(`the response is over ${MAX_BODY_BYTES} bytes; save it with get_url`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function readTls({ host, options }: Session): Promise<Route['tls']> {
  const read = async (path: string | undefined): Promise<string | undefined> => {
    const reply = path === undefined ? undefined : await host.query(`cat -- ${expandingWord(path)}`);
    if (reply?.status)
      throw new RequestFailure(
        reply.stderr
          .toString()
          .replace(/^cat: /, '')
          .trim(),
      );
    return reply?.stdout.toString();
  };
  const { validate_certs, ca_path, client_cert, client_key = client_cert } = options;
  const [ca, system, cert, key] = await Promise.all([
    read(validate_certs ? ca_path : undefined),
    validate_certs && !ca_path ? host.query(READ_AUTHORITIES) : undefined,
    read(client_cert),
    read(client_cert && client_key),
  ]);
  // Never empty, or Node would trust the controller's authorities in place of the host's.
  return {
    ca: `${ca ?? system?.stdout ?? ''}\n`,
    cert,
    key,
    rejectUnauthorized: validate_certs,
    ciphers: options.ciphers?.join(':'),
  };
}

/** A proxy is handed a plain request whole, and asked for a tunnel only for TLS. */
async function routeOf(
  session: Session,
  { url, headers }: HttpRequest,
): Promise<{ route: Route; path: string; headers: HttpRequest['headers'] }> {
  if (!/^https?:$/.test(url.protocol))
    throw new RequestFailure(`${url.protocol}// addresses need get_url, and curl on the host`);
  const proxy = proxyFor(session, url);
  const path = url.pathname + url.search;
  if (url.protocol === 'https:')
    return { route: { server: url.origin, tls: await readTls(session), proxy }, path, headers };
  const route = { server: proxy?.url ?? url.origin, tls: { rejectUnauthorized: true } };
  return { route, path: proxy ? url.origin + path : path, headers: { ...headers, ...proxy?.headers } };
}

function hasZippedBody({ headers, statusCode }: IncomingMessage, { method }: HttpRequest): boolean {
  return headers['content-encoding'] === 'gzip' && method !== 'HEAD' && statusCode !== 304;
}

function headOf(response: IncomingMessage): Omit<HttpResponse, 'body'> {
  const { statusCode: status = 0, statusMessage: reason = '' } = response;
  const received = Object.entries(response.headersDistinct).map(([name, values]) => [name, values?.join(', ')]);
  return { status, reason, headers: Object.fromEntries(received), cookies: response.headers['set-cookie'] ?? [] };
}

/** Speaks HTTP from the controller, over connections that the host makes. */
export function tunnelExchange(session: Session, readBody: BodyReader = intoMemory): Exchange {
  const { host, options } = session;
  return async (request) => {
    const { route, path, headers } = await routeOf(session, request);
    const agent = new TunnelAgent(host.dial, route);
    const silence = new AbortController();
    const timer = setTimeout(() => silence.abort(), options.timeout * 1000);
    const signal = AbortSignal.any([silence.signal, ...(host.access.signal ? [host.access.signal] : [])]);
    try {
      const sent = httpRequest({
        agent,
        path,
        signal,
        method: request.method,
        headers: { host: request.url.host, connection: 'close', ...headers },
      });
      // Failures are heard through the response, or while waiting for it.
      sent.on('error', () => {}).end(request.body);
      const [response] = (await once(sent, 'response', { signal })) as [IncomingMessage];
      const watched = async function* (): AsyncGenerator<Buffer> {
        for await (const chunk of response) {
          timer.refresh();
          yield chunk;
        }
        clearTimeout(timer);
      };
      const isZipped = options.decompress && hasZippedBody(response, request);
      const body = await (isZipped ? pipeline(watched, createGunzip(), readBody) : readBody(watched()));
      return { ...headOf(response), body };
    } catch (error) {
      host.access.signal?.throwIfAborted();
      if (error instanceof UnreachableError) throw error;
      throw new RequestFailure(silence.signal.aborted ? 'timed out' : messageOf(error), {
        hint: (error as RequestFailure).hint,
      });
    } finally {
      clearTimeout(timer);
      agent.destroy();
    }
  };
}
