import type { Host } from '../../../host/contract.ts';
import { expandingWord } from '../../../host/shell.ts';
import { type Exchange, type HttpOptions, RequestFailure, type Session } from '../../../http/contract.ts';
import { type BodyReader, dialledExchange, intoMemory } from '../../../http/exchange.ts';
import { UnreachableError } from '../../../transport/contract.ts';
import { querySections } from '../../system/sections.ts';

const MAX_BODY_BYTES = 64 * 1024 * 1024;

const READ_AUTHORITIES = `for file in "$SSL_CERT_FILE" /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt \\
  /etc/ssl/ca-bundle.pem /etc/ssl/cert.pem; do [ ! -f "$file" ] || exec cat "$file"; done`;

export interface HostSession extends Session {
  readonly host: Host;
  readonly hasCurl: boolean;
}

/** Learns what the host would go by if it made the request itself. */
export async function openSession(host: Host, options: HttpOptions): Promise<HostSession> {
  const variable = (name: string): string => `printf %s "\${${name}-$${name.toUpperCase()}}"`;
  const { netrc, curl, ...proxyVariables } = await querySections(host, {
    http_proxy: variable('http_proxy'),
    https_proxy: variable('https_proxy'),
    ftp_proxy: variable('ftp_proxy'),
    no_proxy: variable('no_proxy'),
    netrc: options.use_netrc ? 'cat "${NETRC:-$HOME/.netrc}"' : '',
    curl: 'command -v curl',
  });
  return {
    host,
    options,
    proxyVariables,
    netrc,
    hasCurl: curl !== '',
    dial: host.dial,
    signal: host.access.signal,
    async readFile(path) {
      const { status, stdout, stderr } = await host.query(`cat -- ${expandingWord(path)}`);
      if (status !== 0) throw new RequestFailure(stderr.toString().trim());
      return stdout.toString();
    },
    readAuthorities: async () => (await host.query(READ_AUTHORITIES)).stdout.toString(),
  };
}

/** Speaks HTTP from the controller, over connections that the host makes. */
export function tunnelExchange(
  session: HostSession,
  readBody: BodyReader = intoMemory(MAX_BODY_BYTES, '; save it with get_url'),
): Exchange {
  const exchange = dialledExchange(session, readBody);
  return async (request) => {
    const { protocol } = request.url;
    if (!/^https?:$/.test(protocol))
      throw new RequestFailure(`${protocol}// addresses need get_url, and curl on the host`);
    return exchange(request).catch((error: Error) => {
      throw error.cause instanceof UnreachableError ? error.cause : error;
    });
  };
}
