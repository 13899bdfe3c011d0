import type { Duplex } from 'node:stream';
import pLimit from 'p-limit';
import { type Become, BecomeError, type Reply, type Request } from './contract.ts';
import { OutdatedShell } from './exchange.ts';
import { type Link, SessionRefusedError } from './link.ts';
import { sharedPart, type Writes } from './login.ts';
import type { Script } from './script.ts';
import { Shell } from './shell.ts';
import { startShell } from './start-shell.ts';
import { unlessAborted } from './unless-aborted.ts';

/** Most requests end sooner than a shell starts, so one that finds its user's shells busy waits this long first. */
const PATIENCE_MS = 30;

/** How long the ending of a request may take, should the link have been cut too. */
const INTERVENTION_MS = 20_000;

/** The request has not run, because a new connection would log in with other groups, limits or variables. */
export class OutdatedLogin extends Error {}

interface Waiter {
  resolve(shell: Shell): void;
  reject(reason: unknown): void;
}

/** The shells of one user. */
interface Group {
  readonly become: Become | undefined;
  readonly idle: Shell[];
  readonly waiters: Waiter[];
  busy: number;
  starting: number;
  terminal: boolean;
  /** What its latest shell saw of the files that a login reads. */
  connectionState?: string;
  /** The very object that the last request came with. Each task has its own. */
  lastServed?: Become;
  patience?: NodeJS.Timeout;
}

/** Shares the shells of one link among requests, and starts more while they are all busy. */
export class ShellPool {
  private readonly groups = new Map<string, Group>();
  private readonly oneAtATime = pLimit(1);
  private readonly abortable = new Map<Promise<Reply>, AbortSignal>();
  private capacity: number;
  private sharedState: string | undefined;
  private isOutdated = false;
  private ending: Promise<unknown> = Promise.resolve();
  /** Requests and tunnels that have not ended. */
  private readonly uses = new Set<Promise<unknown>>();

  /** Without `writes`, shells are kept whatever happens to the host. */
  constructor(
    readonly link: Link,
    private readonly writes?: Writes,
  ) {
    this.capacity = link.maxShells;
  }

  request(request: Request, become: Become | undefined): Promise<Reply> {
    const reply = this.serve(request, become);
    if (request.signal) this.abortable.set(reply, request.signal);
    return this.using(reply).finally(() => this.abortable.delete(reply));
  }

  async dial(address: string, port: number): Promise<Duplex> {
    const socket = await this.using(this.link.dial(address, port));
    this.using(new Promise((resolve) => socket.once('close', resolve)));
    return socket;
  }

  /** Goes on with this connection, although a new one would differ. */
  keepLogin(): void {
    this.isOutdated = false;
    // The shells of the other users are about to notice the same change, which needs no second try.
    for (const group of this.groups.values()) group.connectionState = undefined;
  }

  /** Settles when they are gone, with those that an earlier call ended. */
  endIdle(): Promise<unknown> {
    const idle = [...this.groups.values()].flatMap((group) => group.idle.splice(0));
    if (idle.length > 0) this.ending = Promise.all([this.ending, ...idle.map((shell) => shell.retire())]);
    return this.ending;
  }

  /** Ends the idle shells now, and the link once nothing uses it. */
  async retire(): Promise<void> {
    for (const shell of [...this.groups.values()].flatMap((group) => group.idle.splice(0))) shell.close();
    while (this.uses.size > 0) await Promise.allSettled(this.uses);
    await this.close();
  }

  async close(): Promise<void> {
    const stopping = this.stopping();
    if (stopping.length > 0) await Promise.allSettled(stopping);
    await this.link.close();
  }

  private using<T>(work: Promise<T>): Promise<T> {
    this.uses.add(work);
    return work.finally(() => this.uses.delete(work));
  }

  /** Aborted requests whose scripts may still be running. Their callers need not have waited for them. */
  private stopping(): Promise<Reply>[] {
    return [...this.abortable].filter(([, signal]) => signal.aborted).map(([reply]) => reply);
  }

  private async serve(request: Request, become: Become | undefined): Promise<Reply> {
    const group = this.groupOf(become);
    const leaving = [...this.stopping(), ...this.takeOtherAccounts(group).map((shell) => shell.retire())];
    if (leaving.length > 0) await Promise.allSettled(leaving);
    let shell = await this.acquire(group, request.signal);
    try {
      return await this.run(shell, group, request, this.writes).catch(async (error) => {
        if (!(error instanceof OutdatedShell)) throw error;
        shell = await this.replace(shell, group, become === group.lastServed);
        return this.run(shell, group, request, undefined);
      });
    } finally {
      group.lastServed = become;
      group.busy--;
      group.idle.push(shell);
      this.dispatch();
    }
  }

  private async run(shell: Shell, group: Group, request: Request, writes: Writes | undefined): Promise<Reply> {
    if (this.isOutdated) throw new OutdatedLogin();
    return shell.run(request, (script) => this.intervene(group, script), writes);
  }

  /** A task that takes away its own right to become may finish, as it does in Ansible. */
  private async replace(outdated: Shell, group: Group, isSameTask: boolean): Promise<Shell> {
    const fresh = await this.start(group).catch((error: unknown) => error);
    if (fresh instanceof BecomeError && isSameTask) return outdated;
    await outdated.retire();
    if (fresh instanceof Shell) return fresh;
    if (fresh instanceof SessionRefusedError) return this.start(group);
    throw fresh;
  }

  private groupOf(become: Become | undefined): Group {
    const key = become
      ? JSON.stringify([become.method, become.user, become.password, become.executable, become.flags])
      : '';
    const group = this.groups.get(key) ?? { become, idle: [], waiters: [], busy: 0, starting: 0, terminal: false };
    this.groups.set(key, group);
    return group;
  }

  /**
   * The idle shells of other accounts that were become, except root. The coming request may change such an account,
   * and its shell would make `userdel` and `usermod` refuse.
   */
  private takeOtherAccounts(current: Group): Shell[] {
    return [...this.groups.values()]
      .filter((group) => group !== current && group.become && group.become.user !== 'root')
      .flatMap((group) => group.idle.splice(0));
  }

  private acquire(group: Group, signal: AbortSignal | undefined): Promise<Shell> {
    signal?.throwIfAborted();
    let leave: () => void;
    return new Promise<Shell>((resolve, reject) => {
      const waiter = { resolve, reject };
      leave = () => {
        const place = group.waiters.indexOf(waiter);
        if (place >= 0) group.waiters.splice(place, 1);
        reject(signal?.reason);
      };
      signal?.addEventListener('abort', leave);
      group.waiters.push(waiter);
      this.dispatch();
    }).finally(() => signal?.removeEventListener('abort', leave));
  }

  private dispatch(): void {
    for (const group of this.groups.values()) {
      while (group.waiters.length > 0 && group.idle.length > 0) {
        const shell = group.idle.pop();
        if (!shell?.usable) continue;
        group.busy++;
        group.waiters.shift()?.resolve(shell);
      }
    }
    for (const group of this.groups.values()) this.grow(group);
  }

  /** A user's first shell starts alone, so that a wrong password is tried once. */
  private grow(group: Group): void {
    if (group.waiters.length <= group.starting) {
      clearTimeout(group.patience);
      group.patience = undefined;
    } else if (group.busy > 0) {
      group.patience ??= setTimeout(() => {
        group.patience = undefined;
        while (group.waiters.length > group.starting && this.makeRoom()) this.addShell(group);
      }, PATIENCE_MS);
    } else if (group.starting === 0 && this.makeRoom()) {
      this.addShell(group);
    }
  }

  private size(): number {
    return [...this.groups.values()].reduce((sum, group) => sum + group.idle.length + group.busy + group.starting, 0);
  }

  private makeRoom(): boolean {
    if (this.size() < this.capacity) return true;
    const spare = [...this.groups.values()].find((group) => group.idle.length > 0)?.idle.shift();
    spare?.close();
    return spare !== undefined;
  }

  private async addShell(group: Group): Promise<void> {
    group.starting++;
    try {
      group.idle.push(await this.start(group));
    } catch (error) {
      const others = this.size() - 1;
      if (error instanceof SessionRefusedError && others > 0) this.capacity = others;
      else for (const waiter of group.waiters.splice(0)) waiter.reject(error);
    }
    group.starting--;
    this.dispatch();
  }

  private async start(group: Group): Promise<Shell> {
    const shell = await startShell(this.link, group.become, group.terminal);
    const { protocol, connectionState } = shell.started;
    group.terminal = protocol.terminal;
    const shared = sharedPart(connectionState);
    const isSame =
      connectionState === (group.connectionState ?? connectionState) && shared === (this.sharedState ?? shared);
    if (this.writes && !isSame) this.isOutdated = true;
    [group.connectionState, this.sharedState] = [connectionState, shared];
    return shell;
  }

  /** Uses a shell of its own: the requests in the queue might be the very ones that it has to end. */
  private intervene(group: Group, script: Script): Promise<boolean> {
    const succeedsIn = async (shell: Shell): Promise<boolean> =>
      (await shell.run({ script, wellBehaved: true }).finally(() => shell.close())).status === 0;
    const run = async (): Promise<boolean> => {
      const { overseer } = this.link;
      if (overseer && (await succeedsIn(await startShell(overseer, undefined, false)))) return true;
      return succeedsIn(await this.start(group));
    };
    return this.oneAtATime(() => unlessAborted(run(), AbortSignal.timeout(INTERVENTION_MS))).catch(() => false);
  }
}
