import { step } from '../../controller/suspension.ts';
import { UserError } from '../../errors.ts';
import { compileRegex } from '../../regex/regex.ts';
import { asChoice, asDict, asText } from '../../values/callable.ts';
import { SECRET, traced, traceEntry, untraced } from '../../values/origin.ts';
import { defined, iterate, str, truthy, typeName } from '../../values/python.ts';
import type { Dict, Value } from '../../values/value.ts';
import { getItem } from '../access.ts';
import { wholeOrigin } from '../tracing.ts';
import { type BuiltinLookup, type LookupContext, listed, lookup } from './lookup.ts';

function merge(into: Value, value: Value, path: string, onOverride: (path: string) => void): Value {
  if (Array.isArray(into) && Array.isArray(value)) return [...into, ...value];
  if (!(into instanceof Map && value instanceof Map)) {
    onOverride(path);
    return value;
  }
  const merged = new Map(into);
  for (const [key, entry] of value) {
    merged.set(key, merged.has(key) ? merge(merged.get(key) ?? null, entry, `${path}.${key}`, onOverride) : entry);
  }
  return merged;
}

/** The task's own variables or, with `groups`, those of each host in them. */
function sourcesOf(groups: Value, context: LookupContext): Dict[] {
  if (!truthy(groups)) return [context.view()];
  const wanted = listed(groups);
  const hosts = [...asDict(untraced(context.read('hostvars') ?? null), 'hostvars').values()].map((host) =>
    asDict(host),
  );
  return hosts.filter(
    (host) => wanted.includes('all') || iterate(getItem(host, 'group_names')).some((name) => wanted.includes(name)),
  );
}

function matcherOf(pattern: string, type: Value): (name: string) => boolean {
  const kind = asChoice(type, ['prefix', 'suffix', 'regex'], 'pattern_type');
  const regex = kind === 'regex' && compileRegex(pattern);
  if (regex) return (name) => Boolean(regex.search(name));
  return (name) => (kind === 'prefix' ? name.startsWith(pattern) : name.endsWith(pattern));
}

const OPTIONS = { pattern_type: null, override: null, initial_value: null, groups: null };

export const mergeVariables: BuiltinLookup = lookup(OPTIONS, (terms, options, context) => {
  const { ANSIBLE_MERGE_VARIABLES_OVERRIDE = 'error', ANSIBLE_MERGE_VARIABLES_PATTERN_TYPE = 'regex' } = process.env;
  const override = asChoice(
    options.override ?? ANSIBLE_MERGE_VARIABLES_OVERRIDE,
    ['error', 'warn', 'ignore'],
    'override',
  );
  const onOverride = (path: string): void => {
    const message = `'${path}' overwrites a value from an earlier variable`;
    if (override === 'error') throw new UserError(message, { hint: "Pass override='ignore' to allow that." });
    if (override === 'warn') step(() => context.environment.warn(message));
  };
  return terms.map((term) => {
    const matches = matcherOf(
      asText(term, 'each pattern'),
      options.pattern_type ?? ANSIBLE_MERGE_VARIABLES_PATTERN_TYPE,
    );
    let result = options.initial_value;
    let secrecy = 0;
    for (const source of sourcesOf(options.groups, context)) {
      for (const name of [...source.keys()].map(str).filter(matches).sort()) {
        const value = defined(getItem(source, name));
        if (!['list', 'dict'].includes(typeName(value)) || typeName(result ?? value) !== typeName(value)) {
          throw new UserError(`'${name}' cannot be merged: the variables must all be lists, or all be dictionaries`);
        }
        result = result === null ? value : merge(result, value, name, onOverride);
        secrecy |= wholeOrigin(traceEntry(source, name, value)) & SECRET;
      }
    }
    return traced(result, secrecy);
  });
});
