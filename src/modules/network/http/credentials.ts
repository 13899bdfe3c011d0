import { createHash, randomBytes } from 'node:crypto';
import { basicCredentials, type Login } from '../../../values/http.ts';
import type { HttpRequest } from './contract.ts';

export const basic = ({ user, password }: Login): string => basicCredentials(`${user}:${password}`);

/** RFC 7616, with `auth` as the only quality of protection. */
function digest(challenge: string, { user, password }: Login, { url, method }: HttpRequest): string {
  const pairs = [...challenge.matchAll(/(\w+)=(?:"([^"]*)"|([^\s,]*))/g)];
  const {
    realm,
    nonce,
    qop,
    opaque,
    algorithm = 'MD5',
  } = Object.fromEntries(pairs.map(([, name, quoted, bare]) => [name, quoted ?? bare]));
  const hash = (...parts: string[]): string =>
    createHash(/^sha-256/i.test(algorithm) ? 'sha256' : 'md5')
      .update(parts.join(':'))
      .digest('hex');
  const uri = url.pathname + url.search;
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
  return /\bbasic\b/i.test(challenge) ? basic(login) : undefined;
}
