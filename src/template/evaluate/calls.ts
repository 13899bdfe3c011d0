import { step } from '../../controller/suspension.ts';
import { UserError } from '../../errors.ts';
import { findKey } from '../../values/compare.ts';
import { originOf, originsIn, SECRET, type Traced, traced, traceEntry, untraced } from '../../values/origin.ts';
import { defined, str, typeName } from '../../values/python.ts';
import { type Dict, PyObject, Undefined, type Value } from '../../values/value.ts';
import { BoundMethod } from '../access.ts';
import type { NamedArguments } from '../contract.ts';
import { LOOKUP_FUNCTIONS } from '../globals.ts';
import { MUTATING_METHODS } from '../methods/index.ts';
import { Builtin, TemplateObject } from '../objects.ts';
import { isContainer, secretThroughout } from '../secrecy.ts';
import type { Expression, Node } from '../syntax/tree.ts';
import { addedOrigin, blurOrigins, madeOf, takenFrom, traceIteration } from '../tracing.ts';
import type { Evaluate, Frame } from './frame.ts';

export interface Arguments {
  readonly positional: Value[];
  readonly named: NamedArguments;
}

export interface TracedArguments {
  readonly positional: Traced[];
  readonly named: Map<string, Traced>;
}

export function bareArguments({ positional, named }: TracedArguments): Arguments {
  const bare = named.size === 0 ? named : new Map(Array.from(named, ([name, value]) => [name, untraced(value)]));
  return { positional: positional.map(untraced), named: bare as NamedArguments };
}

function spreadNamed(given: Traced, named: Map<string, Traced>): void {
  const mapping = untraced(given);
  if (!(mapping instanceof Map)) throw new UserError(`** needs a mapping, not '${typeName(defined(mapping))}'`);
  for (const [key, value] of mapping) {
    if (named.has(str(key))) throw new UserError(`The argument '${key}' is given twice`);
    named.set(str(key), traceEntry(given, key, value));
  }
}

export function compileArguments(
  node: Node<'Arguments'>,
  compile: (node: Expression) => Evaluate,
): (frame: Frame) => TracedArguments {
  const items = node.positional.map(compile);
  const entries = node.named.map(({ name, value }) => [name, compile(value)] as const);
  const moreItems = node.spread && compile(node.spread);
  const moreEntries = node.spreadNamed && compile(node.spreadNamed);
  return (frame) => {
    const positional = items.map((item) => item(frame));
    const named = new Map<string, Traced>();
    for (const [name, entry] of entries) named.set(name, entry(frame));
    if (moreEntries) spreadNamed(moreEntries(frame), named);
    return { positional: moreItems ? positional.concat(traceIteration(moreItems(frame))) : positional, named };
  };
}

/** What was looked up under a secret key. If nothing was found, the error names the key. */
export function foundBySecret(found: Traced, key: Traced, frame: Frame): Traced {
  if (untraced(found) instanceof Undefined) frame.surroundings.expose(key);
  // A copy would not take the changes that the template makes, so there all of its result is secret.
  if (!frame.rendering.isolated || !isContainer(untraced(found))) return secretThroughout(found);
  frame.rendering.secrecy |= SECRET;
  return found;
}

/** The methods of a list or mapping that hand out its parts as they are. */
const TAKING_METHODS = new Set(['items', 'keys', 'values', 'copy', 'pop', 'popitem', 'setdefault']);

/** `owner` is what a method was read from. */
function traceCalled(name: string, result: Value, owner: Traced, args: Traced[], frame: Frame): Traced {
  const target = untraced(owner);
  if (name === 'get' && target instanceof Map) {
    const [given = null] = args;
    const key = findKey(target, untraced(given));
    if (key === undefined) return args[1] ?? result;
    const found = traceEntry(owner, key, result);
    return originOf(given) & SECRET ? foundBySecret(found, given, frame) : found;
  }
  return TAKING_METHODS.has(name) ? takenFrom(result, owner, args) : madeOf(result, [owner, ...args]);
}

function callChanging(callee: Builtin, owner: Traced, args: TracedArguments, frame: Frame): Traced {
  const target = untraced(owner);
  if (!frame.rendering.isolated || !(target instanceof Map || Array.isArray(target)))
    throw new UserError(`The method '${callee.name}' can only be called by its name`);
  const { positional, named } = bareArguments(args);
  const given = [...args.positional, ...args.named.values()];
  const added = addedOrigin(owner as Traced<Value[] | Dict>, given);
  // Its result is usually thrown away, so an undefined result would hide that nothing was changed.
  const result = step(() => callee.call(positional, named));
  blurOrigins(owner as Traced<Value[] | Dict>, added);
  frame.rendering.secrecy |= added & SECRET;
  return traced(result, originsIn(target)?.common ?? 0);
}

export function callValue(called: Traced, args: TracedArguments, frame: Frame): Traced {
  const { rules } = frame.surroundings;
  const callee = untraced(called);
  const owner = called instanceof BoundMethod ? called.owner : called;
  if (callee instanceof Undefined) return rules.call([callee], () => callee.raise());
  const tracing = callee instanceof TemplateObject && callee.callTraced;
  if (!(callee instanceof PyObject && (callee.call || tracing)))
    throw new UserError(`'${typeName(callee)}' object is not callable`);
  const name = callee instanceof Builtin ? callee.name : '';
  if (callee instanceof Builtin && !tracing && MUTATING_METHODS.has(name))
    return callChanging(callee, owner, args, frame);
  const { positional, named } = bareArguments(args);
  const call = (): Traced => {
    if (tracing) return tracing.call(callee, args.positional, args.named);
    const given = [...args.positional, ...args.named.values()];
    try {
      return traceCalled(name, callee.call?.(positional, named) ?? null, owner, given, frame);
    } catch (error) {
      if (error instanceof UserError) for (const each of [owner, ...given]) frame.surroundings.expose(each);
      throw error;
    }
  };
  if (!(callee instanceof Builtin)) return call();
  // A lookup's options may be undefined and go unused, as in `default=undef()`.
  return rules.call(LOOKUP_FUNCTIONS.has(name) ? [] : [...positional, ...named.values()], call);
}
