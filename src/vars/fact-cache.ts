import { mkdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { filterPaths, isFile, statPath, writePrivateFile } from '../controller/files.ts';
import { canWait, step, wait } from '../controller/suspension.ts';
import { messageOf, UserError } from '../errors.ts';
import { dumpJson, parseJson } from '../formats/json.ts';
import type { Dict, Value } from '../values/value.ts';

export interface FactCacheSettings {
  readonly factCaching: string;
  readonly factCachingConnection: string | undefined;
  readonly factCachingPrefix: string;
  /** In seconds; 0 is for ever. */
  readonly factCachingTimeout: number;
}

/** Since 2.19, Ansible puts this before the host's name and wraps the facts as text under `PAYLOAD`. */
const SCHEMA_PREFIX = 's1_';
const PAYLOAD = '__payload__';

/** Keeps a large inventory within the limit on open files. */
const FILES_AT_ONCE = 16;

interface FactCacheOptions {
  readonly classic: boolean;
  warn(message: string): void;
}

/**
 * Facts that outlive a run, by host, with their `ansible_` prefixes. Both of Ansible's layouts are read; `classic` picks the
 * one written. Files are changed in the background, in the order of the calls for each host.
 */
export class FactCache {
  private readonly loading = new Map<string, Promise<void>>();
  private readonly loaded = new Map<string, Dict>();
  private readonly changing = new Map<string, Promise<void>>();
  private readonly limit = pLimit(FILES_AT_ONCE);

  constructor(
    private readonly folder: string,
    private readonly settings: FactCacheSettings,
    private readonly options: FactCacheOptions,
  ) {}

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
      if (canWait() && !this.loaded.has(host)) wait(() => this.load([host]));
      const facts = this.loaded.get(host);
      return facts?.size ? facts : undefined;
    });
  }

  /** Replaces the host's entry. */
  write(host: string, facts: Dict): void {
    const { classic } = this.options;
    const text = classic
      ? dumpJson(facts, { indent: 4, sortKeys: true })
      : JSON.stringify({ [PAYLOAD]: dumpJson(facts) });
    this.change(host, 'cached', async () => {
      await mkdir(this.folder, { recursive: true });
      await writePrivateFile(this.pathOf(host, classic), text);
    });
  }

  clear(host: string): void {
    this.change(host, 'cleared', async () => {
      for (const path of await filterPaths(this.pathsOf(host), isFile)) await rm(path);
    });
  }

  /** Resolves when all that was asked for is on the disk. */
  async flush(): Promise<void> {
    await Promise.all(this.changing.values());
  }

  private change(host: string, verb: string, work: () => Promise<void>): void {
    const warn = (error: unknown): void =>
      this.options.warn(`The facts of ${host} could not be ${verb}: ${messageOf(error)}`);
    const earlier = this.changing.get(host) ?? Promise.resolve();
    this.changing.set(host, earlier.then(() => this.limit(work)).catch(warn));
  }

  private async loadEntry(host: string): Promise<void> {
    const timeout = this.settings.factCachingTimeout;
    let newest = { path: '', written: timeout === 0 ? 0 : Date.now() - timeout * 1000 };
    for (const path of this.pathsOf(host)) {
      const stat = await statPath(path);
      if (stat?.isFile() && stat.mtimeMs > newest.written) newest = { path, written: stat.mtimeMs };
    }
    try {
      this.loaded.set(host, newest.path ? await readEntry(newest.path) : new Map());
    } catch (error) {
      this.loaded.set(host, new Map());
      this.options.warn(`The cached facts in ${newest.path} are not used: ${messageOf(error)}`);
    }
  }

  private pathOf(host: string, classic: boolean): string {
    const name = `${this.settings.factCachingPrefix}${classic ? '' : SCHEMA_PREFIX}${host.replaceAll('/', '%2F')}`;
    return join(this.folder, name);
  }

  private pathsOf(host: string): string[] {
    return [this.pathOf(host, false), this.pathOf(host, true)];
  }
}

/** The jsonfile cache, if the settings ask for one. */
export function openFactCache(settings: FactCacheSettings, options: FactCacheOptions): FactCache | undefined {
  const { factCaching, factCachingConnection: folder } = settings;
  if (factCaching !== 'jsonfile') return undefined;
  if (folder !== undefined) return new FactCache(folder, settings, options);
  throw new UserError('The jsonfile fact cache needs a folder.', { hint: 'Set fact_caching_connection.' });
}

async function readEntry(path: string): Promise<Dict> {
  const entry = parseJson(await readFile(path, 'utf8'));
  const payload = entry instanceof Map ? entry.get(PAYLOAD) : undefined;
  const facts = untagged(typeof payload === 'string' ? parseJson(payload) : entry);
  if (facts instanceof Map) return facts;
  throw new UserError('they are not a mapping');
}

/** Ansible stores with a value where it came from and whether it may be a template. Only the value is kept. */
function untagged(value: Value): Value {
  if (Array.isArray(value)) return value.map(untagged);
  if (!(value instanceof Map)) return value;
  if (value.has('__ansible_type')) return untagged(value.get('value') ?? value.get('iso8601') ?? null);
  return value.get('__ansible_unsafe') ?? new Map([...value].map(([key, item]) => [key, untagged(item)]));
}
