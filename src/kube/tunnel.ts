import { once } from 'node:events';
import { Agent, type ClientRequest, type ClientRequestArgs } from 'node:http';
import { isIP, Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { checkServerIdentity, connect } from 'node:tls';
import { messageOf, UserError } from '../errors.ts';
import { type Connection, UnreachableError } from '../transport/contract.ts';
import { socketAddress } from '../values/http.ts';
import { connectThrough, type HttpProxy } from './proxy.ts';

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
  readonly proxy?: HttpProxy;
}

/** No connection was made, so the server saw no request. */
export class DialError extends UserError {}

const CONNECT_TIMEOUT_MS = 15_000;
const LINK_ERRORS = /^E[A-Z]+$|^ABORT_ERR$/;

/** Keeps connections to one server open, each made from the task's host. */
export class TunnelAgent extends Agent {
  constructor(
    private readonly dial: Connection['dial'],
    private readonly route: Route,
  ) {
    super({ keepAlive: true });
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

  private async open(): Promise<Duplex> {
    const { server, proxy } = this.route;
    const { host, port } = socketAddress(proxy?.url ?? server);
    const dialled = await this.dial(host, port).catch((error: unknown) => {
      if (error instanceof UnreachableError) throw error;
      throw new DialError(messageOf(error), { hint: error instanceof UserError ? error.hint : undefined });
    });
    const socket = proxy ? await connectThrough(dialled, proxy, server) : dialled;
    return server.toLowerCase().startsWith('https:') ? this.secure(socket) : socket;
  }

  private async secure(socket: Duplex): Promise<Duplex> {
    const { server, tls } = this.route;
    const name = tls.servername ?? socketAddress(server).host;
    try {
      const secured = connect({
        ...tls,
        socket,
        servername: isIP(name) ? undefined : name,
        checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate),
      });
      await once(secured, 'secureConnect', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
      return secured;
    } catch (error) {
      socket.destroy();
      if (LINK_ERRORS.test((error as NodeJS.ErrnoException).code ?? '')) {
        throw new DialError(`the TLS handshake did not finish (${messageOf(error)})`);
      }
      throw new UserError(`TLS with ${server} failed: ${messageOf(error)}`, {
        hint: 'Check the certificate authority, client certificate and key, and that the address is one the server has a certificate for.',
      });
    }
  }
}
