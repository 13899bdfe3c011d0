import { type Arguments, bindArguments, type Signature } from '../../values/callable.ts';
import type { Value } from '../../values/value.ts';
import type { NamedArguments } from '../contract.ts';

export type Method<Self> = (self: Self, positional: Value[], named: NamedArguments) => Value;
export type Methods<Self> = Readonly<Record<string, Method<Self>>>;

/** Gives a function that declares the methods of one type. */
export function methodsOf<Self>() {
  return <S extends Signature>(signature: S, body: (self: Self, args: Arguments<S>) => Value): Method<Self> =>
    (self, positional, named) =>
      body(self, bindArguments(signature, positional, named));
}
