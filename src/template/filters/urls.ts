import { unescape as percentDecode } from 'node:querystring';
import { UserError } from '../../errors.ts';
import { asText } from '../../values/callable.ts';
import { dictFromPlain } from '../../values/plain.ts';
import { isIterable, str, truthy } from '../../values/python.ts';
import { define, type FunctionTable, simple } from './define.ts';
import { pairsOf } from './dicts.ts';

const PARTS = ['fragment', 'hostname', 'netloc', 'password', 'path', 'port', 'query', 'scheme', 'username'] as const;
const URL_PATTERN = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is;
const AUTHORITY = /^(?:([^:]*)(?::(.*))?@)?(?:\[([^\]]*)\]|([^:]*))(?::(.*))?$/s;
const HIGHEST_PORT = 65535;

/** Python's `urlsplit`, which unlike `URL` takes any text and normalises nothing. */
export function splitUrl(url: string): {
  scheme: string;
  netloc: string;
  path: string;
  query: string;
  fragment: string;
} {
  const cleaned = url.replace(/^[\0- ]+|[\t\r\n]/g, '');
  const [, scheme = '', netloc = '', path = '', query = '', fragment = ''] = URL_PATTERN.exec(cleaned) ?? [];
  return { scheme: scheme.toLowerCase(), netloc, path, query, fragment };
}

const urlsplit = define({ query: '' }, (input, { query }) => {
  const url = splitUrl(asText(input));
  const [, username = null, password = null, bracketed, bare, port] = AUTHORITY.exec(url.netloc) ?? [];
  if (port && !(/^\d+$/.test(port) && Number(port) <= HIGHEST_PORT)) throw new UserError('the URL has an invalid port');
  const hostname = (bracketed ?? bare)?.replace(/^[^%]*/, (name) => name.toLowerCase()) || null;
  const parts = { ...url, username, password, hostname, port: port ? BigInt(port) : null };
  if (!truthy(query)) return dictFromPlain(Object.fromEntries(PARTS.map((part) => [part, parts[part]])));
  const wanted = PARTS.find((part) => part === query);
  if (!wanted)
    throw new UserError(`unknown URL component '${str(query)}'`, { hint: `Use one of ${PARTS.join(', ')}.` });
  return parts[wanted];
});

function percentEncode(text: string, unsafe: RegExp): string {
  return text.replace(unsafe, (run) => Buffer.from(run).toString('hex').toUpperCase().replace(/../g, '%$&'));
}

export const urlFilters: FunctionTable = {
  urldecode: simple((input) => percentDecode(asText(input).replaceAll('+', ' '))),
  urlencode: simple((input) => {
    if (typeof input === 'string' || !isIterable(input)) return percentEncode(str(input), /[^\w.~/-]+/g);
    return pairsOf(input)
      .map((pair) => pair.map((part) => percentEncode(str(part), /[^\w.~ -]+/g).replaceAll(' ', '+')).join('='))
      .join('&');
  }),
  urlsplit,
};
