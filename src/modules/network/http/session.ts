import type { Host } from '../../../host/contract.ts';
import { chooseProxy, type HttpProxy } from '../../../kube/proxy.ts';
import { querySections } from '../../system/sections.ts';
import type { HttpOptions, Session } from './contract.ts';

/** Learns what the host would go by if it made the request itself. */
export async function openSession(host: Host, options: HttpOptions): Promise<Session> {
  const variable = (name: string): string => `printf %s "\${${name}-$${name.toUpperCase()}}"`;
  const { netrc, curl, ...variables } = await querySections(host, {
    http_proxy: variable('http_proxy'),
    https_proxy: variable('https_proxy'),
    ftp_proxy: variable('ftp_proxy'),
    no_proxy: variable('no_proxy'),
    netrc: options.use_netrc ? 'cat "${NETRC:-$HOME/.netrc}"' : '',
    curl: 'command -v curl',
  });
  return { host, options, variables, netrc, hasCurl: curl !== '' };
}

export function proxyFor({ options, variables }: Session, url: URL): HttpProxy | undefined {
  const address = options.use_proxy && variables[url.protocol.replace(':', '_proxy')];
  if (!address) return undefined;
  return chooseProxy(url.origin, address.includes('://') ? address : `http://${address}`, {
    no_proxy: variables.no_proxy,
  });
}
