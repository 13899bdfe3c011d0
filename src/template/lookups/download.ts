import { once } from 'node:events';
import { createReadStream, existsSync, readFileSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import { isIP, type Socket } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { connect } from 'node:tls';
import { basicCredentials, bypassesProxy, credentialsIn, loginFromNetrc, socketAddress } from '../../values/http.ts';

/** One GET request of the `url` lookup. */
export interface Download {
  readonly url: string;
  readonly timeoutSeconds: number;
  /** Header names are in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  readonly unredirectedHeaders: readonly string[];
  readonly followRedirects: boolean;
  /** `user:password` */
  readonly credentials: string | undefined;
  readonly forceBasicAuth: boolean;
  readonly useNetrc: boolean;
  readonly useProxy: boolean;
  readonly validateCertificates: boolean;
  readonly caPath: string | undefined;
  readonly ciphers: string | undefined;
  readonly socketPath: string | undefined;
}

type Headers = Record<string, string>;

const MAX_REDIRECTS = 10;

const setting = (name: string): string | undefined => process.env[name] || process.env[name.toUpperCase()] || undefined;

function netrcCredentials(host: string): string | undefined {
  const path = process.env.NETRC ?? join(homedir(), '.netrc');
  const login = existsSync(path) ? loginFromNetrc(readFileSync(path, 'utf8'), host) : undefined;
  return login && `${login.user}:${login.password}`;
}

function proxyFor(url: URL): URL | undefined {
  const proxy = setting(`${url.protocol.slice(0, -1)}_proxy`);
  if (!proxy || bypassesProxy(url.origin, setting('no_proxy'))) return undefined;
  return new URL(proxy.includes('://') ? proxy : `http://${proxy}`);
}

function send(request: http.ClientRequest, { timeoutSeconds }: Download): http.ClientRequest {
  return request.on('timeout', () => request.destroy(new Error(`no answer within ${timeoutSeconds} seconds`))).end();
}

async function get(url: URL, headers: Headers, download: Download): Promise<http.IncomingMessage> {
  const { validateCertificates, caPath, ciphers, socketPath } = download;
  const tls = { rejectUnauthorized: validateCertificates, ciphers, ca: caPath && readFileSync(caPath) };
  const timeout = download.timeoutSeconds * 1000;
  const proxy = download.useProxy && !socketPath ? proxyFor(url) : undefined;
  let route: https.RequestOptions = { socketPath };
  if (proxy) {
    const secret = credentialsIn(proxy);
    const via = { hostname: socketAddress(proxy.origin).host, port: proxy.port || 80, timeout };
    const pass = secret ? { 'proxy-authorization': basicCredentials(secret) } : {};
    route = { ...via, path: url.href, headers: { ...headers, ...pass, host: url.host } };
    if (url.protocol === 'https:') {
      const tunnel = http.request({
        ...via,
        method: 'CONNECT',
        path: `${url.hostname}:${url.port || 443}`,
        headers: pass,
      });
      const [answer, socket] = (await once(send(tunnel, download), 'connect')) as [http.IncomingMessage, Socket];
      if (answer.statusCode !== 200) throw new Error(`the proxy answered ${answer.statusCode}`);
      const { host } = socketAddress(url.origin);
      route = {
        defaultPort: 443,
        createConnection: () => connect({ ...tls, socket, host, servername: isIP(host) ? undefined : host }),
      };
    }
  }
  const request = (url.protocol === 'https:' ? https : http).request(url, { ...tls, headers, timeout, ...route });
  const [response] = await once(send(request, download), 'response');
  return response;
}

/** Credentials go only to the server that was named, and only once it asks, unless they are forced or from .netrc. */
export async function openDownload(download: Download): Promise<Readable> {
  let url = new URL(download.url);
  if (url.protocol === 'file:') return createReadStream(url);
  const { origin } = url;
  const credentials = download.credentials ?? credentialsIn(url);
  const upFront = credentials
    ? download.forceBasicAuth && credentials
    : download.useNetrc && netrcCredentials(url.hostname);
  const headers: Headers = { ...(upFront ? { authorization: basicCredentials(upFront) } : {}), ...download.headers };
  [url.username, url.password] = ['', ''];
  for (let requests = 0; requests <= MAX_REDIRECTS; requests++) {
    const response = await get(url, headers, download);
    const { statusCode: status = 0, headers: answer } = response;
    if (status >= 200 && status < 300) return response;
    response.destroy();
    if (status === 401 && credentials && url.origin === origin && !headers.authorization) {
      headers.authorization = basicCredentials(credentials);
    } else if (status >= 300 && status < 400 && answer.location && download.followRedirects) {
      url = new URL(answer.location, url);
      for (const name of download.unredirectedHeaders) delete headers[name];
      if (url.origin !== origin) delete headers.authorization;
    } else throw new Error(`HTTP Error ${status}: ${response.statusMessage}`);
  }
  throw new Error(`more than ${MAX_REDIRECTS} redirects`);
}
