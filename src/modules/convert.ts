import { UserError } from '../errors.ts';
import { parseYaml } from '../formats/yaml-load.ts';
import { parseBoolean } from '../values/boolean.ts';
import { str, typeName } from '../values/python.ts';
import { type Dict, isDict, PyObject, type Value } from '../values/value.ts';
import { parseKeyValues } from '../vars/key-value.ts';
import type { ParameterType } from './contract.ts';

function toNumber(value: Value): number | undefined {
  if (typeof value === 'string') {
    return /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i.test(value) ? Number(value) : undefined;
  }
  return typeof value === 'object' ? undefined : Number(value);
}

function toInteger(value: Value): bigint | undefined {
  if (typeof value === 'bigint') return value;
  const number = toNumber(value);
  return number !== undefined && Number.isInteger(number) ? BigInt(number) : undefined;
}

function toList(value: Value): Value[] | undefined {
  if (Array.isArray(value)) return value;
  if (value instanceof PyObject) return value.items?.();
  if (typeof value === 'string') return value.split(',');
  return isDict(value) ? undefined : [str(value)];
}

function toDict(value: Value): Dict | undefined {
  if (typeof value !== 'string') return isDict(value) ? value : undefined;
  if (value.startsWith('{')) {
    const parsed = parseYaml(value);
    return isDict(parsed) ? parsed : undefined;
  }
  const { pairs, rest } = parseKeyValues(value.replace(/,\s*(?=[\w.-]+=)/g, ' '));
  return pairs.size > 0 && !rest ? new Map(pairs) : undefined;
}

const CONVERTERS: Readonly<Record<ParameterType, readonly [string, (value: Value) => Value | undefined]>> = {
  str: ['text', str],
  path: ['a path', str],
  raw: ['any value', (value) => value],
  bool: ['true or false', parseBoolean],
  int: ['a whole number', toInteger],
  float: ['a number', toNumber],
  list: ['a list', toList],
  dict: ['a mapping', toDict],
};

export function isParameterType(name: string): name is ParameterType {
  return Object.hasOwn(CONVERTERS, name);
}

/** Converts a value as Ansible converts a parameter or keyword of that type. `subject` names it in the error. */
export function convert(value: Value, type: ParameterType, subject: string): Value {
  const [expected, converter] = CONVERTERS[type];
  const converted = converter(value);
  if (converted !== undefined) return converted;
  const given = typeof value === 'object' ? `a ${typeName(value)}` : `'${str(value)}'`;
  throw new UserError(`${subject} must be ${expected}, but is ${given}.`);
}

/** The choice that a value stands for. YAML turns an unquoted `yes` or `off` into a boolean, which is turned back. */
export function matchChoice<Choice>(value: Value, choices: readonly Choice[]): Choice | undefined {
  const text = str(value);
  const exact = choices.find((choice) => (typeof choice === 'boolean' ? choice === value : String(choice) === text));
  if (exact !== undefined || (text !== 'True' && text !== 'False')) return exact;
  const alike = choices.filter((choice) => parseBoolean(String(choice)) === (text === 'True'));
  return alike.length === 1 ? alike[0] : undefined;
}
