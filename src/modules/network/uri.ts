import { posix } from 'node:path';
import { parseJson } from '../../formats/json.ts';
import type { Observer, PathState } from '../../host/contract.ts';
import { cookieHeader, describeStatus, type Outcome } from '../../http/client.ts';
import { RequestFailure } from '../../http/contract.ts';
import { Exact, type PlainObject } from '../../values/plain.ts';
import { defineProcedure } from '../changes/opaque.ts';
import {
  type Arguments,
  defineModule,
  type ModuleContext,
  ModuleFailure,
  type Parameters,
  type Plan,
} from '../contract.ts';
import { readLocalFile } from '../files/local-source.ts';
import { returning } from '../returning.ts';
import { fileNameOf, NOT_MODIFIED } from './http/download.ts';
import { httpOptionsOf, httpParameters } from './http/parameters.ts';
import { type HostRequest, headersOf, onlyReads, parseUrl, readFromServer, sendToServer } from './http/request.ts';
import { planKeptFile, planSavedFile, type Saving } from './http/saving.ts';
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
): Promise<HostRequest> {
  const method = args.method.toUpperCase();
  if (!/^[A-Z]+$/.test(method))
    throw new ModuleFailure("Parameter 'method' needs to be a single word in uppercase, like GET or POST.");
  const readFile = async (path: string): Promise<Buffer> =>
    readLocalFile(await context.templar.requireFile('files', path), context);
  // As JSON, Ansible sends no body as `null`.
  const absent = args.body_format === 'json' ? null : undefined;
  const encoded = await encodeBody(args.body ?? absent, args.body_format, readFile);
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
  return { url: args.url, method, headers, body, options: httpOptionsOf(args) };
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

async function planSaving(
  context: ModuleContext,
  args: UriArguments,
  dest: PathState,
  outcome: Outcome,
  result: PlainObject,
): Promise<Plan> {
  const { host } = context;
  const literal = dest.facts?.kind === 'directory';
  const path = literal ? posix.join(dest.absolutePath, fileNameOf(outcome)) : (args.dest ?? dest.path);
  const keeping = async (): Promise<Saving> => {
    const [named, target] = await Promise.all([
      host.observe(path, { literal }),
      host.observe(path, { literal, follow: true, flags: args.attributes !== undefined }),
    ]);
    return planKeptFile(context, args, { named, target });
  };
  const { named, changes, describe } = await (outcome.status === NOT_MODIFIED
    ? keeping()
    : planSavedFile(context, args, path, outcome.body, literal));
  if (args.unsafe_writes && changes.some(({ type }) => type === 'write'))
    context.warn(`'unsafe_writes' holds for ${named.path}. Ansible's uri ignores it.`);
  return {
    changes,
    resultSoFar: result,
    result: (outcomes) => ({
      ...result,
      // As in Ansible, a body that came counts as a change even if the file had it already.
      changed: outcome.status !== NOT_MODIFIED || changes.length > 0,
      path: literal ? posix.join(dest.path, fileNameOf(outcome)) : named.path,
      ...describe(outcomes),
    }),
  };
}

/** A request that gets no response has the status -1, which a task may accept. */
interface Answer {
  readonly outcome: Outcome | RequestFailure;
  readonly elapsed: number;
}

async function answerTo(request: Promise<Outcome>): Promise<Answer> {
  const start = Date.now();
  const outcome = await request.catch((error: unknown) => {
    if (error instanceof RequestFailure) return error;
    throw error;
  });
  return { outcome, elapsed: secondsSince(start) };
}

const sendRequest = defineProcedure('uri', (request: HostRequest, host) => answerTo(sendToServer(host, request)));

function judge(
  context: ModuleContext,
  args: UriArguments,
  dest: PathState | undefined,
  { outcome, elapsed }: Answer,
): Plan | Promise<Plan> {
  const failed = outcome instanceof RequestFailure;
  if (args.src !== undefined && !failed && outcome.isBodyResent)
    context.warn("'src' was sent again after a redirect, where Ansible would time out.");
  const result: PlainObject = {
    ...(failed
      ? {
          changed: false,
          status: -1,
          msg: `Request failed: ${outcome.message}`,
          url: args.url,
          redirected: false,
          content: args.return_content ? '' : undefined,
        }
      : describeResponse(outcome, args)),
    elapsed,
  };
  if (!args.status_code.includes(Number(result.status))) {
    const message = `Status code was ${result.status} and not [${args.status_code.join(', ')}]: ${result.msg}`;
    throw new ModuleFailure(message, { ...result, msg: undefined }, failed ? outcome.hint : undefined);
  }
  if (!dest || failed) return { result };
  return planSaving(context, args, dest, outcome, result).catch((error: unknown) => {
    throw returning(error, result);
  });
}

async function reasonToSkip(host: Observer, { creates, removes }: UriArguments): Promise<string | undefined> {
  const [created, removable] = await Promise.all(
    [creates, removes].map((path) => (path ? host.observe(path, { follow: true }) : undefined)),
  );
  if (created?.facts) return `skipped, since '${created.path}' exists`;
  return removable && !removable.facts ? `skipped, since '${removable.path}' does not exist` : undefined;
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
  withoutDryRun: { msg: 'This action (uri) does not support check mode.' },
  returnsNoDiff: true,
  async plan(args, context) {
    const { host } = context;
    if (context.givenArguments.has('username')) context.warn("Ansible's uri refuses 'username'. Write 'url_username'.");
    const [stdout, dest] = await Promise.all([
      reasonToSkip(host, args),
      args.dest === undefined ? undefined : host.observe(args.dest, { follow: true }),
    ]);
    if (stdout) return { result: { stdout } };
    const request = await buildRequest(args, context, dest);
    if (onlyReads(request)) return judge(context, args, dest, await answerTo(readFromServer(host, request)));
    const change = sendRequest({ summary: `send ${args.method} to ${parseUrl(args.url).host}` }, request);
    return {
      changes: [change],
      next(outcomes) {
        const answer = outcomes.of(change);
        return answer ? judge(context, args, dest, answer) : {};
      },
    };
  },
});
