import { HostConnection } from './connection.ts';
import { type Connection, type Operator, type Target, UnreachableError } from './contract.ts';
import type { Link } from './link.ts';
import { LocalLink } from './local-link.ts';

/** The connections of one run: one for each distinct target. */
export class ConnectionPool {
  private readonly connections = new Map<string, Connection>();

  constructor(readonly operator: Operator) {}

  get(target: Target): Connection {
    const key = JSON.stringify(target, Object.keys(target).sort());
    const connection = this.connections.get(key) ?? new HostConnection(target, () => this.connect(target));
    this.connections.set(key, connection);
    return connection;
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.connections.values()].map((connection) => connection.close()));
  }

  private async connect(target: Target): Promise<Link> {
    if (target.kind === 'local') return new LocalLink(target);
    throw new UnreachableError(`Cannot reach ${target.address}: only local connections are supported.`);
  }
}
