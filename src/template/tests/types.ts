import { parseBoolean } from '../../values/boolean.ts';
import { isNumeric } from '../../values/compare.ts';
import { isIterable, iterate, truthy } from '../../values/python.ts';
import { isMissing, PyObject, type Value } from '../../values/value.ts';
import { acceptingUndefined, aliases, define, type FunctionTable, simple } from '../filters/define.ts';

function isTruthy(input: Value, { convert_bool }: { convert_bool: Value }): boolean {
  return (truthy(convert_bool) ? parseBoolean(input) : undefined) ?? truthy(input);
}

export const typeTests: FunctionTable = {
  all: simple((input) => iterate(input).every(truthy)),
  any: simple((input) => iterate(input).some(truthy)),
  boolean: simple((input) => typeof input === 'boolean'),
  callable: simple((input) => input instanceof PyObject && input.call !== undefined),
  defined: acceptingUndefined(simple((input) => !isMissing(input))),
  false: simple((input) => input === false),
  falsy: define({ convert_bool: false }, (input, args) => !isTruthy(input, args)),
  float: simple((input) => typeof input === 'number'),
  integer: simple((input) => typeof input === 'bigint'),
  iterable: simple(isIterable),
  mapping: simple((input) => input instanceof Map),
  ...aliases(['nan', 'isnan'], simple(Number.isNaN)),
  none: simple((input) => input === null),
  number: simple(isNumeric),
  sequence: simple((input) => (input instanceof PyObject ? input.typeName === 'range' : isIterable(input))),
  string: simple((input) => typeof input === 'string'),
  true: simple((input) => input === true),
  truthy: define({ convert_bool: false }, isTruthy),
  undefined: acceptingUndefined(simple(isMissing)),
};
