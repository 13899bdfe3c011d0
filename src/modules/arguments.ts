import { UserError } from '../errors.ts';
import { didYouMean } from '../suggest.ts';
import { fromPlain } from '../values/plain.ts';
import { str } from '../values/python.ts';
import type { Dict, Key, Value } from '../values/value.ts';
import type { Arguments, Module, Parameter, Parameters } from './contract.ts';
import { convert, matchChoice } from './convert.ts';

/** A mistake in one argument, so that the error can point at it. */
export class ArgumentError extends UserError {
  constructor(
    readonly argument: string,
    message: string,
    hint?: string,
  ) {
    super(message, { hint });
  }
}

const mainNames = new WeakMap<Module, ReadonlyMap<string, string>>();

/** Each name and alias of a module's parameters, with the main name. */
export function parameterNames(module: Module): ReadonlyMap<string, string> {
  let names = mainNames.get(module);
  if (!names) {
    names = new Map(
      Object.entries(module.parameters).flatMap(([name, { aliases = [] }]) =>
        [name, ...aliases].map((alias) => [alias, name] as const),
      ),
    );
    mainNames.set(module, names);
  }
  return names;
}

export function unknownParameter(module: Module, name: string): ArgumentError {
  if (module.unsupported?.includes(name)) {
    return new ArgumentError(name, `The built-in ${module.name} does not support the parameter '${name}'.`);
  }
  // Ansible words it so for the actions that check their own options.
  const action = /^ansible\.builtin\.(reboot|wait_for_connection)$/.exec(module.name)?.[1];
  const known = [...parameterNames(module).keys()];
  return new ArgumentError(
    name,
    action ? `Invalid options for ${action}: ${name}` : `Unsupported parameter for ${module.name}: '${name}'.`,
    didYouMean(name, known) ?? `It takes: ${Object.keys(module.parameters).join(', ')}.`,
  );
}

function underMainNames(module: Module, given: Dict): Map<string, Value> {
  const names = parameterNames(module);
  const values = new Map<string, Value>();
  for (const [key, value] of given as ReadonlyMap<Key, Value>) {
    const name = names.get(String(key));
    if (name === undefined && !module.openParameters) throw unknownParameter(module, String(key));
    // Taking the default for `state: "{{ empty }}"` would act where Ansible refuses.
    const { choices, default: fallback } = module.parameters[name ?? ''] ?? {};
    if (value === null && choices && fallback !== undefined) {
      throw new ArgumentError(String(key), `value of ${key} must be one of: ${choices.join(', ')}, got: None`);
    }
    // As in Ansible, an alias wins over the main name.
    if (name !== undefined && value !== null && (name !== key || !values.has(name))) values.set(name, value);
  }
  return values;
}

function convertArgument(name: string, parameter: Parameter, value: Value): unknown {
  const { type, elements, choices } = parameter;
  const one = (item: Value, itemType: Parameter['type']): unknown => {
    let converted: Value;
    try {
      converted = convert(item, itemType, `The parameter '${name}'`);
    } catch (error) {
      throw error instanceof UserError ? new ArgumentError(name, error.message) : error;
    }
    if (!choices) return itemType === 'int' ? Number(converted) : converted;
    const choice = matchChoice(converted, choices);
    if (choice !== undefined) return choice;
    const message = `value of ${name} must be one of: ${choices.join(', ')}, got: ${str(item)}`;
    throw new ArgumentError(name, message, didYouMean(str(item), choices.map(String)));
  };
  if (type !== 'list') return one(value, type);
  return (convert(value, 'list', `The parameter '${name}'`) as Value[]).map((item) => one(item, elements ?? 'raw'));
}

function checkRules(module: Module, given: ReadonlyMap<string, Value>, args: Record<string, unknown>): void {
  const has = (name: string): boolean => args[name] !== undefined;
  for (const group of module.mutuallyExclusive ?? []) {
    if (group.filter((name) => given.has(name)).length > 1) {
      throw new UserError(`parameters are mutually exclusive: ${group.join('|')}`);
    }
  }
  const missing = Object.keys(module.parameters).filter((name) => module.parameters[name]?.required && !has(name));
  if (missing.length > 0) throw new UserError(`missing required arguments: ${missing.join(', ')}`);
  for (const group of module.requiredOneOf ?? []) {
    if (!group.some(has)) throw new UserError(`one of the following is required: ${group.join(', ')}`);
  }
  for (const group of module.requiredTogether ?? []) {
    if (group.some(has) && !group.every(has))
      throw new UserError(`parameters are required together: ${group.join(', ')}`);
  }
  for (const [name, value, needed] of module.requiredIf ?? []) {
    const absent = args[name] === value ? needed.filter((other) => !has(other)) : [];
    if (absent.length > 0) {
      throw new UserError(`${name} is ${value} but all of the following are missing: ${absent.join(', ')}`);
    }
  }
}

/** Checks rendered arguments against a module's declaration, and converts them to the declared types. */
export function checkArguments(module: Module, rendered: Dict): Arguments<Parameters> {
  const given = underMainNames(module, rendered);
  const args: Record<string, unknown> = {};
  for (const [name, parameter] of Object.entries(module.parameters)) {
    const value = given.get(name) ?? (parameter.default === undefined ? undefined : fromPlain(parameter.default));
    if (value !== undefined) args[name] = convertArgument(name, parameter, value);
  }
  checkRules(module, given, args);
  return args as Arguments<Parameters>;
}

/** The values of the parameters that are declared secret. */
export function secretArguments(module: Module, rendered: Dict): string[] {
  const names = parameterNames(module);
  return [...rendered].flatMap(([key, value]) =>
    value !== null && module.parameters[names.get(String(key)) ?? '']?.secret ? [str(value)] : [],
  );
}
