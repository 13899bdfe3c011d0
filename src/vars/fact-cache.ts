import pLimit from 'p-limit';
import { canWait, step, wait } from '../controller/suspension.ts';
import { messageOf, UserError } from '../errors.ts';
import type { Dict } from '../values/value.ts';
import { JsonFacts } from './json-facts.ts';

export interface FactCacheSettings {
  readonly factCaching: string;
  readonly factCachingConnection: string | undefined;
  readonly factCachingPrefix: string;
  /** In seconds; 0 is for ever. */
  readonly factCachingTimeout: number;
}

/** Keeps a large inventory within the limit on open files. */
const FILES_AT_ONCE = 16;

export interface FactCacheOptions {
  readonly classic: boolean;
  warn(message: string): void;
}

/** Where a cache keeps its entries. */
export interface FactStore {
  /** Throws if it needs Ansible and there is none. */
  requireAnsible?(): void;
  /** Throws if it cannot be used at all. */
  check?(): Promise<void>;
  /** Empty if the host is unknown or its entry has expired. */
  read(host: string): Promise<Dict>;
  /** Takes the facts as they are now, and gives the work that stores them. */
  writing(host: string, facts: Dict): () => Promise<unknown>;
  clear(host: string): Promise<unknown>;
}

/**
 * Facts that outlive a run, by host, with their `ansible_` prefixes. Entries are changed in the background, in the order of
 * the calls for each host.
 */
export class FactCache {
  private readonly loading = new Map<string, Promise<void>>();
  private readonly loaded = new Map<string, Dict>();
  private readonly changing = new Map<string, Promise<unknown>>();
  private fault: Promise<UserError | undefined> | undefined;
  private readonly limit = pLimit(FILES_AT_ONCE);

  constructor(
    private readonly store: FactStore,
    private readonly options: FactCacheOptions,
  ) {}

  async check(): Promise<void> {
    await this.store.check?.();
  }

  /** As in Ansible, a store that cannot be used at all is passed over with a warning. Gives the reason, if so. */
  async open(): Promise<UserError | undefined> {
    // Such a store may be sound and full, so to pass it over would lose facts that Ansible finds.
    this.store.requireAnsible?.();
    this.fault ??= this.check().then(
      () => undefined,
      (error: unknown) => {
        if (!(error instanceof UserError)) throw error;
        this.options.warn(`No facts are read from the cache or written to it. ${error.message}`);
        return error;
      },
    );
    return this.fault;
  }

  /** Reads the entries of these hosts, each once. */
  async load(hosts: readonly string[]): Promise<void> {
    for (const host of hosts)
      if (!this.loading.has(host))
        this.loading.set(
          host,
          this.limit(() => this.loadEntry(host)),
        );
    await Promise.all(hosts.map((host) => this.loading.get(host)));
  }

  /** What `load` found: nothing if the host is unknown or its entry has expired. Within a template, it loads by itself. */
  read(host: string): Dict | undefined {
    return step(() => {
      if (canWait() && !this.loaded.has(host)) wait(() => this.loadUnplayed(host));
      const facts = this.loaded.get(host);
      return facts?.size ? facts : undefined;
    });
  }

  /** Replaces the host's entry. */
  write(host: string, facts: Dict): void {
    this.change(host, 'cached', this.store.writing(host, facts));
  }

  clear(host: string): void {
    this.change(host, 'cleared', () => this.store.clear(host));
  }

  /** Resolves when all that was asked for is on the disk. */
  async flush(): Promise<void> {
    await Promise.all(this.changing.values());
  }

  private change(host: string, verb: string, work: () => Promise<unknown>): void {
    const warn = (error: unknown): void =>
      this.options.warn(`The facts of ${host} could not be ${verb}: ${messageOf(error)}`);
    const earlier = this.changing.get(host) ?? Promise.resolve();
    const attempt = async (): Promise<unknown> => (await this.open()) ?? this.limit(work);
    this.changing.set(host, earlier.then(attempt).catch(warn));
  }

  /** Only the cache could know a host that the run has not come to, and a `default` would hide that it was not asked. */
  private async loadUnplayed(host: string): Promise<void> {
    const fault = await this.open();
    if (fault) throw new UserError(`The cached facts of ${host} are needed. ${fault.message}`, { hint: fault.hint });
    await this.load([host]);
  }

  private async loadEntry(host: string): Promise<void> {
    if (await this.open()) return void this.loaded.set(host, new Map());
    const facts = await this.store.read(host).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      throw new UserError(`The cached facts of ${host} could not be read: ${error.message}`);
    });
    this.loaded.set(host, facts);
  }
}

/** The cache that the settings ask for, if any. `pluginNamed` gives one that is not built in. */
export function openFactCache(
  settings: FactCacheSettings,
  options: FactCacheOptions,
  pluginNamed?: (name: string) => FactStore,
): FactCache | undefined {
  const { factCaching, factCachingConnection: folder } = settings;
  if (factCaching === 'memory') return undefined;
  if (factCaching !== 'jsonfile') return pluginNamed && new FactCache(pluginNamed(factCaching), options);
  if (folder !== undefined) return new FactCache(new JsonFacts(folder, settings, options), options);
  throw new UserError('The jsonfile fact cache needs a folder.', { hint: 'Set fact_caching_connection.' });
}
