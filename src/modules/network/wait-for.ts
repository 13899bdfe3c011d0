import type { Duplex } from 'node:stream';
import { evaluateSuspending } from '../../controller/suspension.ts';
import { expanded } from '../../host/shell.ts';
import { compileRegex } from '../../regex/regex.ts';
import { ForwardingForbidden, UnreachableError } from '../../transport/contract.ts';
import { sh } from '../../transport/script.ts';
import type { PlainObject } from '../../values/plain.ts';
import { type Arguments, defineModule, type ModuleContext, ModuleFailure, type Parameters } from '../contract.ts';
import { describePath } from '../files/file-parameters.ts';
import { networkLibrary } from './http/session.ts';
import { pause, poll, secondsSince, within } from './polling.ts';
import { listConnections, resolveOnHost, TCP_STATES } from './tcp-connections.ts';

/** How much of what a port says, or of the end of a file, is searched. */
const MAX_SEARCHED_BYTES = 32 * 1024 * 1024;
const STATUS_DENIED = 77;

const parameters = {
  host: { type: 'str', default: '127.0.0.1', description: 'The name or address to connect to, from the task’s host.' },
  port: { type: 'int', description: 'The TCP port to wait for.' },
  path: { type: 'path', description: 'The file to wait for.' },
  state: {
    type: 'str',
    default: 'started',
    choices: ['absent', 'drained', 'present', 'started', 'stopped'],
    description: 'Wait for it to be there (`started`, `present`), gone (`stopped`, `absent`) or without connections.',
  },
  search_regex: { type: 'str', description: 'What the file must hold or the port must say.' },
  timeout: {
    type: 'int',
    default: 300,
    description: 'The most seconds to wait. With no port or path, how long to sleep.',
  },
  delay: { type: 'int', default: 0, description: 'Seconds before the first look.' },
  sleep: { type: 'int', default: 1, description: 'Seconds between looks.' },
  connect_timeout: { type: 'int', default: 5, description: 'Seconds to wait for one connection.' },
  exclude_hosts: { type: 'list', elements: 'str', description: 'Peers whose connections `drained` ignores.' },
  active_connection_states: {
    type: 'list',
    elements: 'str',
    default: TCP_STATES.slice(0, 6),
    choices: TCP_STATES,
    description: 'The TCP states that `drained` counts.',
  },
  msg: { type: 'str', description: 'The message to fail with.' },
} as const satisfies Parameters;

type WaitArguments = Arguments<typeof parameters>;
/** The return values of a search, once the condition holds. */
type Probe = () => Promise<PlainObject | undefined>;

/** A pattern that runs away is ended by the signal. */
function search(pattern: string, text: string, signal: AbortSignal | undefined): Promise<PlainObject | undefined> {
  const findGroups = (): PlainObject | undefined => {
    const regex = compileRegex(pattern, { multiline: true });
    const match = regex.search(text);
    const named = [...regex.groupNames.keys()].map((name) => [name, match?.group(name)]);
    return match && { match_groups: match.groups(), match_groupdict: Object.fromEntries(named) };
  };
  return evaluateSuspending(findGroups, { signal });
}

function fileProbe(path: string, { host }: ModuleContext, pattern: string | undefined): Probe {
  const word = expanded(path);
  if (pattern === undefined) return async () => ((await host.query(sh`[ -e ${word} ]`)).status === 0 ? {} : undefined);
  return async () => {
    const { status, stdout } = await host.query(networkLibrary.call('dc_wait_for_tail', word, MAX_SEARCHED_BYTES));
    if (status === STATUS_DENIED) throw new ModuleFailure(`Failed to read ${path}: Permission denied`);
    return status === 0 ? search(pattern, stdout.toString(), host.signal) : undefined;
  };
}

async function searchStream(socket: Duplex, pattern: string, signal: AbortSignal): Promise<PlainObject | undefined> {
  let heard = '';
  for await (const chunk of socket.setEncoding('utf8')) {
    heard += chunk;
    const found = await search(pattern, heard, signal);
    if (found || heard.length > MAX_SEARCHED_BYTES) return found;
  }
  return undefined;
}

function portProbe(args: WaitArguments, context: ModuleContext, pattern: string | undefined, deadline: number): Probe {
  const secondsLeft = (): number => Math.max(1, (deadline - Date.now()) / 1000);
  return async () => {
    const dialling = context.host.dial(args.host, args.port ?? 0).catch((error: unknown) => {
      // Neither says anything about the port.
      if (error instanceof UnreachableError || error instanceof ForwardingForbidden) throw error;
      return undefined;
    });
    const ended = new AbortController();
    try {
      const socket = await within(context, args.connect_timeout, dialling);
      if (!socket || pattern === undefined) return socket && {};
      return await within(
        context,
        secondsLeft(),
        searchStream(socket, pattern, ended.signal).catch(() => undefined),
      );
    } finally {
      ended.abort();
      dialling.then(
        (socket) => socket?.destroy(),
        () => {},
      );
    }
  };
}

async function drainProbe(args: WaitArguments, { host }: ModuleContext): Promise<Probe> {
  const names = [args.host, ...(args.exclude_hosts ?? [])];
  const [local = [], ...excluded] = await Promise.all(names.map((name) => resolveOnHost(host, name)));
  const everywhere = local.includes('0.0.0.0') || local.includes('::');
  return async () => {
    const active = (await listConnections(host)).some(
      ({ localAddress, localPort, remoteAddress, state }) =>
        localPort === args.port &&
        args.active_connection_states.includes(state) &&
        (everywhere || local.includes(localAddress)) &&
        !excluded.flat().includes(remoteAddress),
    );
    return active ? undefined : {};
  };
}

/** What to probe, and how to name it. */
async function conditionOf(args: WaitArguments, context: ModuleContext, deadline: number): Promise<[Probe, string]> {
  const { path, state, search_regex } = args;
  const place = path ?? `${args.host}:${args.port}`;
  if (state === 'drained') return [await drainProbe(args, context), `${place} to drain`];
  const gone = state === 'stopped' || state === 'absent';
  // Otherwise a slow login would pass for a port that does not answer.
  if (gone && !path) await context.host.query(sh`:`);
  if (gone && search_regex !== undefined)
    context.warn(`'search_regex' has no effect with state=${state}, as in Ansible.`);
  const pattern = gone ? undefined : search_regex;
  const present = path ? fileProbe(path, context, pattern) : portProbe(args, context, pattern, deadline);
  if (gone)
    return [async () => ((await present()) ? undefined : {}), `${place} ${path ? 'to be absent.' : 'to stop.'}`];
  if (search_regex !== undefined) return [present, `search string ${search_regex} in ${place}`];
  return [present, path ? `file ${path}` : place];
}

function checkCombination({ path, port, state, exclude_hosts, search_regex }: WaitArguments): void {
  if (path && ['stopped', 'drained'].includes(state)) {
    throw new ModuleFailure(`state=${state} should only be used for checking a port in the wait_for module`);
  }
  if (exclude_hosts && state !== 'drained') throw new ModuleFailure('exclude_hosts should only be with state=drained');
  if (port !== undefined && (port < 0 || port > 65_535)) throw new ModuleFailure(`${port} is not a TCP port.`);
  if (search_regex !== undefined) compileRegex(search_regex, { multiline: true });
}

export default defineModule({
  name: 'ansible.builtin.wait_for',
  summary: 'Waits for a port, a file or a text in either.',
  notes: ['Ports are reached through the SSH connection, so the host must allow TCP forwarding.'],
  parameters,
  mutuallyExclusive: [['path', 'port']],
  returns: {
    elapsed: 'The seconds waited.',
    match_groups: 'The groups of `search_regex`.',
    match_groupdict: 'Its named groups.',
  },
  withoutDryRun: { msg: 'remote module (wait_for) does not support check mode' },
  async plan(args, context) {
    checkCombination(args);
    const { state, port = null, path = null, search_regex = null } = args;
    const start = Date.now();
    await pause(context, args.delay);
    let found: PlainObject | undefined = {};
    if (port || path) {
      const deadline = start + args.timeout * 1000;
      const [probe, subject] = await conditionOf(args, context, deadline);
      found = await poll(
        context,
        { subject, timeoutSeconds: (deadline - Date.now()) / 1000, intervalSeconds: args.sleep },
        probe,
      );
      if (!found)
        throw new ModuleFailure(args.msg ?? `Timeout when waiting for ${subject}`, { elapsed: secondsSince(start) });
    } else {
      context.progress(`waiting ${args.timeout} s`);
      await pause(context, args.timeout);
    }
    const elapsed = secondsSince(start);
    const file = path ? await context.host.observe(path) : undefined;
    const place = { path: file?.path ?? null, ...describePath(file?.facts) };
    return {
      result: { state, port, search_regex, match_groups: [], match_groupdict: {}, ...found, ...place, elapsed },
    };
  },
});
