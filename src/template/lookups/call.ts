import { UserError } from '../../errors.ts';
import { asChoice, asText } from '../../values/callable.ts';
import type { Data } from '../../values/data.ts';
import { iterate, truthy } from '../../values/python.ts';
import { step } from '../../values/suspension.ts';
import { UndefinedError, type Value } from '../../values/value.ts';
import type { NamedArguments } from '../contract.ts';
import { finalize } from '../finalize.ts';
import { blame, requireFunction } from '../functions.ts';
import { findFirst, firstFound } from './first-found.ts';
import { type LookupContext, listed } from './lookup.ts';

function run(name: string, terms: Value[], named: NamedArguments, context: LookupContext): Value[] {
  const lookup = requireFunction('lookup', name, context.environment);
  const finalized = listed(finalize(terms, { ...context.rules.loopItems, views: 'lazy' }));
  return step(() => {
    try {
      return lookup(finalized, named, context);
    } catch (error) {
      throw blame(error, 'lookup', name);
    }
  });
}

/** One result stands for itself, and several texts are joined with commas. */
function unwrap(results: Value[]): Value {
  if (results.length === 1) return results[0] ?? null;
  return results.length > 0 && results.every((result) => typeof result === 'string') ? results.join(',') : results;
}

/** `lookup(name, terms..., options...)`. */
export function callLookup([first = null, ...terms]: Value[], named: NamedArguments, context: LookupContext): Value {
  const name = asText(first, 'the name of the lookup');
  const options = new Map(named);
  const wantsList = truthy(options.get('wantlist') ?? false);
  const onError = asChoice(options.get('errors') ?? 'strict', ['strict', 'warn', 'ignore'], 'errors');
  if (truthy(options.get('allow_unsafe') ?? false)) {
    throw new UserError('allow_unsafe is not supported: what a lookup returns is never a template');
  }
  for (const general of ['wantlist', 'errors', 'allow_unsafe']) options.delete(general);
  requireFunction('lookup', name, context.environment);
  try {
    const results = run(name, terms, options, context);
    return wantsList ? results : unwrap(results);
  } catch (error) {
    if (onError === 'strict' || !(error instanceof UserError) || error instanceof UndefinedError) throw error;
    if (onError === 'warn') context.environment.warn(error.message, error.position);
    return wantsList ? [] : null;
  }
}

/** The items of `with_<name>`. */
export function runLoopLookup(name: string, written: Data, folder: string, context: LookupContext): Value[] {
  if (requireFunction('lookup', name, context.environment) === firstFound) {
    // It passes over the names that are undefined, so they are rendered one by one.
    return findFirst(listed(step(() => context.renderLazily(written))), {}, folder, context);
  }
  const given = context.renderItems(written);
  const byKeys = context.environment.classic && given instanceof Map && !/(?:^|\.)dict$/.test(name);
  const terms = byKeys ? iterate(given) : listed(typeof given === 'string' ? given.trim() : given);
  return listed(finalize(run(name, terms, new Map(), context), context.rules.loopItems));
}
