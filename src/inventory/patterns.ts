import { isIPv6 } from 'node:net';
import { globToRegExp } from '../controller/glob.ts';
import { UserError } from '../errors.ts';
import { compileRegex } from '../regex/regex.ts';

/** What patterns select from. */
export interface PatternScope {
  readonly hosts: ReadonlyMap<string, unknown>;
  readonly groups: ReadonlyMap<string, unknown>;
  members(group: string): readonly string[];
  /** The host that a name of the controller stands for, if `name` is one. */
  localhost(name: string): string | undefined;
  unmatched(term: string): void;
}

const SUBSCRIPT = /^(.+)\[(?:(-?\d+)|(\d+)[:-](\d*))\]$/;

/** The terms of a pattern, which commas separate or, where it has none, colons. */
export function splitPattern(pattern: string | readonly string[]): string[] {
  if (typeof pattern !== 'string') return pattern.flatMap(splitPattern);
  const whole = pattern.trim();
  // Node's test takes milliseconds to compile.
  if (whole.includes(':') && isIPv6(whole)) return [whole];
  const terms = whole.includes(',') ? whole.split(',') : (whole.match(/(?:[^\s:[\]]|\[[^\]]*\])+/g) ?? []);
  return terms.map((term) => term.trim()).filter(Boolean);
}

/** The plain terms' hosts, cut down by every `&` term, less those of every `!` term, whatever their order. */
export function selectHosts(terms: readonly string[], scope: PatternScope): string[] {
  const plain = terms.filter((term) => !/^[&!]/.test(term));
  const named = (term: string) => (scope.hosts.has(term) ? [term] : hostsOfTerm(term, scope));
  let hosts = [...new Set(plain.length > 0 ? plain.flatMap(named) : scope.members('all'))];
  for (const term of terms.filter((term) => /^[&!]/.test(term))) {
    const matched = new Set(hostsOfTerm(term.slice(1), scope));
    hosts = hosts.filter((host) => matched.has(host) === term.startsWith('&'));
  }
  return hosts;
}

function hostsOfTerm(term: string, scope: PatternScope): readonly string[] {
  const [, base, index, start, end] = (term.startsWith('~') ? null : SUBSCRIPT.exec(term)) ?? [];
  if (base === undefined) return hostsOfName(term, scope);
  const hosts = hostsOfName(base, scope);
  // Unlike Python's slices, these include their end.
  if (index === undefined) return hosts.slice(Number(start), end ? Number(end) + 1 : undefined);
  const host = hosts.at(Number(index));
  if (host !== undefined) return [host];
  if (hosts.length === 0) return [];
  throw new UserError(`No hosts matched the subscripted pattern '${term}'.`, {
    hint: `'${base}' has ${hosts.length} hosts, and the first is [0].`,
  });
}

function hostsOfName(name: string, scope: PatternScope): readonly string[] {
  const namesIn = matcher(name);
  const groups = namesIn(scope.groups);
  const hosts = groups.flatMap((group) => scope.members(group));
  const found = groups.length === 0 || /^~|[.?*[]/.test(name) ? hosts.concat(namesIn(scope.hosts)) : hosts;
  if (found.length > 0) return found;
  const localhost = scope.localhost(name);
  if (localhost !== undefined) return [localhost];
  if (groups.length === 0) scope.unmatched(name);
  return [];
}

function matcher(pattern: string): (known: ReadonlyMap<string, unknown>) => string[] {
  if (pattern.startsWith('~')) {
    const regex = compileRegex(pattern.slice(1));
    return (known) => [...known.keys()].filter((name) => regex.match(name));
  }
  if (!/[?*[]/.test(pattern)) return (known) => (known.has(pattern) ? [pattern] : []);
  const glob = globToRegExp(pattern);
  return (known) => [...known.keys()].filter((name) => glob.test(name));
}
