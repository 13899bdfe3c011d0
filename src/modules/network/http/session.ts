import type { Observer } from '../../../host/contract.ts';
import { expanded } from '../../../host/shell.ts';
import { type HttpOptions, RequestFailure, type Session } from '../../../http/contract.ts';
import { ShellLibrary, sh } from '../../../transport/script.ts';

export const networkLibrary = new ShellLibrary('modules/network/network.sh');

export interface HostSession extends Session {
  readonly host: Observer;
  readonly hasCurl: boolean;
}

/** Learns what the host would go by if it made the request itself. */
export async function openSession(host: Observer, options: HttpOptions): Promise<HostSession> {
  const settings = await host.query(networkLibrary.call('dc_http_settings', options.use_netrc ? ['netrc'] : []));
  const [http_proxy, https_proxy, ftp_proxy, no_proxy, curl, netrc = ''] = settings.stdout.toString().split('\0');
  return {
    host,
    options,
    proxyVariables: { http_proxy, https_proxy, ftp_proxy, no_proxy },
    netrc,
    hasCurl: Boolean(curl),
    dial: host.dial,
    signal: host.signal,
    async readFile(path) {
      const { status, stdout, stderr } = await host.query(sh`cat -- ${expanded(path)}`);
      if (status !== 0) throw new RequestFailure(stderr.toString().trim());
      return stdout.toString();
    },
    readAuthorities: async () => (await host.query(networkLibrary.call('dc_http_authorities'))).stdout.toString(),
  };
}
