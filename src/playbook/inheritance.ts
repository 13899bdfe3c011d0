import { ParseError } from '../errors.ts';
import { type Data, type DataMap, positionOf, TemplateText } from '../values/data.ts';
import { joinMaps } from '../values/origin.ts';
import { str } from '../values/python.ts';
import type { Value } from '../values/value.ts';
import { BUILTIN, LEGACY } from './collections.ts';
import { entriesAt, mappingOf, OVERRIDING_KEYWORDS, writtenAt } from './keywords.ts';
import type { Inherited, Written } from './model.ts';

export const NOTHING_INHERITED: Inherited = {
  keywords: new Map(),
  when: [],
  environment: [],
  moduleDefaults: [],
  tags: [],
  collections: [],
  variables: [],
  includeParameters: [],
  role: undefined,
  files: [],
};

/** Renders what must be known while loading. No host's variables are in reach. */
export type RenderEarly = (data: Data, inherited: Inherited) => Value | Promise<Value>;

const VARIABLE_NAME = /^[A-Za-z_]\w*$/;

export function checkVariableName(name: string, position: Written['position']): void {
  if (VARIABLE_NAME.test(name)) return;
  throw new ParseError(`'${name}' is not a valid variable name.`, {
    position,
    hint: 'Use letters, digits and underscores, and do not start with a digit.',
  });
}

/** The `vars` of a play, role entry, block or task. Older content writes them as a list of mappings. */
export function variablesAt(mapping: DataMap): DataMap {
  const parts = entriesAt(mapping, 'vars').map((entry) => mappingOf(entry, "'vars'"));
  for (const part of parts) for (const name of part.keys()) checkVariableName(String(name), positionOf(part, name));
  return parts.length === 1 && parts[0] ? parts[0] : joinMaps(...parts);
}

function overridden(outer: Inherited['keywords'], mapping: DataMap): Inherited['keywords'] {
  let keywords: Map<string, Written> | undefined;
  for (const key of mapping.keys()) {
    const written = typeof key === 'string' && OVERRIDING_KEYWORDS.has(key) && writtenAt(mapping, key);
    if (!written) continue;
    keywords ??= new Map(outer);
    keywords.set(key, { ...written, outer: outer.get(key) });
  }
  return keywords ?? outer;
}

async function namesAt(
  mapping: DataMap,
  keyword: string,
  render: (data: Data) => Value | Promise<Value>,
): Promise<string[]> {
  const isList = Array.isArray(mapping.get(keyword));
  const names: string[] = [];
  for (const { data } of entriesAt(mapping, keyword)) {
    const value = data instanceof TemplateText || Array.isArray(data) ? await render(data) : (data as Value);
    if (Array.isArray(value)) names.push(...(value as unknown[]).flat(Number.POSITIVE_INFINITY).map(String));
    else names.push(...(isList ? [str(value)] : str(value).split(/\s*,\s*/)));
  }
  return names;
}

function refuseDebugger(mapping: DataMap): void {
  const written = writtenAt(mapping, 'debugger');
  if (!written || written.data === 'never') return;
  throw new ParseError("The 'debugger' keyword is not supported.", {
    position: written.position,
    hint: "Remove it. After a failure, 'deployctl explain' shows variables and 'deployctl run --resume' continues.",
  });
}

function extended<T>(outer: readonly T[], own: readonly T[]): readonly T[] {
  return own.length === 0 ? outer : [...outer, ...own];
}

/** In Ansible an inner `collections` replaces the outer one, so that is searched only for what nothing else has. */
function searchOrder(own: readonly string[], { collections, defaultCollection, role }: Inherited): string[] {
  const first = [...(defaultCollection && !role ? [defaultCollection] : []), ...own];
  const further = collections.filter((name) => !first.includes(name));
  return [...new Set([...first, ...(further.length > 0 ? [LEGACY, BUILTIN, ...further] : [])])];
}

/** Adds the keywords of a play, role entry, block, import or task. Its `vars` count only if a label is given for them. */
export async function inherit(
  outer: Inherited,
  mapping: DataMap,
  render: RenderEarly,
  variablesLabel?: string,
): Promise<Inherited> {
  refuseDebugger(mapping);
  const values = variablesLabel && mapping.has('vars') ? variablesAt(mapping) : undefined;
  const variables = extended(outer.variables, variablesLabel && values ? [{ label: variablesLabel, values }] : []);
  const early = (data: Data): Value | Promise<Value> => render(data, { ...outer, variables });
  return {
    ...outer,
    keywords: overridden(outer.keywords, mapping),
    when: extended(outer.when, entriesAt(mapping, 'when')),
    environment: extended(outer.environment, entriesAt(mapping, 'environment')),
    moduleDefaults: extended(outer.moduleDefaults, entriesAt(mapping, 'module_defaults')),
    tags: extended(outer.tags, await namesAt(mapping, 'tags', early)),
    collections: mapping.has('collections')
      ? searchOrder(await namesAt(mapping, 'collections', early), outer)
      : outer.collections,
    variables,
  };
}
