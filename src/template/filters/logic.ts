import { UserError } from '../../errors.ts';
import { REQUIRED } from '../../values/callable.ts';
import { repr, str, truthy, typeName } from '../../values/python.ts';
import { isMissing, Undecryptable, Undefined, type Value } from '../../values/value.ts';
import type { CallContext } from '../contract.ts';
import { BLANK } from '../objects.ts';
import { acceptingUndefined, define, type FunctionTable, simple } from './define.ts';

const TRUE_WORDS = ['yes', 'on', 'true', '1'];
const FALSE_WORDS = ['no', 'off', 'false', '0'];

function toBoolean(input: Value, { environment }: CallContext): Value {
  if (typeof input === 'boolean' || (input === null && environment.classic)) return input;
  const word = typeof input === 'string' || typeof input === 'bigint' ? String(input).toLowerCase() : '';
  if (TRUE_WORDS.includes(word)) return true;
  const result = input === 1;
  if (!FALSE_WORDS.includes(word) && !environment.classic) {
    const shown = input === null || input === '' ? repr(input) : `a ${typeName(input)} that is not a boolean`;
    environment.warn(
      `The bool filter took ${shown} for ${result}. It knows ${[...TRUE_WORDS, ...FALSE_WORDS].join(', ')}.`,
    );
  }
  return result;
}

const fallback = acceptingUndefined(
  define({ default_value: '', boolean: false }, (input, { default_value, boolean }, { environment }) => {
    // It stays blank, so that it fails as a whole value, where empty text could clear a setting.
    if (input === BLANK && !environment.classic && !truthy(boolean) && default_value !== '') {
      environment.warn("As in Ansible 2.20, 'default' does not replace an inline 'if' that is false. Add an 'else'.");
      return BLANK;
    }
    return isMissing(input) || (truthy(boolean) && !truthy(input)) ? default_value : input;
  }),
);

export const logicFilters: FunctionTable = {
  bool: define({}, (input, _, context) => toBoolean(input, context)),
  d: fallback,
  default: fallback,
  mandatory: acceptingUndefined(
    define({ msg: null }, (input, { msg }) => {
      if (!(input instanceof Undefined) || input instanceof Undecryptable) return input;
      throw new UserError(msg === null ? `Mandatory variable not defined: ${input.message}` : str(msg));
    }),
  ),
  ternary: acceptingUndefined(
    define({ true_val: REQUIRED, false_val: REQUIRED, none_val: null }, (input, { true_val, false_val, none_val }) => {
      if (input instanceof Undefined) return input;
      if (input === null && none_val !== null) return none_val;
      return truthy(input) ? true_val : false_val;
    }),
  ),
  type_debug: acceptingUndefined(simple(typeName)),
};
