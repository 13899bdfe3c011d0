import { BlockList, isIP } from 'node:net';

// The conventions that every HTTP client here shares: .netrc, no_proxy and basic authentication.

export interface Login {
  readonly user: string;
  readonly password: string;
}

/** The Authorization header for `user:password`. */
export function basicCredentials(pair: string): string {
  return `Basic ${Buffer.from(pair).toString('base64')}`;
}

/** The `user:password` that a URL carries. */
export function credentialsIn({ username, password }: URL): string | undefined {
  return username ? decodeURIComponent(`${username}:${password}`) : undefined;
}

export function loginFromNetrc(netrc: string, hostname: string): Login | undefined {
  const entries = netrc.replace(/^\s*#.*/gm, '').split(/(?<!\S)(?=(?:machine|default)\s)/);
  const field = (entry: string, name: string): string | undefined =>
    new RegExp(`(?<!\\S)${name}\\s+("[^"]*"|\\S+)`).exec(entry)?.[1]?.replace(/^"(.*)"$/, '$1');
  const entry =
    entries.find((one) => field(one, 'machine') === hostname) ?? entries.find((one) => one.startsWith('default'));
  const [user, password] = [field(entry ?? '', 'login'), field(entry ?? '', 'password')];
  return user && password ? { user, password } : undefined;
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
  const family = isIP(host) === 6 ? 'ipv6' : 'ipv4';
  const range = new BlockList();
  range.addSubnet(network, Number(prefix), family);
  return range.check(host, family);
}

/** Whether a `no_proxy` list names the server: by its domain, its network, or its host and port. */
export function bypassesProxy(server: string, noProxy = ''): boolean {
  const names = [socketAddress(server).host, new URL(server).host];
  const entries = noProxy.toLowerCase().split(',');
  return entries.some((entry) => names.some((name) => exempts(entry.trim(), name)));
}
