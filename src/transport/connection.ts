import type { Duplex } from 'node:stream';
import type { Become, Connection, Reply, Request, Target } from './contract.ts';
import type { Link } from './link.ts';
import { ShellPool } from './shell-pool.ts';

/** Keeps one link to a host, and makes a new one for the first use after a loss. A request is never sent twice. */
export class HostConnection implements Connection {
  private shells: ShellPool | undefined;
  private connecting: Promise<ShellPool> | undefined;

  constructor(
    readonly target: Target,
    private readonly connect: () => Promise<Link>,
  ) {}

  async request(request: Request, become?: Become): Promise<Reply> {
    request.signal?.throwIfAborted();
    const shells = this.current() ?? (await unlessAborted(this.reconnect(), request.signal));
    return shells.request(request, become);
  }

  async dial(address: string, port: number): Promise<Duplex> {
    const shells = this.current() ?? (await this.reconnect());
    return shells.link.dial(address, port);
  }

  async close(): Promise<void> {
    this.shells?.link.close();
    this.connecting?.then(
      (shells) => shells.link.close(),
      () => {},
    );
    this.connecting = undefined;
  }

  private current(): ShellPool | undefined {
    return this.shells?.link.lost ? undefined : this.shells;
  }

  private reconnect(): Promise<ShellPool> {
    if (this.connecting) return this.connecting;
    const attempt = this.connect().then((link) => new ShellPool(link));
    const adopt = (shells?: ShellPool): void => {
      if (this.connecting !== attempt) return;
      this.connecting = undefined;
      this.shells = shells;
    };
    attempt.then(adopt, () => adopt());
    this.connecting = attempt;
    return attempt;
  }
}

function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
