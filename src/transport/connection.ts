import { setMaxListeners } from 'node:events';
import type { Duplex } from 'node:stream';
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
import { ShellPool } from './shell-pool.ts';
import { unlessAborted } from './unless-aborted.ts';

/** Keeps one link to a host, and makes a new one for the first use after a loss. A request is never sent twice. */
export class HostConnection implements Connection {
  private shells: ShellPool | undefined;
  private closing: Promise<unknown> | undefined;
  private attempt: { readonly shells: Promise<ShellPool>; readonly controller: AbortController } | undefined;

  constructor(
    readonly target: Target,
    private readonly connect: (signal: AbortSignal) => Promise<Link>,
    private readonly owner: { readonly locks?: Locks } = {},
  ) {}

  async request(request: Request, become?: Become): Promise<Reply> {
    request.signal?.throwIfAborted();
    // One signal may well serve every host of a run.
    if (request.signal) setMaxListeners(0, request.signal);
    if (this.owner.locks) await unlessAborted(this.owner.locks.enter(this.target), request.signal);
    const shells = this.current() ?? (await unlessAborted(this.reconnect(), request.signal));
    return shells.request(request, become);
  }

  async dial(address: string, port: number): Promise<Duplex> {
    return (await this.open()).dial(address, port);
  }

  async open(): Promise<Link> {
    return (this.current() ?? (await this.reconnect())).link;
  }

  async close(): Promise<void> {
    this.owner.locks?.left(this.target);
    this.attempt?.controller.abort(new UnreachableError('The connection was closed before it was made.'));
    this.attempt = undefined;
    const { shells } = this;
    this.shells = undefined;
    this.closing = Promise.all([this.closing, shells?.close()]);
    await this.closing;
  }

  private current(): ShellPool | undefined {
    return this.shells?.link.lost ? undefined : this.shells;
  }

  private reconnect(): Promise<ShellPool> {
    if (!this.attempt) {
      const controller = new AbortController();
      this.attempt = { controller, shells: unlessAborted(this.adopt(controller.signal), controller.signal) };
    }
    return this.attempt.shells;
  }

  private async adopt(signal: AbortSignal): Promise<ShellPool> {
    try {
      const link = await this.connect(signal);
      if (signal.aborted) await link.close();
      signal.throwIfAborted();
      this.shells = new ShellPool(link);
      return this.shells;
    } finally {
      if (!signal.aborted) this.attempt = undefined;
    }
  }
}
