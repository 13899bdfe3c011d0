import { step } from '../../controller/suspension.ts';
import { UserError } from '../../errors.ts';
import { asChoice, asText } from '../../values/callable.ts';
import type { Data } from '../../values/data.ts';
import {
  COMPOSED,
  KEY_MARKS,
  NEUTRAL,
  originOf,
  originsIn,
  SECRET,
  type Traced,
  traced,
  tracedList,
  traceItems,
  untraced,
} from '../../values/origin.ts';
import { truthy } from '../../values/python.ts';
import { UndecryptableError, UndefinedError, type Value } from '../../values/value.ts';
import { finalize } from '../finalize.ts';
import { blame, requireFunction } from '../functions.ts';
import { runPlugin } from '../plugin-call.ts';
import { keepingSecrecy, secretThroughout, traceArranged } from '../secrecy.ts';
import { madeOf, mixedOrigin, traceIteration } from '../tracing.ts';
import { findFirst, firstFound } from './first-found.ts';
import { findLookup } from './index.ts';
import { tracedTerms } from './lists.ts';
import { type LookupContext, listed } from './lookup.ts';

/** These only rearrange their terms. */
const REARRANGING =
  /^(?:ansible\.\w+\.|community\.general\.)?(?:indexed_items|nested|together|dict|subelements|random_choice|flattened)$/;

function run(name: string, terms: Traced[], named: Map<string, Traced>, context: LookupContext): Traced[] {
  const lookup = requireFunction('lookup', name, context.environment);
  const finalized = listed(finalize(tracedList(terms), { ...context.rules.loopItems, views: 'lazy' }));
  const options = new Map(Array.from(named, ([option, value]) => [option, keepingSecrecy(value)]));
  const isBuiltIn = lookup === findLookup(name);
  const call = (within: LookupContext): Value[] => lookup(finalized, options, within);
  const found = step(() => {
    try {
      return isBuiltIn ? call(context) : runPlugin(context, [], call);
    } catch (error) {
      if (error instanceof UserError) for (const each of [finalized, ...named.values()]) context.expose(each);
      throw blame(error, 'lookup', name);
    }
  });
  const results = untraced(found);
  // A template follows its own variables.
  const choosing = [...named].flatMap(([option, value]) => (isBuiltIn && option === 'template_vars' ? [] : [value]));
  const secrecy = (mixedOrigin(choosing) | originOf(found)) & SECRET;
  const kept =
    isBuiltIn && REARRANGING.test(name) ? NEUTRAL : isBuiltIn && /(?:^|\.)sequence$/.test(name) ? COMPOSED : 0;
  const keys = kept === NEUTRAL && context.rules.lazy ? KEY_MARKS : 0;
  const origin = (mixedOrigin([finalized]) & (kept | keys | SECRET)) | secrecy;
  if (kept === NEUTRAL && origin & SECRET)
    return traceItems(traceArranged([...results], [finalized], origin) as Traced<Value[]>);
  if (originsIn(results)) return traceItems(results).map((result) => (secrecy ? secretThroughout(result) : result));
  return results.map((result) => traced(result, origin));
}

/** One result stands for itself, and several texts are joined with commas. */
function unwrap(results: Traced[]): Traced {
  if (results.length === 1) return results[0] ?? null;
  const list = tracedList(results);
  return list.length > 0 && list.every((result) => typeof result === 'string') ? madeOf(list.join(','), results) : list;
}

/** `lookup(name, terms..., options...)`. */
export function callLookup(
  [first = null, ...terms]: Traced[],
  named: Map<string, Traced>,
  context: LookupContext,
): Traced {
  const name = asText(untraced(first), 'the name of the lookup');
  const options = new Map(named);
  const wantsList = truthy(untraced(options.get('wantlist') ?? false));
  const onError = asChoice(untraced(options.get('errors') ?? 'strict'), ['strict', 'warn', 'ignore'], 'errors');
  if (truthy(untraced(options.get('allow_unsafe') ?? false))) {
    throw new UserError('allow_unsafe is not supported: what a lookup returns is never a template');
  }
  for (const general of ['wantlist', 'errors', 'allow_unsafe']) options.delete(general);
  requireFunction('lookup', name, context.environment);
  try {
    const results = run(name, terms, options, context);
    return wantsList ? tracedList(results) : unwrap(results);
  } catch (error) {
    const isOfVariable = error instanceof UndefinedError || error instanceof UndecryptableError;
    if (onError === 'strict' || !(error instanceof UserError) || isOfVariable) throw error;
    if (onError === 'warn') context.environment.warn(error.message, error.position);
    return wantsList ? [] : null;
  }
}

/** The items of `with_<name>`. */
export function runLoopLookup(name: string, written: Traced<Data>, folder: string, context: LookupContext): Value[] {
  if (requireFunction('lookup', name, context.environment) === firstFound) {
    // It passes over the names that are undefined, so they are rendered one by one.
    return findFirst(listed(untraced(step(() => context.renderLazily(written)))), {}, folder, context);
  }
  const rendered = context.renderItems(written);
  const given = untraced(rendered);
  const byKeys = context.environment.classic && given instanceof Map && !/(?:^|\.)dict$/.test(name);
  const trimmed = typeof given === 'string' ? traced(given.trim(), originOf(rendered)) : rendered;
  const terms = byKeys ? traceIteration(rendered) : tracedTerms(trimmed);
  const items = run(name, terms, new Map(), context).map((item) =>
    context.rules.lazy ? context.withKeysRendered(item) : traced(untraced(item), originOf(item) & ~KEY_MARKS),
  );
  return listed(finalize(tracedList(items), context.rules.loopItems));
}
