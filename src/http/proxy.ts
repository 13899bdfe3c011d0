import { BlockList, isIP } from 'node:net';
import { UserError } from '../errors.ts';
import type { Headers, Session } from './contract.ts';
import { basicAuthorization, loginInUrl } from './credentials.ts';

export interface HttpProxy {
  readonly url: string;
  readonly headers: Headers;
}

/** A URL's host and port, as a socket takes them. */
export function socketAddress(address: string): { host: string; port: number } {
  const url = new URL(address);
  return {
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port) || (url.protocol === 'https:' ? 443 : 80),
  };
}

function exempts(entry: string, host: string): boolean {
  const [network = '', prefix] = entry.split('/');
  if (prefix === undefined) return entry === '*' || `.${host}`.endsWith(`.${entry.replace(/^\./, '')}`);
  if (isIP(host) === 0 || isIP(host) !== isIP(network)) return false;
  const [family, bits] = isIP(host) === 6 ? (['ipv6', 128] as const) : (['ipv4', 32] as const);
  if (!/^\d+$/.test(prefix) || Number(prefix) > bits) return false;
  const range = new BlockList();
  range.addSubnet(network, Number(prefix), family);
  return range.check(host, family);
}

/** Whether a `no_proxy` list names the server: by its domain, its network, or its host and port. */
function bypassesProxy(server: string, noProxy: string): boolean {
  const names = [socketAddress(server).host, new URL(server).host];
  const entries = noProxy.toLowerCase().split(',');
  return entries.some((entry) => names.some((name) => exempts(entry.trim(), name)));
}

/** The proxy at `address`, unless there is none or `noProxy` exempts the server. */
export function chooseProxy(server: string, address: string | undefined, noProxy = ''): HttpProxy | undefined {
  if (!address || bypassesProxy(server, noProxy)) return undefined;
  if (!address.startsWith('http://') || !URL.canParse(address)) {
    throw new UserError('The proxy must be an http:// address.');
  }
  const proxy = new URL(address);
  const login = loginInUrl(proxy);
  return { url: proxy.origin, headers: login ? { 'proxy-authorization': basicAuthorization(login) } : {} };
}

/** The proxy that the machine's variables name for a URL. */
export function proxyFor({ options, proxyVariables }: Session, url: URL): HttpProxy | undefined {
  const address = options.use_proxy && proxyVariables[url.protocol.replace(':', '_proxy')];
  if (!address) return undefined;
  // Ansible asks even an https:// proxy for its tunnel in the clear, and people write that. No login is sent so.
  const [, name, port = ':443'] = (url.protocol === 'https:' && /^https:\/\/([^@/]+?)(:\d+)?\/?$/.exec(address)) || [];
  const spelt = address.includes('://') ? address : `http://${address}`;
  return chooseProxy(url.origin, name ? `http://${name}${port}` : spelt, proxyVariables.no_proxy);
}
