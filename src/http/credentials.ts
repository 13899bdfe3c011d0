import { randomBytes } from 'node:crypto';
import { unescape as unescapeUrl } from 'node:querystring';
import { checksum } from '../checksum.ts';
import type { HttpRequest } from './contract.ts';

export interface Login {
  readonly user: string;
  readonly password: string;
}

/** The Authorization header for a login, or for `user:password`. */
export function basicAuthorization(login: Login | string): string {
  const pair = typeof login === 'string' ? login : `${login.user}:${login.password}`;
  return `Basic ${Buffer.from(pair).toString('base64')}`;
}

export function loginInUrl({ username, password }: URL): Login | undefined {
  return username ? { user: unescapeUrl(username), password: unescapeUrl(password) } : undefined;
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

/** RFC 7616, with `auth` as the only quality of protection. */
function digest(challenge: string, { user, password }: Login, { url, path, method }: HttpRequest): string {
  const pairs = [...challenge.matchAll(/(\w+)=(?:"([^"]*)"|([^\s,]*))/g)];
  const {
    realm,
    nonce,
    qop,
    opaque,
    algorithm = 'MD5',
  } = Object.fromEntries(pairs.map(([, name, quoted, bare]) => [name, quoted ?? bare]));
  const hash = (...parts: string[]): string =>
    checksum(parts.join(':'), /^sha-256/i.test(algorithm) ? 'sha256' : 'md5');
  const uri = path ?? url.pathname + url.search;
  const cnonce = randomBytes(8).toString('hex');
  const response = hash(
    hash(user, realm, password),
    nonce,
    ...(qop ? ['00000001', cnonce, 'auth'] : []),
    hash(method, uri),
  );
  const quoted = Object.entries({ username: user, realm, nonce, uri, response, opaque, cnonce: qop && cnonce });
  const fields = quoted.filter(([, value]) => value !== undefined).map(([name, value]) => `${name}="${value}"`);
  return `Digest ${[...fields, `algorithm=${algorithm}`, ...(qop ? ['qop=auth', 'nc=00000001'] : [])].join(', ')}`;
}

/** The Authorization header that answers a WWW-Authenticate one, if it offers a scheme that we know. */
export function answerChallenge(challenge: string, login: Login, request: HttpRequest): string | undefined {
  if (/\bdigest\s/i.test(challenge)) return digest(challenge, login, request);
  return /\bbasic\b/i.test(challenge) ? basicAuthorization(login) : undefined;
}
