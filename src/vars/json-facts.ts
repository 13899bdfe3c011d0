import { mkdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { filterPaths, isFile, statPath, writePrivateFile } from '../controller/files.ts';
import { messageOf, UserError } from '../errors.ts';
import { dumpJson, parseJson } from '../formats/json.ts';
import type { Dict, Value } from '../values/value.ts';
import type { FactCacheOptions, FactCacheSettings, FactStore } from './fact-cache.ts';

/** Since 2.19, Ansible puts this before the host's name and wraps the facts as text under `PAYLOAD`. */
const SCHEMA_PREFIX = 's1_';
const PAYLOAD = '__payload__';

/** The jsonfile cache. Both of Ansible's layouts are read; `classic` picks the one written. */
export class JsonFacts implements FactStore {
  constructor(
    private readonly folder: string,
    private readonly settings: FactCacheSettings,
    private readonly options: FactCacheOptions,
  ) {}

  async read(host: string): Promise<Dict> {
    const timeout = this.settings.factCachingTimeout;
    let newest = { path: '', written: timeout === 0 ? 0 : Date.now() - timeout * 1000 };
    for (const path of this.pathsOf(host)) {
      const stat = await statPath(path);
      if (stat?.isFile() && stat.mtimeMs > newest.written) newest = { path, written: stat.mtimeMs };
    }
    try {
      return newest.path ? await readEntry(newest.path) : new Map();
    } catch (error) {
      this.options.warn(`The cached facts in ${newest.path} are not used: ${messageOf(error)}`);
      return new Map();
    }
  }

  writing(host: string, facts: Dict): () => Promise<void> {
    const { classic } = this.options;
    const text = classic
      ? dumpJson(facts, { indent: 4, sortKeys: true })
      : JSON.stringify({ [PAYLOAD]: dumpJson(facts) });
    return async () => {
      await mkdir(this.folder, { recursive: true });
      await writePrivateFile(this.pathOf(host, classic), text);
    };
  }

  async clear(host: string): Promise<void> {
    for (const path of await filterPaths(this.pathsOf(host), isFile)) await rm(path);
  }

  private pathOf(host: string, classic: boolean): string {
    const name = `${this.settings.factCachingPrefix}${classic ? '' : SCHEMA_PREFIX}${host.replaceAll('/', '%2F')}`;
    return join(this.folder, name);
  }

  private pathsOf(host: string): string[] {
    return [this.pathOf(host, false), this.pathOf(host, true)];
  }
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
