import {
  type Exchange,
  type HttpOptions,
  type HttpRequest,
  type HttpResponse,
  RequestFailure,
  type Session,
} from './contract.ts';
import { answerChallenge, basicAuthorization, loginFromNetrc, loginInUrl } from './credentials.ts';

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface Outcome extends HttpResponse {
  /** Where the redirects ended. */
  readonly url: URL;
  readonly redirected: boolean;
  /** A redirect had the request's body sent again. */
  readonly isBodyResent?: boolean;
  /** The cookies of every response on the way, by name. */
  readonly jar: ReadonlyMap<string, string>;
}

/** For `HttpRequest.path`: set only if parsing the URL would change its meaning to some servers. */
export function writtenPath(address: string): string | undefined {
  const path = /^https?:\/\/[^/?#]*(\/[^?#]*)/i.exec(address)?.[1];
  if (!path || !/\/(\.|%2e){1,2}(\/|$)/i.test(path)) return undefined;
  return path.replace(/[^!-~]/gu, encodeURIComponent) + new URL(address).search;
}

/** Ansible's words for how a request went. */
export function describeStatus({ status, reason, headers }: HttpResponse): string {
  return status >= 200 && status < 300
    ? `OK (${headers['content-length'] ?? 'unknown'} bytes)`
    : `HTTP Error ${status}: ${reason}`;
}

function followsRedirect({ follow_redirects: policy }: HttpOptions, method: string, status: number): boolean {
  if (!REDIRECTS.includes(status) || policy === 'no' || policy === 'none') return false;
  if (policy === 'all' || policy === 'yes' || method === 'GET' || method === 'HEAD') return true;
  return policy === 'urllib2' && method === 'POST' && status <= 303;
}

/** Whether credentials meant for `home` may go to `url`: the same server, or the same host once TLS is added. */
export function isHome(url: URL, home: URL): boolean {
  const isUpgrade = home.protocol === 'http:' && url.protocol === 'https:';
  return url.hostname === home.hostname && (isUpgrade || url.origin === home.origin);
}

function redirect(request: HttpRequest, status: number, location: string, options: HttpOptions): HttpRequest {
  const url = URL.canParse(location, request.url.href) ? new URL(location, request.url) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new RequestFailure(`redirection to ${location} is not allowed`);
  const keepsBody = status >= 307;
  const keepsMethod = keepsBody || request.method === 'HEAD' || (status === 301 && request.method !== 'POST');
  const dropped = [
    ...(options.unredirected_headers ?? []).map((name) => name.toLowerCase()),
    ...(keepsBody ? [] : ['content-type', 'content-length']),
    ...(isHome(url, request.url) ? [] : ['authorization', 'cookie', 'host']),
  ];
  const headers = Object.fromEntries(Object.entries(request.headers).filter(([name]) => !dropped.includes(name)));
  return { url, headers, method: keepsMethod ? request.method : 'GET', body: keepsBody ? request.body : undefined };
}

const withHeader = (request: HttpRequest, name: string, value: string | undefined): HttpRequest =>
  value ? { ...request, headers: { ...request.headers, [name]: value } } : request;

/** Makes a request, answering challenges and following redirects. Credentials go only to the server first named. */
export async function perform({ options, netrc }: Session, exchange: Exchange, first: HttpRequest): Promise<Outcome> {
  const { url_username: user, url_password: password = '' } = options;
  const login = user ? { user, password } : loginInUrl(first.url);
  const unasked = login
    ? options.force_basic_auth && login
    : !first.headers.authorization && loginFromNetrc(netrc, first.url.hostname);
  const url =
    first.url.protocol === 'ftp:' ? first.url : Object.assign(new URL(first.url), { username: '', password: '' });
  let request = withHeader({ ...first, url }, 'authorization', unasked ? basicAuthorization(unasked) : undefined);
  const jar = new Map<string, string>();
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const atHome = isHome(request.url, url);
    if (atHome && !first.headers.cookie) request = withHeader(request, 'cookie', cookieHeader(jar));
    let response = await exchange(request);
    const challenged = response.status === 401 && atHome && !unasked && login;
    const answer = challenged
      ? answerChallenge(response.headers['www-authenticate'] ?? '', challenged, request)
      : undefined;
    if (answer) response = await exchange(withHeader(request, 'authorization', answer));
    for (const [, name = '', value = ''] of response.cookies.map((cookie) => /^([^=;]*)=?([^;]*)/.exec(cookie) ?? []))
      jar.set(name, value);
    const { location } = response.headers;
    if (!location || !followsRedirect(options, request.method, response.status)) {
      return {
        ...response,
        url: request.url,
        redirected: redirects > 0,
        isBodyResent: redirects > 0 && !!request.body,
        jar,
      };
    }
    request = redirect(request, response.status, location, options);
  }
  throw new RequestFailure(`more than ${MAX_REDIRECTS} redirects`);
}

export function cookieHeader(jar: ReadonlyMap<string, string>): string {
  return [...jar].map(([name, value]) => `${name}=${value}`).join('; ');
}
