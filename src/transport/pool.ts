import { HostConnection } from './connection.ts';
import type { Connection, Locks, Prompter, Request, Target } from './contract.ts';
import { kindOf } from './kinds.ts';
import type { Link } from './link.ts';
import { Writes } from './login.ts';
import type { SshConnector } from './ssh/connector.ts';

export function targetKey(target: Target): string {
  return JSON.stringify(target, Object.keys(target).sort());
}

/** The connections of one run: one for each distinct target. */
export class ConnectionPool {
  locks: Locks | undefined;
  readonly writes = new Writes();
  private readonly connections = new Map<string, Connection>();
  private readonly contained = new Set<HostConnection>();
  private ssh: Promise<SshConnector> | undefined;

  constructor(private readonly prompter: Prompter) {}

  warn(message: string): void {
    this.prompter.warn(message);
  }

  get(target: Target): Connection {
    return this.kept(targetKey(target), () => {
      const connection = new HostConnection(target, (signal) => this.connect(target, signal), this);
      if (kindOf(target).isContained) this.contained.add(connection);
      return connection;
    });
  }

  /** A task on the controller may unmount a chroot, which a kept shell would hold, or give a container's name to another. */
  makeWay(target: Target, request: Request): Promise<unknown> | undefined {
    if (this.contained.size === 0 || request.readsOnly || !kindOf(target).isController) return undefined;
    return Promise.all([...this.contained].map((connection) => connection.endIdleShells()));
  }

  /** For work that goes on beside the tasks, which a reset of their connection must not end. */
  forJobs(target: Target): Connection {
    return this.kept(
      `jobs ${targetKey(target)}`,
      () => new HostConnection(target, (signal) => this.connect(target, signal), this),
    );
  }

  /** A second connection to the target, which no task uses or resets and no lock holds up. Its shell is never replaced. */
  aside(target: Target): Connection {
    return this.kept(
      `aside ${targetKey(target)}`,
      () => new HostConnection(target, (signal) => this.connect(target, signal)),
    );
  }

  async closeAll(): Promise<void> {
    await this.locks?.close();
    await Promise.all([...this.connections.values()].map((connection) => connection.close()));
    await (await this.ssh)?.close();
  }

  private kept(key: string, make: () => Connection): Connection {
    const connection = this.connections.get(key) ?? make();
    this.connections.set(key, connection);
    return connection;
  }

  private connect(target: Target, signal: AbortSignal): Promise<Link> {
    return kindOf(target).link(
      target,
      { ssh: () => this.sshConnector(), warn: (message) => this.warn(message) },
      signal,
    );
  }

  private sshConnector(): Promise<SshConnector> {
    this.ssh ??= import('./ssh/connector.ts').then(({ SshConnector }) => new SshConnector(this.prompter));
    return this.ssh;
  }
}
