import { UserError } from '../../errors.ts';
import { defined, iterate, str, typeName } from '../../values/python.ts';
import { PyObject, Undefined, type Value } from '../../values/value.ts';
import type { NamedArguments } from '../contract.ts';
import { LOOKUP_FUNCTIONS } from '../globals.ts';
import { MUTATING_METHODS } from '../methods/index.ts';
import { Builtin } from '../objects.ts';
import type { Expression, Node } from '../syntax/tree.ts';
import type { Evaluate, Frame } from './frame.ts';

export interface Arguments {
  readonly positional: Value[];
  readonly named: NamedArguments;
}

function spreadNamed(mapping: Value, named: NamedArguments): void {
  if (!(mapping instanceof Map)) throw new UserError(`** needs a mapping, not '${typeName(defined(mapping))}'`);
  for (const [key, value] of mapping) {
    if (named.has(str(key))) throw new UserError(`The argument '${key}' is given twice`);
    named.set(str(key), value);
  }
}

export function compileArguments(
  node: Node<'Arguments'>,
  compile: (node: Expression) => Evaluate,
): (frame: Frame) => Arguments {
  const items = node.positional.map(compile);
  const entries = node.named.map(({ name, value }) => [name, compile(value)] as const);
  const moreItems = node.spread && compile(node.spread);
  const moreEntries = node.spreadNamed && compile(node.spreadNamed);
  return (frame) => {
    const positional = items.map((item) => item(frame));
    const named: NamedArguments = new Map();
    for (const [name, entry] of entries) named.set(name, entry(frame));
    if (moreEntries) spreadNamed(moreEntries(frame), named);
    return { positional: moreItems ? positional.concat(iterate(moreItems(frame))) : positional, named };
  };
}

export function callValue(callee: Value, { positional, named }: Arguments, frame: Frame): Value {
  const { rules } = frame.surroundings;
  if (callee instanceof Undefined) return rules.call([callee], () => callee.raise());
  if (!(callee instanceof PyObject && callee.call)) throw new UserError(`'${typeName(callee)}' object is not callable`);
  const call = (): Value => callee.call?.(positional, named) ?? null;
  if (!(callee instanceof Builtin)) return call();
  // A lookup's options may be undefined and go unused, as in `default=undef()`.
  if (LOOKUP_FUNCTIONS.has(callee.name)) return rules.call([], call);
  if (!MUTATING_METHODS.has(callee.name)) return rules.call([...positional, ...named.values()], call);
  if (!frame.rendering.isolated) throw new UserError(`The method '${callee.name}' can only be called by its name`);
  // Its result is usually thrown away, so an undefined result would hide that nothing was changed.
  return call();
}
