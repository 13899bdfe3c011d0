import { HostConnection } from './connection.ts';
import type { Connection, Operator, Target } from './contract.ts';
import type { Link } from './link.ts';
import { LocalLink } from './local-link.ts';
import type { SshConnector } from './ssh/connector.ts';

/** The connections of one run: one for each distinct target. */
export class ConnectionPool {
  private readonly connections = new Map<string, Connection>();
  private ssh: Promise<SshConnector> | undefined;

  constructor(private readonly operator: Operator) {}

  get(target: Target): Connection {
    const key = JSON.stringify(target, Object.keys(target).sort());
    const connection =
      this.connections.get(key) ?? new HostConnection(target, (signal) => this.connect(target, signal));
    this.connections.set(key, connection);
    return connection;
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.connections.values()].map((connection) => connection.close()));
    await (await this.ssh)?.close();
  }

  private async connect(target: Target, signal: AbortSignal): Promise<Link> {
    if (target.kind === 'local') return new LocalLink(target);
    this.ssh ??= import('./ssh/connector.ts').then(({ SshConnector }) => new SshConnector(this.operator));
    return (await this.ssh).connect(target, signal);
  }
}
