import { isAbsolute, join } from 'node:path';
import { UserError } from '../../errors.ts';
import { asText, bindArguments } from '../../values/callable.ts';
import { str } from '../../values/python.ts';
import { isMissing, type Value } from '../../values/value.ts';
import { type BuiltinLookup, flagOption, type LookupContext, listed, lookup } from './lookup.ts';

const OPTIONS = { files: undefined, paths: undefined, skip: undefined };
type Options = { readonly [Name in keyof typeof OPTIONS]?: Value };

function namesIn(value: Value | undefined, separators: RegExp): string[] {
  return listed(value ?? []).flatMap((item) => {
    if (Array.isArray(item)) return namesIn(item, separators);
    return isMissing(item) ? [] : asText(item, 'each file and path').split(separators);
  });
}

function candidatesOf({ files, paths }: Options): string[] {
  const names = namesIn(files, /[,;]/);
  if (listed(paths ?? []).length === 0) return names;
  return namesIn(paths, /[,:;]/).flatMap((path) => names.map((name) => (isAbsolute(name) ? name : join(path, name))));
}

/** A term is a name, a list of terms, or a mapping of `files`, `paths` and `skip`. */
function searchesOf(term: Value, options: Options): Options[] {
  if (Array.isArray(term)) return term.flatMap((item) => searchesOf(item, options));
  if (!(term instanceof Map)) return [{ ...options, files: term }];
  const own = bindArguments(OPTIONS, [], new Map([...term].map(([key, value]) => [str(key), value])));
  return [{ files: own.files ?? options.files, paths: own.paths ?? options.paths, skip: own.skip ?? options.skip }];
}

export function findFirst(terms: Value[], options: Options, folder: string, { searchPath }: LookupContext): Value[] {
  const searches = terms.length > 0 ? searchesOf(terms, options) : [options];
  const candidates = searches.flatMap(candidatesOf);
  for (const name of candidates) {
    const path = searchPath.find(folder, name);
    if (path !== undefined) return [path];
  }
  if (flagOption(searches.findLast(({ skip }) => skip !== undefined)?.skip ?? false, 'skip')) return [];
  throw new UserError('No file was found when using first_found', {
    hint: `Looked for: ${candidates.join(', ')}. Add 'skip: true' if none is needed.`,
  });
}

export const firstFound: BuiltinLookup = lookup(OPTIONS, (terms, options, context) =>
  findFirst(terms, options, context.environment.classic ? 'files' : '', context),
);
