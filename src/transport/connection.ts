import { setMaxListeners } from 'node:events';
import type { Duplex } from 'node:stream';
import { messageOf } from '../errors.ts';
import {
  type Become,
  type Connection,
  type Locks,
  type Reply,
  type Request,
  type Target,
  UnreachableError,
} from './contract.ts';
import type { Link } from './link.ts';
import type { Writes } from './login.ts';
import { sh } from './script.ts';
import { OutdatedLogin, ShellPool } from './shell-pool.ts';
import { unlessAborted } from './unless-aborted.ts';

/** What the connections that tasks use have in common. */
export interface Owner {
  readonly locks?: Locks;
  readonly writes: Writes;
  warn(message: string): void;
  /** What must end before the request, if anything. */
  makeWay?(target: Target, request: Request): Promise<unknown> | undefined;
}

/**
 * Keeps one link to a host. It makes a new one for the first use after a loss, and when a new login would differ.
 * A request is never run twice.
 */
export class HostConnection implements Connection {
  private shells: ShellPool | undefined;
  /** Replaced links, which requests or tunnels still use. */
  private readonly retiring = new Set<ShellPool>();
  private closing: Promise<unknown> | undefined;
  private attempt: { readonly shells: Promise<ShellPool>; readonly controller: AbortController } | undefined;

  constructor(
    readonly target: Target,
    private readonly connect: (signal: AbortSignal) => Promise<Link>,
    private readonly owner?: Owner,
  ) {}

  async request(request: Request, become?: Become): Promise<Reply> {
    request.signal?.throwIfAborted();
    // One signal may well serve every host of a run.
    if (request.signal) setMaxListeners(0, request.signal);
    if (this.owner?.locks) await unlessAborted(this.owner.locks.enter(this.target), request.signal);
    const makingWay = this.owner?.makeWay?.(this.target, request);
    if (makingWay) await makingWay;
    for (;;) {
      const shells = this.current() ?? (await unlessAborted(this.reconnect(), request.signal));
      try {
        return await shells.request(request, become);
      } catch (error) {
        if (!(error instanceof OutdatedLogin)) throw error;
        if (shells === this.shells) await unlessAborted(this.reconnect(become), request.signal);
      } finally {
        this.owner?.writes.count(request);
      }
    }
  }

  async dial(address: string, port: number): Promise<Duplex> {
    return (this.current() ?? (await this.reconnect())).dial(address, port);
  }

  async open(): Promise<Link> {
    return (this.current() ?? (await this.reconnect())).link;
  }

  async endIdleShells(): Promise<void> {
    await this.shells?.endIdle();
  }

  async close(): Promise<void> {
    this.owner?.locks?.left(this.target);
    this.attempt?.controller.abort(new UnreachableError('The connection was closed before it was made.'));
    this.attempt = undefined;
    const all = [this.shells, ...this.retiring];
    this.shells = undefined;
    this.closing = Promise.all([this.closing, ...all.map((shells) => shells?.close())]);
    await this.closing;
  }

  private current(): ShellPool | undefined {
    return this.shells?.link.lost ? undefined : this.shells;
  }

  private reconnect(become?: Become): Promise<ShellPool> {
    if (!this.attempt) {
      const controller = new AbortController();
      this.attempt = { controller, shells: unlessAborted(this.adopt(become, controller.signal), controller.signal) };
    }
    return this.attempt.shells;
  }

  private async adopt(become: Become | undefined, signal: AbortSignal): Promise<ShellPool> {
    try {
      const outdated = this.current();
      const shells = await (outdated ? this.logInAgain(outdated, become, signal) : this.logIn(signal));
      if (signal.aborted) await shells.close();
      signal.throwIfAborted();
      this.shells = shells;
      return shells;
    } finally {
      if (!signal.aborted) this.attempt = undefined;
    }
  }

  private async logIn(signal: AbortSignal): Promise<ShellPool> {
    return new ShellPool(await this.connect(signal), this.owner?.writes);
  }

  /** A play may have closed the way by which it came in. It then goes on over the old connection, as in Ansible. */
  private async logInAgain(outdated: ShellPool, become: Become | undefined, signal: AbortSignal): Promise<ShellPool> {
    let fresh: ShellPool | undefined;
    try {
      if (outdated.link.holdsPorts) throw new UnreachableError('Its forwarded ports would be lost.');
      fresh = await this.logIn(signal);
      await fresh.request({ script: sh`:`, wellBehaved: true, signal }, become);
    } catch (error) {
      await fresh?.close();
      signal.throwIfAborted();
      const kept = `${outdated.link.name} keeps the groups, limits and environment of its first login`;
      this.owner?.warn(`${kept}, because a new one is not possible. ${messageOf(error)}`);
      outdated.keepLogin();
      return outdated;
    }
    this.retiring.add(outdated);
    outdated.retire().then(() => this.retiring.delete(outdated));
    return fresh;
  }
}
