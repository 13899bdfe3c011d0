import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, UserError } from '../errors.ts';
import { dumpJson, parseJson } from '../formats/json.ts';
import { asRequestFailure, type ServerAgent } from '../http/agent.ts';
import { DialFailure, LinkFailure } from '../http/contract.ts';
import { UnreachableError } from '../transport/contract.ts';
import { type Dict, isDict, type Value } from '../values/value.ts';
import { ApiError, isTransient, NoAnswerError } from './api-error.ts';
import type { Endpoint } from './endpoint.ts';
import { dictAt, textAt, withField } from './fields.ts';

export type Query = Readonly<Record<string, string | undefined>>;

export interface ReadRequest {
  readonly path: string;
  readonly query?: Query;
  /**
   * When a failed request is sent again: `always` if twice does no harm (the default), `if-unseen` only where the
   * server cannot have acted on it, `never` for callers that have a loop of their own.
   */
  readonly retry?: 'always' | 'if-unseen' | 'never';
  readonly timeoutMs?: number;
}

export interface WriteRequest extends ReadRequest {
  readonly method: 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly body: Value;
  readonly contentType?: string;
}

type ApiRequest = ReadRequest & Partial<WriteRequest>;

/** The client as a plan has it. */
export type ApiReader = Omit<ApiClient, 'write'>;

/** The task on whose behalf requests are made. */
export interface Caller {
  readonly signal?: AbortSignal;
  warn(message: string): void;
  progress(message: string): void;
}

/** The server gives up on a request after 60 seconds, and its own message is the better one. */
const WRITE_TIMEOUT_MS = 65_000;
const READ_TIMEOUT_MS = 30_000;
const RETRY_DELAYS_MS = [100, 400, 1000, 2000, 4000];
/** No new attempt starts later than this after the first. */
const RETRY_WINDOW_MS = 45_000;
const MAX_RETRY_AFTER_MS = 10_000;
const MAX_QUOTED_CHARACTERS = 300;

export class ApiClient {
  private readonly warned = new Set<string>();

  constructor(
    readonly endpoint: Endpoint,
    private readonly agent: ServerAgent,
    readonly caller: Caller,
  ) {}

  get(call: ReadRequest): Promise<Dict> {
    return this.send(call);
  }

  write(call: WriteRequest): Promise<Dict> {
    return this.send(call);
  }

  /** What the server would answer to the write. */
  dryRun(call: WriteRequest): Promise<Dict> {
    // The server reads the options of a deletion from its body alone.
    const body = call.method === 'DELETE' ? withField(dictAt(call.body), ['dryRun'], ['All']) : call.body;
    return this.send({ ...call, body, query: { ...call.query, dryRun: 'All' } });
  }

  private async send(call: ApiRequest): Promise<Dict> {
    const giveUp = Date.now() + RETRY_WINDOW_MS;
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.sendOnce(call);
      } catch (error) {
        const delay = RETRY_DELAYS_MS[attempt];
        if (delay === undefined || Date.now() > giveUp || !mayRetry(call, error)) throw error;
        this.caller.progress(`retrying: ${messageOf(error)}`);
        const asked = error instanceof ApiError ? error.retryAfterSeconds * 1000 : 0;
        await this.pause(Math.max(delay, Math.min(asked, MAX_RETRY_AFTER_MS)));
      }
    }
  }

  /** The JSON lines of an answer, as they come. */
  async *stream(call: ReadRequest): AsyncGenerator<Dict> {
    const deadline = deadlineOf(call);
    try {
      const response = await this.open(call, deadline);
      let unfinished = '';
      for await (const chunk of response.setEncoding('utf8')) {
        const lines = (unfinished + chunk).split('\n');
        unfinished = lines.pop() ?? '';
        for (const line of lines) if (line) yield this.decode(line);
      }
    } catch (error) {
      throw this.explain(error, deadline);
    }
  }

  async pause(milliseconds: number): Promise<void> {
    const { signal } = this.caller;
    await sleep(milliseconds, undefined, { signal }).catch(() => signal?.throwIfAborted());
  }

  private async sendOnce(call: ApiRequest): Promise<Dict> {
    const deadline = deadlineOf(call);
    try {
      return this.decode(await text(await this.open(call, deadline)));
    } catch (error) {
      throw this.explain(error, deadline);
    }
  }

  private async open(call: ApiRequest, deadline: AbortSignal): Promise<IncomingMessage> {
    const url = new URL(this.endpoint.server + call.path);
    for (const [name, value] of Object.entries(call.query ?? {})) if (value) url.searchParams.set(name, value);
    const body = call.body === undefined ? undefined : Buffer.from(dumpJson(call.body, { ensureAscii: false }));
    const response = await this.agent.send({
      body,
      signal: AbortSignal.any([deadline, ...(this.caller.signal ? [this.caller.signal] : [])]),
      method: call.method ?? 'GET',
      path: url.pathname + url.search,
      headers: {
        ...this.endpoint.headers,
        host: url.host,
        accept: 'application/json',
        'user-agent': 'deployctl',
        ...(body && { 'content-type': call.contentType ?? 'application/json', 'content-length': body.length }),
      },
    });
    this.passOnWarnings(response);
    if ((response.statusCode ?? 0) >= 300) throw refusal(response, await text(response));
    return response;
  }

  private decode(body: string): Dict {
    const answer = parseMapping(body);
    if (answer) return answer;
    throw new UserError(`${this.endpoint.server} did not answer in JSON.`, { hint: 'Is it a Kubernetes API server?' });
  }

  /** The server names unknown fields and deprecated versions in `Warning` headers. */
  private passOnWarnings(response: IncomingMessage): void {
    for (const header of response.headersDistinct.warning ?? []) {
      const message = /^299 \S+ "(.*)"$/.exec(header)?.[1]?.replace(/\\(.)/g, '$1');
      if (!message || this.warned.has(message)) continue;
      this.warned.add(message);
      this.caller.warn(message);
    }
  }

  private explain(error: unknown, deadline: AbortSignal): unknown {
    const { signal } = this.caller;
    if (signal?.aborted) return signal.reason;
    if (error instanceof UserError && error.cause instanceof UnreachableError) return error.cause;
    if (error instanceof UserError && !(error instanceof LinkFailure)) return error;
    const cause = asRequestFailure(error, deadline.aborted);
    return new NoAnswerError(`No answer from the API server at ${this.endpoint.server}: ${cause.message}`, {
      cause,
      hint: cause.hint,
    });
  }
}

function deadlineOf({ method, timeoutMs }: ApiRequest): AbortSignal {
  return AbortSignal.timeout(timeoutMs ?? (method ? WRITE_TIMEOUT_MS : READ_TIMEOUT_MS));
}

function mayRetry({ retry = 'always' }: ApiRequest, error: unknown): boolean {
  if (retry !== 'if-unseen') return retry === 'always' && isTransient(error);
  if (error instanceof ApiError) return error.status === 429;
  return error instanceof NoAnswerError && error.cause instanceof DialFailure;
}

function parseMapping(body: string): Dict | undefined {
  try {
    const value = parseJson(body);
    return isDict(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function refusal({ statusCode = 0, statusMessage = '', headers }: IncomingMessage, body: string): ApiError {
  const details = parseMapping(body) ?? new Map();
  const message = textAt(details, 'message') ?? body.trim().slice(0, MAX_QUOTED_CHARACTERS);
  const retryAfter = Number(headers['retry-after']) || 0;
  return new ApiError(`${message} (${statusCode} ${statusMessage})`, statusCode, statusMessage, details, retryAfter);
}
