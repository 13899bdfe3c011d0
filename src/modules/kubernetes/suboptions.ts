import type { Dict } from '../../values/value.ts';
import { checkArguments } from '../arguments.ts';
import { type Arguments, defineModule, type Parameters } from '../contract.ts';

/** Checks and converts the entries of a parameter that is a mapping, by the rules for a module's own arguments. */
export function checkSuboptions<const S extends Parameters>(name: string, parameters: S, given?: Dict): Arguments<S> {
  const declaration = defineModule({ name, summary: '', parameters, plan: () => ({}) });
  return checkArguments(declaration, given ?? new Map()) as Arguments<S>;
}
