import { validateHeaderName, validateHeaderValue } from 'node:http';
import { messageOf } from '../../../errors.ts';
import type { Host, Observer } from '../../../host/contract.ts';
import { type Outcome, perform, writtenPath } from '../../../http/client.ts';
import {
  type Exchange,
  type Headers,
  type HttpOptions,
  type HttpRequest,
  RequestFailure,
} from '../../../http/contract.ts';
import { type BodyReader, dialledExchange, intoMemory } from '../../../http/exchange.ts';
import { UnreachableError } from '../../../transport/contract.ts';
import { str } from '../../../values/python.ts';
import type { Dict } from '../../../values/value.ts';
import { ModuleFailure } from '../../contract.ts';
import { type HostSession, openSession } from './session.ts';

const MAX_BODY_BYTES = 64 * 1024 * 1024;

/** A request that a host is to make, as plain data. */
export interface HostRequest<Method extends string = string> {
  readonly url: string;
  readonly method: Method;
  readonly headers: Headers;
  readonly body?: Buffer;
  readonly options: HttpOptions;
}

/** All that may be asked of a server while planning. */
export type ReadingRequest = HostRequest<'GET' | 'HEAD'>;

export function onlyReads(request: HostRequest): request is ReadingRequest {
  return request.method === 'GET' || request.method === 'HEAD';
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

export function parseRequest({ url, method, headers, body }: HostRequest): HttpRequest {
  return { url: parseUrl(url), path: writtenPath(url), method, headers, body };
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

/** Speaks HTTP from the controller, over connections that the host makes. */
function tunnelExchange(session: HostSession, readBody: BodyReader): Exchange {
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

function throughTunnel(session: HostSession, request: HostRequest, readBody?: BodyReader): Promise<Outcome> {
  const reader = readBody ?? intoMemory(MAX_BODY_BYTES, '; save it with get_url');
  return perform(session, tunnelExchange(session, reader), parseRequest(request));
}

export const readThroughTunnel: (
  session: HostSession,
  request: ReadingRequest,
  readBody?: BodyReader,
) => Promise<Outcome> = throughTunnel;

export async function readFromServer(host: Observer, request: ReadingRequest): Promise<Outcome> {
  return throughTunnel(await openSession(host, request.options), request);
}

/** For any method. It takes a `Host`, which no plan has. */
export async function sendToServer(host: Host, request: HostRequest): Promise<Outcome> {
  return throughTunnel(await openSession(host, request.options), request);
}
