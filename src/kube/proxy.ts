import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import type { Duplex } from 'node:stream';
import { UserError } from '../errors.ts';
import { basicCredentials, bypassesProxy, credentialsIn, socketAddress } from '../values/http.ts';
import { textAt } from './fields.ts';
import type { ClusterOptions } from './options.ts';

export interface HttpProxy {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
}

export function chooseProxy(server: string, url: string | undefined, options: ClusterOptions): HttpProxy | undefined {
  if (!url || bypassesProxy(server, options.no_proxy)) return undefined;
  if (!url.startsWith('http://') || !URL.canParse(url)) {
    throw new UserError('The proxy must be an http:// address.');
  }
  const proxy = new URL(url);
  const login = textAt(options.proxy_headers, 'proxy_basic_auth') ?? credentialsIn(proxy);
  const basic = textAt(options.proxy_headers, 'basic_auth');
  const agent = textAt(options.proxy_headers, 'user_agent');
  return {
    url: proxy.origin,
    headers: {
      ...(login && { 'proxy-authorization': basicCredentials(login) }),
      ...(basic && { authorization: basicCredentials(basic) }),
      ...(agent && { 'user-agent': agent }),
    },
  };
}

/** Asks the proxy at the other end of `socket` for a tunnel to the server. */
export async function connectThrough(socket: Duplex, proxy: HttpProxy, server: string): Promise<Duplex> {
  const authority = `${new URL(server).hostname}:${socketAddress(server).port}`;
  const headers = { ...proxy.headers, host: authority };
  const asking = request({ method: 'CONNECT', path: authority, headers, createConnection: () => socket }).end();
  const [{ statusCode }] = (await once(asking, 'connect')) as [IncomingMessage];
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new UserError(`The proxy ${proxy.url} answered ${statusCode}.`);
}
