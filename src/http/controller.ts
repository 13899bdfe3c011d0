import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { connect, type NetConnectOpts, type Socket } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../errors.ts';
import { type Outcome, perform } from './client.ts';
import { type HttpOptions, type HttpRequest, RequestFailure, type Session } from './contract.ts';
import { dialledExchange, intoMemory } from './exchange.ts';

export interface ControllerOptions extends HttpOptions {
  readonly maxBytes: number;
  /** Takes the place of the URL's host and port, and of any proxy. */
  readonly unix_socket?: string;
}

function proxyVariables(): Session['proxyVariables'] {
  const variable = (name: string): string | undefined => process.env[name] || process.env[name.toUpperCase()];
  // Python, and so Ansible, speaks plain HTTP to a proxy that is written with https://.
  const proxy = (name: string): string | undefined => variable(name)?.replace(/^https:/, 'http:');
  return { http_proxy: proxy('http_proxy'), https_proxy: proxy('https_proxy'), no_proxy: variable('no_proxy') };
}

function readNetrc(): Promise<string> {
  return readFile(process.env.NETRC ?? join(homedir(), '.netrc'), 'utf8').catch(() => '');
}

async function openSocket(address: NetConnectOpts): Promise<Socket> {
  const socket = connect(address);
  await once(socket, 'connect');
  return socket;
}

/** Makes a request from the controller itself, by its proxy variables, .netrc and certificate authorities. */
export async function requestFromController(
  request: HttpRequest,
  options: ControllerOptions,
  signal?: AbortSignal,
): Promise<Outcome> {
  const { unix_socket: path } = options;
  // A connection that is still being made when the request ends would keep the process alive.
  const ended = new AbortController();
  const session: Session = {
    options,
    signal,
    dial: (host, port) => openSocket({ ...(path ? { path } : { host, port }), signal: ended.signal }),
    proxyVariables: path ? {} : proxyVariables(),
    netrc: options.use_netrc ? await readNetrc() : '',
    readFile: (file) => readFile(file, 'utf8').catch((error) => Promise.reject(new RequestFailure(messageOf(error)))),
    readAuthorities: async () => undefined,
  };
  try {
    return await perform(session, dialledExchange(session, intoMemory(options.maxBytes)), request);
  } finally {
    ended.abort();
  }
}
