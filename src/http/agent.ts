import { once } from 'node:events';
import {
  Agent,
  type ClientRequest,
  type ClientRequestArgs,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  request,
} from 'node:http';
import { isIP, Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { checkServerIdentity, connect } from 'node:tls';
import { messageOf, UserError } from '../errors.ts';
import { type Dial, DialFailure, LinkFailure, RequestFailure } from './contract.ts';
import { type HttpProxy, socketAddress } from './proxy.ts';

/** The way to a web server. */
export interface Route {
  /** Its URL, without a final slash. */
  readonly server: string;
  readonly tls: {
    readonly ca?: string;
    readonly cert?: string;
    readonly key?: string;
    readonly ciphers?: string;
    readonly rejectUnauthorized: boolean;
    /** The name on the certificate, if not the URL's. */
    readonly servername?: string;
  };
  /** It is asked for a tunnel to the server. */
  readonly proxy?: HttpProxy;
}

export interface RawRequest {
  readonly method: string;
  readonly path: string;
  readonly headers: OutgoingHttpHeaders;
  readonly body?: Buffer;
  /** Ends the request, whether it is still connecting or already being answered. */
  readonly signal: AbortSignal;
}

const HANDSHAKE_TIMEOUT_MS = 15_000;
const LINK_ERRORS = /^E[A-Z]+$|^ABORT_ERR$/;

/** Sends requests to one server, over connections that `dial` makes and that stay open between requests. */
export class ServerAgent extends Agent {
  /** Those that are still waiting for the proxy or for TLS, which `Agent` does not know of yet. */
  private readonly opening = new Set<Duplex>();

  constructor(
    private readonly dial: Dial,
    private readonly route: Route,
  ) {
    super({ keepAlive: true });
  }

  /** Gives the response as soon as its headers have come. Its body is a stream. */
  async send({ body, signal, ...options }: RawRequest): Promise<IncomingMessage> {
    const outgoing = request({ ...options, signal, agent: this });
    // An error after the response has begun also reaches whoever reads its body.
    outgoing.on('error', () => {}).end(body);
    const [response] = await once(outgoing, 'response', { signal });
    return response;
  }

  override createConnection(_: ClientRequestArgs, done: (error: Error | null, socket: Duplex) => void): undefined {
    this.open().then((socket) => done(null, socket), done as (error: Error) => void);
  }

  // An SSH channel has none of the socket options that Node sets on an idle connection.
  override keepSocketAlive(socket: Duplex): boolean {
    if (socket instanceof Socket) socket.unref();
    return true;
  }

  override reuseSocket(socket: Duplex, request: ClientRequest): void {
    super.reuseSocket(socket instanceof Socket ? socket : Object.assign(socket, { ref() {} }), request);
  }

  override destroy(): void {
    for (const socket of this.opening) socket.destroy();
    super.destroy();
  }

  private async open(): Promise<Duplex> {
    const { server, proxy } = this.route;
    const { host, port } = socketAddress(proxy?.url ?? server);
    const socket = await this.dial(host, port).catch((cause: unknown) => {
      throw new DialFailure(messageOf(cause), { cause, hint: cause instanceof UserError ? cause.hint : undefined });
    });
    this.opening.add(socket);
    try {
      if (proxy) await askForTunnel(socket, proxy, server);
      return server.toLowerCase().startsWith('https:') ? await secure(socket, this.route) : socket;
    } catch (error) {
      socket.destroy();
      throw error;
    } finally {
      this.opening.delete(socket);
    }
  }
}

/** What was thrown while sending a request or reading its response, as one of our failures. */
export function asRequestFailure(error: unknown, timedOut: boolean): RequestFailure {
  if (timedOut) return new LinkFailure('timed out');
  return error instanceof RequestFailure ? error : new LinkFailure(messageOf(error), { cause: error });
}

async function askForTunnel(socket: Duplex, proxy: HttpProxy, server: string): Promise<void> {
  const authority = `${new URL(server).hostname}:${socketAddress(server).port}`;
  const headers = { ...proxy.headers, host: authority };
  const asking = request({ method: 'CONNECT', path: authority, headers, createConnection: () => socket }).end();
  const [{ statusCode }] = (await once(asking, 'connect')) as [IncomingMessage];
  if (statusCode !== 200) throw new RequestFailure(`The proxy ${proxy.url} answered ${statusCode}.`);
}

async function secure(socket: Duplex, { server, tls }: Route): Promise<Duplex> {
  const name = tls.servername ?? socketAddress(server).host;
  try {
    const secured = connect({
      ...tls,
      socket,
      servername: isIP(name) ? undefined : name,
      checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate),
    });
    // A handshake that was given up still fails afterwards, when nobody waits for it.
    secured.on('error', () => {});
    await once(secured, 'secureConnect', { signal: AbortSignal.timeout(HANDSHAKE_TIMEOUT_MS) });
    return secured;
  } catch (error) {
    if (LINK_ERRORS.test((error as NodeJS.ErrnoException).code ?? '')) {
      throw new DialFailure(`the TLS handshake did not finish (${messageOf(error)})`);
    }
    throw new RequestFailure(`TLS with ${server} failed: ${messageOf(error)}`, {
      hint: 'Check the certificate authority, client certificate and key, and that the address is one the server has a certificate for.',
    });
  }
}
