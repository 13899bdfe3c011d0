import { posix } from 'node:path';
import { planAttributes } from '../../host/changes/attributes.ts';
import { planWrite } from '../../host/changes/write.ts';
import type { Host, PathState } from '../../host/contract.ts';
import { cookieHeader, describeStatus, type Outcome, perform } from '../../http/client.ts';
import { type HttpRequest, RequestFailure } from '../../http/contract.ts';
import { parseJson } from '../../values/json.ts';
import { Exact, type PlainObject } from '../../values/plain.ts';
import { type Arguments, defineModule, type ModuleContext, ModuleFailure, type Parameters } from '../contract.ts';
import { attributesOf, describePath, writeOptionsOf } from '../files/file-parameters.ts';
import { fileNameOf } from './http/download.ts';
import { httpParameters } from './http/parameters.ts';
import { headersOf, parseUrl } from './http/request.ts';
import { openSession, tunnelExchange } from './http/session.ts';
import { secondsSince } from './polling.ts';
import { encodeBody } from './request-body.ts';

const parameters = {
  ...httpParameters,
  method: { type: 'str', default: 'GET', description: 'The HTTP method.' },
  body: { type: 'raw', description: 'The body of the request.' },
  body_format: {
    type: 'str',
    default: 'raw',
    choices: ['form-urlencoded', 'json', 'raw', 'form-multipart'],
    description: 'How `body` is encoded.',
  },
  src: { type: 'path', description: 'A file to send as the body.' },
  remote_src: { type: 'bool', default: false, description: '`src` is on the host, not on the controller.' },
  status_code: { type: 'list', elements: 'int', default: [200], description: 'The statuses that count as success.' },
  return_content: { type: 'bool', default: false, description: 'Return the body as `content`.' },
  dest: { type: 'path', description: 'A file or folder on the host to save the body in.' },
  force: { type: 'bool', default: false, description: 'Ask caches on the way for a fresh copy.' },
  follow_redirects: {
    type: 'str',
    default: 'safe',
    choices: ['all', 'no', 'none', 'safe', 'urllib2', 'yes'],
    description: 'Which redirects to follow. `safe` follows those of GET and HEAD.',
  },
  ca_path: { type: 'path', description: 'A PEM file on the host with the authorities to trust.' },
  timeout: { type: 'int', default: 30, description: 'Seconds of silence after which the request fails.' },
  creates: { type: 'path', description: 'Do nothing if this path exists.' },
  removes: { type: 'path', description: 'Do nothing unless this path exists.' },
} as const satisfies Parameters;

type UriArguments = Arguments<typeof parameters>;

async function buildRequest(
  args: UriArguments,
  context: ModuleContext,
  dest: PathState | undefined,
): Promise<HttpRequest> {
  const method = args.method.toUpperCase();
  if (!/^[A-Z]+$/.test(method))
    throw new ModuleFailure("Parameter 'method' needs to be a single word in uppercase, like GET or POST.");
  const readFile = async (path: string): Promise<Buffer> =>
    context.templates.readFile(await context.templar.requireFile('files', path));
  const encoded = await encodeBody(args.body, args.body_format, readFile);
  let body = encoded.bytes;
  if (args.src !== undefined) {
    body = args.remote_src
      ? (await context.host.observe(args.src, { follow: true, content: true })).facts?.content
      : await readFile(args.src);
    if (!body) throw new ModuleFailure(`Unable to open source file ${args.src}`);
  }
  const type = encoded.type ?? (body && 'application/x-www-form-urlencoded');
  const headers = {
    ...(type && { 'content-type': type }),
    ...(body && { 'content-length': String(body.length) }),
    ...(args.force && { 'cache-control': 'no-cache' }),
    ...(!args.force &&
      dest?.facts?.kind === 'file' && { 'if-modified-since': new Date(dest.facts.mtime * 1000).toUTCString() }),
    ...headersOf(args.headers, args.http_agent),
    ...(type && args.body_format === 'form-multipart' && { 'content-type': type }),
  };
  return { ...parseUrl(args.url), method, headers, body };
}

function describeResponse(outcome: Outcome, { return_content, url }: UriArguments): PlainObject {
  const type = outcome.headers['content-type'] ?? '';
  const content = outcome.body.toString(/charset="?(iso-8859-1|latin-?1)\b/i.test(type) ? 'latin1' : 'utf8');
  let json: Exact | undefined;
  try {
    if (/[/+](json|javascript)\s*([;,]|$)/i.test(type)) json = new Exact(parseJson(content));
  } catch {
    // A body that is not what its type says is simply not parsed.
  }
  const { location } = outcome.headers;
  return {
    // A server's headers must not pass for the return values that the engine acts on.
    ...Object.fromEntries(
      Object.entries(outcome.headers)
        .map(([name, value]) => [name.replaceAll('-', '_'), value])
        .filter(([name = '']) => !/^(_?ansible_|failed$|skipped$|unreachable$|rc$)/.test(name)),
    ),
    location: location && URL.canParse(location, outcome.url.href) ? new URL(location, outcome.url).href : location,
    changed: false,
    status: outcome.status,
    msg: describeStatus(outcome),
    url: outcome.redirected ? outcome.url.href : url,
    redirected: outcome.redirected,
    cookies: new Map(outcome.jar),
    cookies_string: cookieHeader(outcome.jar),
    content: return_content ? content : undefined,
    json,
  };
}

async function save(host: Host, args: UriArguments, dest: PathState, outcome: Outcome): Promise<PlainObject> {
  const path =
    dest.facts?.kind === 'directory' ? posix.join(dest.absolutePath, fileNameOf(outcome)) : dest.absolutePath;
  const state = await host.observe(path, {
    literal: true,
    follow: true,
    sha1: true,
    flags: args.attributes !== undefined,
  });
  const change = await (outcome.status === 304
    ? planAttributes(host, state, attributesOf(args))
    : planWrite(host, state, outcome.body, writeOptionsOf(args)));
  await change?.apply(host);
  return { changed: change !== undefined, path, ...describePath(change?.outcome ?? state.facts) };
}

async function send(args: UriArguments, context: ModuleContext): Promise<PlainObject> {
  const { host } = context;
  const [session, dest] = await Promise.all([
    openSession(host, args),
    args.dest === undefined ? undefined : host.observe(args.dest, { follow: true }),
  ]);
  const request = await buildRequest(args, context, dest);
  const start = Date.now();
  const outcome = await perform(session, tunnelExchange(session), request).catch((error: unknown) => {
    if (error instanceof RequestFailure) return error;
    throw error;
  });
  const failed = outcome instanceof RequestFailure;
  const result: PlainObject = {
    ...(failed
      ? {
          status: -1,
          msg: `Request failed: ${outcome.message}`,
          url: args.url,
          redirected: false,
          content: args.return_content ? '' : undefined,
        }
      : describeResponse(outcome, args)),
    elapsed: secondsSince(start),
  };
  if (!args.status_code.includes(Number(result.status))) {
    const message = `Status code was ${result.status} and not [${args.status_code.join(', ')}]: ${result.msg}`;
    throw new ModuleFailure(message, { ...result, msg: undefined }, failed ? outcome.hint : undefined);
  }
  return { changed: false, ...result, ...(dest && !failed ? await save(host, args, dest, outcome) : {}) };
}

async function reasonToSkip(host: Host, { creates, removes }: UriArguments): Promise<string | undefined> {
  const [created, removable] = await Promise.all(
    [creates, removes].map((path) => (path ? host.observe(path, { follow: true }) : undefined)),
  );
  if (created?.facts) return `skipped, since '${creates}' exists`;
  return removable && !removable.facts ? `skipped, since '${removes}' does not exist` : undefined;
}

export default defineModule({
  name: 'ansible.builtin.uri',
  summary: 'Makes an HTTP request from the host.',
  notes: [
    'The controller speaks HTTP through the SSH connection, so the host must allow TCP forwarding.',
    'Credentials and cookies are not sent on to another server that a redirect leads to.',
  ],
  parameters,
  unsupported: ['unix_socket', 'use_gssapi'],
  mutuallyExclusive: [['body', 'src']],
  returns: {
    status: 'The HTTP status, or -1 if no response came. Each header is returned too, as in `content_type`.',
    json: 'The parsed body, if it is JSON.',
    content: 'The body, with `return_content`.',
    url: 'Where the redirects ended.',
    cookies: 'The cookies that were set.',
  },
  async plan(args, context) {
    if (context.checkMode) return { result: { skipped: true, msg: 'This action (uri) does not support check mode.' } };
    const stdout = await reasonToSkip(context.host, args);
    if (stdout) return { result: { stdout } };
    if (/^(GET|HEAD)$/i.test(args.method) && args.dest === undefined) return { result: await send(args, context) };
    let result: PlainObject = {};
    const apply = async (): Promise<void> => {
      result = await send(args, context);
    };
    return {
      changes: [{ kind: 'command', summary: `send ${args.method} to ${parseUrl(args.url).url.host}`, apply }],
      result: () => result,
    };
  },
});
