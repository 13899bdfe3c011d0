import { availableParallelism } from 'node:os';
import pLimit, { type LimitFunction } from 'p-limit';
import type { PythonRegex } from '../regex/regex.ts';
import type { CompiledTemplate } from './compile.ts';

function entry<K, V>(map: Map<K, V>, key: K, make: () => V): V {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}

/** What the templates of one run have in common. It ends with the run, so two runs share nothing. */
export class TemplateCache {
  readonly patterns = new Map<string, PythonRegex>();
  /** A hash takes seconds, and every host of a play tends to ask for the same. */
  readonly passwordHashes = new Map<string, string>();
  readonly hashing: LimitFunction = pLimit(availableParallelism());
  private readonly compiled = new Map<string, Map<string, CompiledTemplate>>();
  private readonly passwordFiles = new Map<string, LimitFunction>();

  /** By their text, those that are read in one manner. */
  templates(manner: string): Map<string, CompiledTemplate> {
    return entry(this.compiled, manner, () => new Map());
  }

  /** Lets one host at a time at the file of a `password` lookup. */
  passwordFile(path: string): LimitFunction {
    return entry(this.passwordFiles, path, () => pLimit(1));
  }
}
