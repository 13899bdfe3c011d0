import type { IncomingMessage } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { asRequestFailure, type RawRequest, type Route, ServerAgent } from './agent.ts';
import { type Exchange, type HttpRequest, type HttpResponse, RequestFailure, type Session } from './contract.ts';
import { proxyFor } from './proxy.ts';

/** Takes a response's body as it comes, and gives what of it is kept in memory. */
export type BodyReader = (body: AsyncIterable<Buffer>) => Promise<Buffer>;

/** `advice` ends the message about a body that is too large. */
export function intoMemory(maxBytes: number, advice = ''): BodyReader {
  return async (body) => {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of body) {
      size += chunk.length;
      if (size > maxBytes) throw new RequestFailure(`the response is over ${maxBytes} bytes${advice}`);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  };
}

async function readTls(session: Session): Promise<Route['tls']> {
  const { validate_certs, ca_path, client_cert, client_key, ciphers } = session.options;
  const readAuthorities = () => (ca_path ? session.readFile(ca_path) : session.readAuthorities());
  const [ca, cert, key] = await Promise.all([
    validate_certs ? readAuthorities() : undefined,
    client_cert && session.readFile(client_cert),
    client_cert && session.readFile(client_key ?? client_cert),
  ]);
  // Node takes an empty text as leave to trust its own authorities.
  return { ca: ca === '' ? '\n' : ca, cert, key, rejectUnauthorized: validate_certs, ciphers: ciphers?.join(':') };
}

/** A proxy is handed a plain request whole, and asked for a tunnel only for TLS. */
async function routeOf(session: Session, request: HttpRequest): Promise<[Route, Omit<RawRequest, 'signal'>]> {
  const { url, method, body, path = url.pathname + url.search } = request;
  if (!/^https?:$/.test(url.protocol)) throw new RequestFailure(`${url.protocol}// addresses are not supported here`);
  const proxy = proxyFor(session, url);
  const raw = { method, path, body, headers: { host: url.host, connection: 'close', ...request.headers } };
  if (url.protocol === 'https:') return [{ server: url.origin, tls: await readTls(session), proxy }, raw];
  const route = { server: proxy?.url ?? url.origin, tls: { rejectUnauthorized: true } };
  return [route, proxy ? { ...raw, path: url.origin + path, headers: { ...raw.headers, ...proxy.headers } } : raw];
}

function hasZippedBody({ headers, statusCode }: IncomingMessage, { method }: HttpRequest): boolean {
  return headers['content-encoding'] === 'gzip' && method !== 'HEAD' && statusCode !== 304;
}

function headOf(response: IncomingMessage): Omit<HttpResponse, 'body'> {
  const { statusCode: status = 0, statusMessage: reason = '' } = response;
  const received = Object.entries(response.headersDistinct).map(([name, values]) => [name, values?.join(', ')]);
  return { status, reason, headers: Object.fromEntries(received), cookies: response.headers['set-cookie'] ?? [] };
}

/** Speaks HTTP from this process, over connections that the session makes. */
export function dialledExchange(session: Session, readBody: BodyReader): Exchange {
  const { options } = session;
  return async (request) => {
    const [route, raw] = await routeOf(session, request);
    const agent = new ServerAgent(session.dial, route);
    const silence = new AbortController();
    const timer = setTimeout(() => silence.abort(), options.timeout * 1000);
    try {
      const signal = AbortSignal.any([silence.signal, ...(session.signal ? [session.signal] : [])]);
      const response = await agent.send({ ...raw, signal });
      const watched = async function* (): AsyncGenerator<Buffer> {
        timer.refresh();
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
      session.signal?.throwIfAborted();
      throw asRequestFailure(error, silence.signal.aborted);
    } finally {
      clearTimeout(timer);
      agent.destroy();
    }
  };
}
