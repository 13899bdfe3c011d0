import type { Host } from '../host/contract.ts';
import { ServerAgent } from '../http/agent.ts';
import type { Connection } from '../transport/contract.ts';
import { ApiClient, type Caller } from './client.ts';
import { Collection } from './collection.ts';
import { Discovery, DiscoveryCache } from './discovery.ts';
import { resolveEndpoint } from './endpoint.ts';
import { type ClusterOptions, type SettledOptions, settleOptions } from './options.ts';

/** One task's view of an API server. */
export class Cluster {
  constructor(
    readonly client: ApiClient,
    readonly discovery: Discovery,
    readonly options: SettledOptions,
  ) {}

  async collection(apiVersion: string, kind: string, namespace?: string): Promise<Collection> {
    return new Collection(this.client, await this.discovery.require(apiVersion, kind), namespace);
  }
}

interface Session {
  readonly agent: ServerAgent;
  readonly cache: DiscoveryCache;
}

const sessionsOf = new WeakMap<Connection, Map<string, Session>>();

/** Credentials are read afresh for each task. Connections and discovery are kept while they stay the same. */
export async function openCluster(host: Host, given: ClusterOptions, caller: Omit<Caller, 'signal'>): Promise<Cluster> {
  const options = await settleOptions(host, given);
  const endpoint = await resolveEndpoint(host, options);
  const { connection, signal } = host.access;
  const sessions = sessionsOf.get(connection) ?? new Map<string, Session>();
  const key = JSON.stringify([endpoint.server, endpoint.tls, endpoint.proxy]);
  const session = sessions.get(key) ?? {
    agent: new ServerAgent((address, port) => connection.dial(address, port), endpoint),
    cache: new DiscoveryCache(),
  };
  sessionsOf.set(connection, sessions.set(key, session));
  const client = new ApiClient(endpoint, session.agent, {
    signal,
    warn: (message) => caller.warn(message),
    progress: (message) => caller.progress(message),
  });
  return new Cluster(client, new Discovery(client, session.cache), options);
}
