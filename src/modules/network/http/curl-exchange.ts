import { expanded } from '../../../host/shell.ts';
import { type Exchange, type HttpRequest, type HttpResponse, RequestFailure } from '../../../http/contract.ts';
import { proxyFor } from '../../../http/proxy.ts';
import type { Word } from '../../../transport/script.ts';
import { succeeded } from '../../changes/command.ts';
import { type HostSession, networkLibrary } from './session.ts';

/** What may be secret, as a file of options for curl's standard input. */
function privateOptions(session: HostSession, { url, path, headers }: HttpRequest): Buffer {
  const proxy = proxyFor(session, url);
  const lines = (option: string, values: HttpRequest['headers']): string[][] =>
    Object.entries(values).map(([name, value]) => [option, value === '' ? `${name};` : `${name}: ${value}`]);
  const { url_username, url_password = '' } = session.options;
  const options = [
    ['url', path ? url.origin + path : url.href],
    ['proxy', proxy?.url ?? ''],
    ['noproxy', proxy ? '' : '*'],
    ...lines('header', headers),
    ...lines('proxy-header', proxy?.headers ?? {}),
    ...(url.protocol === 'ftp:' && url_username ? [['user', `${url_username}:${url_password}`]] : []),
  ];
  const quoted = (text = ''): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  return Buffer.from(options.map(([option, value]) => `${option} = ${quoted(value)}\n`).join(''));
}

function publicOptions({ options }: HostSession, { method }: HttpRequest): Word[] {
  const { timeout, validate_certs, ciphers } = options;
  const files = Object.entries({ cert: options.client_cert, key: options.client_key, cacert: options.ca_path });
  return [
    ['--connect-timeout', timeout, '--speed-limit', 1, '--speed-time', timeout],
    files.flatMap(([option, path]) => (path ? [`--${option}`, expanded(path)] : [])),
    ciphers ? ['--ciphers', ciphers.join(':')] : [],
    validate_certs ? [] : ['--insecure'],
    method === 'HEAD' ? ['--head'] : [],
  ];
}

/** The last block of headers is the server's; a proxy's may come before it. */
function parseHeaders(dump: string): HttpResponse {
  const [statusLine = '', ...lines] =
    dump
      .trimEnd()
      .split(/\r?\n\r?\n/)
      .at(-1)
      ?.split(/\r?\n/) ?? [];
  const [, status, reason = ''] = /^HTTP\/\S+ (\d+) ?(.*)/.exec(statusLine) ?? [];
  const fields = (status ? lines : [statusLine, ...lines])
    .map((line) => /^([^:]*):?\s*(.*)/.exec(line) ?? [])
    .map(([, name = '', value = '']) => [name.toLowerCase(), value] as const);
  const cookies = fields.filter(([name]) => name === 'set-cookie').map(([, value]) => value);
  // FTP and files have no status: curl's success is theirs.
  return {
    status: Number(status ?? 200),
    reason: status ? reason : 'OK',
    headers: Object.fromEntries(fields),
    cookies,
    body: Buffer.alloc(0),
  };
}

/** Has the host's own curl fetch into a file there, so that nothing passes through the controller. */
export function curlExchange(session: HostSession, file: string): Exchange {
  const { host, options } = session;
  return async (request) => {
    const script = networkLibrary.call('dc_http_curl', file, publicOptions(session, request));
    const output = await host.probe(script, { stdin: privateOptions(session, request) });
    if (output.status !== 0) throw new RequestFailure(output.stderr.trim().split('\n')[0] ?? '');
    const response = parseHeaders(output.stdout);
    if (
      options.decompress &&
      response.headers['content-encoding'] === 'gzip' &&
      response.status === 200 &&
      request.method !== 'HEAD'
    ) {
      succeeded(
        await host.probe(networkLibrary.call('dc_http_gunzip', file)),
        'The response could not be decompressed',
      );
    }
    return response;
  };
}
