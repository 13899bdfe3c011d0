import { step } from '../controller/suspension.ts';
import { UserError } from '../errors.ts';
import { didYouMean } from '../suggest.ts';
import { UndefinedError } from '../values/value.ts';
import type { FunctionKind, Lookup, TemplateEnvironment, TemplateFunction } from './contract.ts';
import { filterNames, findFilter } from './filters/index.ts';
import { findLookup, lookupNames } from './lookups/index.ts';
import type { BuiltinLookup } from './lookups/lookup.ts';
import { findTest, testNames } from './tests/index.ts';

interface Functions {
  filter: TemplateFunction;
  test: TemplateFunction;
  lookup: BuiltinLookup | Lookup;
}
type Plugins = Pick<TemplateEnvironment, 'plugins'>;

const BUILT_IN: {
  [Kind in FunctionKind]: { find(name: string): Functions[Kind] | undefined; names(): Iterable<string> };
} = {
  filter: { find: findFilter, names: filterNames },
  test: { find: findTest, names: testNames },
  lookup: { find: findLookup, names: lookupNames },
};

/** A filter, test or lookup: the built-in one, or else that of the first plugin source that has it. */
export function findFunction<Kind extends FunctionKind>(
  kind: Kind,
  name: string,
  { plugins }: Plugins,
): Functions[Kind] | undefined {
  let found = BUILT_IN[kind].find(name);
  if (found && plugins.some((source) => step(() => source.overrides?.(kind, name)))) found = undefined;
  for (const source of plugins) found ??= step(() => source[kind]?.(name)) as Functions[Kind] | undefined;
  return found;
}

export function unknownFunction(kind: FunctionKind, name: string): UserError {
  const hint =
    didYouMean(name, BUILT_IN[kind].names()) ??
    `It is not built in, and no collection or ${kind}_plugins folder has it. Check that its collection is installed.`;
  return new UserError(`No ${kind} named '${name}'`, { hint });
}

/** Says which filter, test or lookup an error is from, unless it already knows the template that it arose in. */
export function blame(error: unknown, kind: FunctionKind, name: string): unknown {
  if (error instanceof UserError && !(error instanceof UndefinedError) && !error.position) {
    error.message = `The ${kind} '${name}' failed: ${error.message}`;
  }
  return error;
}

export function requireFunction<Kind extends FunctionKind>(
  kind: Kind,
  name: string,
  environment: Plugins,
): Functions[Kind] {
  const found = findFunction(kind, name, environment);
  if (!found) throw unknownFunction(kind, name);
  return found;
}
