import { validateHeaderName, validateHeaderValue } from 'node:http';
import { messageOf } from '../../../errors.ts';
import { type Login, loginFromNetrc } from '../../../values/http.ts';
import { str } from '../../../values/python.ts';
import type { Dict } from '../../../values/value.ts';
import { ModuleFailure } from '../../contract.ts';
import {
  type Exchange,
  type Headers,
  type HttpOptions,
  type HttpRequest,
  type HttpResponse,
  RequestFailure,
  type Session,
} from './contract.ts';
import { answerChallenge, basic } from './credentials.ts';

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface Outcome extends HttpResponse {
  /** Where the redirects ended. */
  readonly url: URL;
  readonly redirected: boolean;
  /** The cookies of every response on the way, by name. */
  readonly jar: ReadonlyMap<string, string>;
}

export function parseUrl(text: string): URL {
  if (!/^(https?|ftp|file):\/\//i.test(text) || !URL.canParse(text)) {
    throw new ModuleFailure(
      `unknown url type: '${text}'`,
      { status: -1, url: text },
      'An address starts with http:// or https://.',
    );
  }
  return new URL(text);
}

/** A task's `headers`, checked so that no text of a user's can start a header of its own. */
export function headersOf(given: Dict | undefined, agent: string): Headers {
  const entries = [['user-agent', agent], ...(given ?? [])].map(
    ([name = '', value = '']) => [str(name).toLowerCase(), str(value)] as const,
  );
  try {
    for (const [name, value] of entries) {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    }
  } catch (error) {
    throw new ModuleFailure(messageOf(error), { status: -1 });
  }
  return Object.fromEntries(entries);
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

function redirect(request: HttpRequest, status: number, location: string, options: HttpOptions): HttpRequest {
  const url = URL.canParse(location, request.url.href) ? new URL(location, request.url) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new RequestFailure(`redirection to ${location} is not allowed`);
  const keepsBody = status >= 307;
  const keepsMethod = keepsBody || request.method === 'HEAD' || (status === 301 && request.method !== 'POST');
  const dropped = [
    ...(options.unredirected_headers ?? []).map((name) => name.toLowerCase()),
    ...(keepsBody ? [] : ['content-type', 'content-length']),
    ...(url.hostname === request.url.hostname ? [] : ['authorization', 'cookie', 'host']),
  ];
  const headers = Object.fromEntries(Object.entries(request.headers).filter(([name]) => !dropped.includes(name)));
  return { url, headers, method: keepsMethod ? request.method : 'GET', body: keepsBody ? request.body : undefined };
}

function givenLogin({ url_username, url_password = '' }: HttpOptions, url: URL): Login | undefined {
  if (url_username) return { user: url_username, password: url_password };
  return url.username
    ? { user: decodeURIComponent(url.username), password: decodeURIComponent(url.password) }
    : undefined;
}

const withHeader = (request: HttpRequest, name: string, value: string | undefined): HttpRequest =>
  value ? { ...request, headers: { ...request.headers, [name]: value } } : request;

/** Makes a request, answering challenges and following redirects. Credentials go only to the host first named. */
export async function perform({ options, netrc }: Session, exchange: Exchange, first: HttpRequest): Promise<Outcome> {
  const login = givenLogin(options, first.url);
  const unasked = login
    ? options.force_basic_auth && login
    : !first.headers.authorization && loginFromNetrc(netrc, first.url.hostname);
  const url =
    first.url.protocol === 'ftp:' ? first.url : Object.assign(new URL(first.url), { username: '', password: '' });
  let request = withHeader({ ...first, url }, 'authorization', unasked ? basic(unasked) : undefined);
  const jar = new Map<string, string>();
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const atHome = request.url.hostname === url.hostname;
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
      return { ...response, url: request.url, redirected: redirects > 0, jar };
    }
    request = redirect(request, response.status, location, options);
  }
  throw new RequestFailure(`more than ${MAX_REDIRECTS} redirects`);
}

export function cookieHeader(jar: ReadonlyMap<string, string>): string {
  return [...jar].map(([name, value]) => `${name}=${value}`).join('; ');
}
