import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UserError } from '../errors.ts';
import { dumpJson, parseJson } from '../values/json.ts';
import type { Dict, Value } from '../values/value.ts';
import { writeWholeFile } from '../values/whole-file.ts';
import { statPath } from './files.ts';

/** Facts that outlive a run, by host, with their `ansible_` prefixes. */
export interface FactCache {
  /** Nothing if the host is unknown or its entry has expired. */
  read(host: string): Dict | undefined;
  /** Replaces the host's entry. */
  write(host: string, facts: Dict): void;
  clear(host: string): void;
}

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

/** The jsonfile cache, if the settings ask for one. Both of Ansible's layouts are read; `classic` picks the one written. */
export function openFactCache(
  settings: FactCacheSettings,
  options: { readonly classic: boolean; warn(message: string): void },
): FactCache | undefined {
  const { factCaching, factCachingConnection: folder, factCachingPrefix, factCachingTimeout } = settings;
  if (factCaching !== 'jsonfile') return undefined;
  if (folder === undefined) {
    throw new UserError('The jsonfile fact cache needs a folder.', { hint: 'Set fact_caching_connection.' });
  }
  const pathOf = (host: string, classic: boolean) =>
    join(folder, `${factCachingPrefix}${classic ? '' : SCHEMA_PREFIX}${host.replaceAll('/', '%2F')}`);
  const pathsOf = (host: string) => [pathOf(host, false), pathOf(host, true)];
  return {
    read(host) {
      const oldest = factCachingTimeout === 0 ? 0 : Date.now() - factCachingTimeout * 1000;
      const [newest] = pathsOf(host)
        .map((path) => ({ path, written: writtenAt(path) }))
        .filter(({ written }) => written > oldest)
        .sort((a, b) => b.written - a.written);
      try {
        return newest && readEntry(newest.path);
      } catch (error) {
        options.warn(`The cached facts in ${newest?.path} are not used: ${messageOf(error)}`);
        return undefined;
      }
    },
    write(host, facts) {
      const text = options.classic
        ? dumpJson(facts, { indent: 4, sortKeys: true })
        : JSON.stringify({ [PAYLOAD]: dumpJson(facts) });
      try {
        mkdirSync(folder, { recursive: true });
        writeWholeFile(pathOf(host, options.classic), text);
      } catch (error) {
        options.warn(`The facts of ${host} could not be cached: ${messageOf(error)}`);
      }
    },
    clear(host) {
      for (const path of pathsOf(host)) if (statPath(path)?.isFile()) rmSync(path);
    },
  };
}

function writtenAt(path: string): number {
  const stat = statPath(path);
  return stat?.isFile() ? stat.mtimeMs : 0;
}

function readEntry(path: string): Dict {
  const entry = parseJson(readFileSync(path, 'utf8'));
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
