import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { BlockList, isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import { UserError } from '../errors.ts';
import { textAt } from './fields.ts';
import type { ClusterOptions } from './options.ts';

export interface HttpProxy {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
}

export function basicCredentials(pair: string): string {
  return `Basic ${Buffer.from(pair).toString('base64')}`;
}

/** A URL's host and port, as a socket takes them. */
export function socketAddress(address: string): { host: string; port: number } {
  const url = new URL(address);
  return {
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port) || (url.protocol === 'https:' ? 443 : 80),
  };
}

export function chooseProxy(server: string, url: string | undefined, options: ClusterOptions): HttpProxy | undefined {
  const { host } = socketAddress(server);
  if (!url || options.no_proxy?.split(',').some((entry) => exempts(entry.trim(), host))) return undefined;
  if (!url.startsWith('http://') || !URL.canParse(url)) {
    throw new UserError('The proxy must be an http:// address.');
  }
  const { username, password, origin } = new URL(url);
  const login =
    textAt(options.proxy_headers, 'proxy_basic_auth') ?? (username && decodeURIComponent(`${username}:${password}`));
  const basic = textAt(options.proxy_headers, 'basic_auth');
  const agent = textAt(options.proxy_headers, 'user_agent');
  return {
    url: origin,
    headers: {
      ...(login && { 'proxy-authorization': basicCredentials(login) }),
      ...(basic && { authorization: basicCredentials(basic) }),
      ...(agent && { 'user-agent': agent }),
    },
  };
}

function exempts(entry: string, host: string): boolean {
  const [network = '', prefix] = entry.split('/');
  if (prefix === undefined) return entry === '*' || `.${host}`.endsWith(`.${entry.replace(/^\./, '')}`);
  if (isIP(host) === 0 || isIP(host) !== isIP(network)) return false;
  const family = isIP(host) === 6 ? 'ipv6' : 'ipv4';
  const range = new BlockList();
  range.addSubnet(network, Number(prefix), family);
  return range.check(host, family);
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
