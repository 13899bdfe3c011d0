import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { untilAborted } from '../controller/suspension.ts';
import { UserError } from '../errors.ts';
import { dumpJson, parseJson } from '../formats/json.ts';
import { packageRoot } from '../package-root.ts';
import { asDict } from '../values/callable.ts';
import type { Dict, Value } from '../values/value.ts';
import { endWithUs } from './process-groups.ts';

/** A helper costs a start of Ansible, so another is started only when none has come free for this long. */
const PATIENCE_MS = 250;
/** Helpers that wait for our answer to a question do not count, since the answer may need one more. */
const MAX_COMPUTING = 16;

/** Answers what a plugin asks while it runs. */
export type Answerer = (question: Dict) => Promise<Value>;

/** A Python process that runs plugins, one at a time. It ends when we do. */
export class HelperProcess {
  isComputing = false;
  private readonly child: ChildProcess;
  private readonly requests: Socket;
  private readonly replies: Socket;
  private readonly lines: AsyncIterator<string>;
  private readonly letGo: (() => void) | undefined;

  constructor(
    private readonly python: string,
    environment: NodeJS.ProcessEnv,
  ) {
    // In a process group of its own, so that what a plugin has started can be ended with it.
    this.child = spawn(python, ['-B', join(packageRoot, 'src/python/plugins-helper.py')], {
      env: { ...process.env, ...environment },
      stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
      detached: true,
    });
    if (this.child.pid) this.letGo = endWithUs(this.child.pid);
    this.child.once('exit', () => this.letGo?.());
    [this.requests, this.replies] = [this.child.stdio[3] as Socket, this.child.stdio[4] as Socket];
    // Any failure shows as the end of the replies.
    for (const part of [this.child, this.requests, this.replies]) part.on('error', () => {}).unref();
    this.lines = createInterface({ input: this.replies })[Symbol.asyncIterator]();
  }

  /** Sends a request, answers the questions that come back, and gives the final reply. */
  async converse(request: Dict, answer?: Answerer): Promise<Dict> {
    let reply = await this.exchange(request);
    for (let question = reply.get('question'); question; question = reply.get('question')) {
      reply = await this.exchange((await answer?.(asDict(question))) ?? []);
    }
    return reply;
  }

  end(): void {
    const { pid, exitCode, signalCode } = this.child;
    if (this.isComputing && pid !== undefined && exitCode === null && signalCode === null)
      process.kill(-pid, 'SIGKILL');
    this.letGo?.();
    this.requests.destroy();
  }

  private async exchange(message: Value): Promise<Dict> {
    this.isComputing = true;
    this.replies.ref();
    this.requests.write(`${dumpJson(message)}\n`);
    const line = await this.lines.next().catch(() => undefined);
    this.replies.unref();
    this.isComputing = false;
    if (line && !line.done) return asDict(parseJson(line.value));
    throw new UserError(`The Python process that runs plugins (${this.python}) has ended`, {
      hint: "A plugin may have crashed it. Check also that 'ansible --version' works.",
    });
  }
}

interface Waiter {
  resolve(helper: HelperProcess): void;
  reject(error: unknown): void;
}

/** The helpers of one run: one as a rule, and more while a plugin is slow or waits for another. */
export class HelperPool {
  private readonly all = new Set<HelperProcess>();
  private readonly idle: HelperProcess[] = [];
  /** The latest goes first, since an earlier one may be waiting for it. */
  private readonly waiters: Waiter[] = [];
  private isStarting = false;
  private patience: NodeJS.Timeout | undefined;

  constructor(
    private readonly create: () => HelperProcess,
    private readonly prepare: (helper: HelperProcess) => Promise<unknown>,
  ) {}

  /** A helper whose request fails or is given up is ended, since it may be anywhere in its work. */
  async converse(request: Dict, signal: AbortSignal, answer?: Answerer): Promise<Dict> {
    const helper = await this.take(signal);
    try {
      const reply = await untilAborted(helper.converse(request, answer), signal);
      this.idle.push(helper);
      return reply;
    } catch (error) {
      this.drop(helper);
      throw error;
    } finally {
      this.dispatch();
    }
  }

  close(): void {
    clearTimeout(this.patience);
    this.idle.length = 0;
    for (const helper of this.all) this.drop(helper);
  }

  private take(signal: AbortSignal): Promise<HelperProcess> {
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        this.waiters.splice(this.waiters.indexOf(waiter), 1);
        reject(signal.reason);
      };
      const served =
        <T>(settle: (value: T) => void) =>
        (value: T) => {
          signal.removeEventListener('abort', leave);
          settle(value);
        };
      const waiter: Waiter = { resolve: served(resolve), reject: served(reject) };
      signal.addEventListener('abort', leave, { once: true });
      this.waiters.push(waiter);
      this.dispatch();
    });
  }

  private dispatch(): void {
    while (this.idle.length > 0 && this.waiters.length > 0)
      this.waiters.pop()?.resolve(this.idle.pop() as HelperProcess);
    clearTimeout(this.patience);
    if (this.waiters.length === 0 || this.isStarting) return;
    if (this.all.size === 0) void this.grow();
    else this.patience = setTimeout(() => this.growIfAllowed(), PATIENCE_MS);
  }

  private growIfAllowed(): void {
    const computing = [...this.all].filter((helper) => helper.isComputing).length;
    if (this.waiters.length > 0 && computing < MAX_COMPUTING) void this.grow();
    else this.dispatch();
  }

  private async grow(): Promise<void> {
    const helper = this.create();
    this.all.add(helper);
    this.isStarting = true;
    try {
      await this.prepare(helper);
      this.idle.push(helper);
    } catch (error) {
      this.drop(helper);
      for (const waiter of this.waiters.splice(0)) waiter.reject(error);
    }
    this.isStarting = false;
    this.dispatch();
  }

  private drop(helper: HelperProcess): void {
    this.all.delete(helper);
    helper.end();
  }
}
