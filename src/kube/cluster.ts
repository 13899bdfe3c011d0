import type { Host, Observer } from '../host/contract.ts';
import { ServerAgent } from '../http/agent.ts';
import { ApiClient, type ApiReader, type Caller } from './client.ts';
import { Collection } from './collection.ts';
import { Discovery, DiscoveryCache } from './discovery.ts';
import { resolveEndpoint } from './endpoint.ts';
import { type ClusterOptions, type CompleteOptions, completeOptions } from './options.ts';

/** One task's view of an API server. */
export class Cluster<Client extends ApiReader = ApiReader> {
  readonly openedAt = Date.now();

  constructor(
    readonly client: Client,
    readonly discovery: Discovery,
    readonly options: CompleteOptions,
  ) {}

  async collection(apiVersion: string, kind: string, namespace?: string): Promise<Collection> {
    return new Collection(this.client, await this.discovery.require(apiVersion, kind), namespace);
  }
}

interface Session {
  readonly agent: ServerAgent;
  readonly cache: DiscoveryCache;
}

const sessionsOf = new WeakMap<object, Map<string, Session>>();

/** By a cluster's `options`, which its changes carry: a task's changes use the credentials that its plan read. */
const openedWith = new WeakMap<ClusterOptions, Cluster<ApiClient>>();

/** For reads and dry runs. */
export function openCluster(host: Observer, given: ClusterOptions, caller: Omit<Caller, 'signal'>): Promise<Cluster> {
  return open(host, given, caller);
}

/** It takes a `Host`, which no plan has. */
export async function openForWriting(
  host: Host,
  given: ClusterOptions,
  caller: Omit<Caller, 'signal'>,
): Promise<Cluster<ApiClient>> {
  return openedWith.get(given) ?? open(host, given, caller);
}

/** Credentials are read afresh for each task. Connections and discovery are kept while they stay the same. */
async function open(
  host: Observer,
  given: ClusterOptions,
  caller: Omit<Caller, 'signal'>,
): Promise<Cluster<ApiClient>> {
  const options = await completeOptions(host, given);
  const endpoint = await resolveEndpoint(host, options);
  const { connectionKey, signal } = host;
  const sessions = sessionsOf.get(connectionKey) ?? new Map<string, Session>();
  const key = JSON.stringify([endpoint.server, endpoint.tls, endpoint.proxy]);
  const session = sessions.get(key) ?? {
    agent: new ServerAgent(host.dial, endpoint),
    cache: new DiscoveryCache(),
  };
  sessionsOf.set(connectionKey, sessions.set(key, session));
  const client = new ApiClient(endpoint, session.agent, {
    signal,
    warn: (message) => caller.warn(message),
    progress: (message) => caller.progress(message),
  });
  const cluster = new Cluster(client, new Discovery(client, session.cache), options);
  openedWith.set(options, cluster);
  return cluster;
}
