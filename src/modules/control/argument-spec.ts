import { UserError } from '../../errors.ts';
import { asDict } from '../../values/callable.ts';
import { equal } from '../../values/compare.ts';
import { str, truthy } from '../../values/python.ts';
import { type Dict, isDict, type Value } from '../../values/value.ts';
import { convert, isParameterType, matchChoice } from '../convert.ts';

/** Types that take text of their own format, which the role that declares them then reads. */
const TEXT_TYPES = ['json', 'jsonarg', 'bytes', 'bits'];

function listAt(spec: Dict, key: string): Value[] {
  return [spec.get(key) ?? []].flat();
}

function converted(value: Value, type: string, name: string): Value {
  if (isParameterType(type)) return convert(value, type, `argument '${name}'`);
  if (TEXT_TYPES.includes(type)) return value;
  throw new UserError(`argument '${name}' has the unknown type '${type}'`);
}

function foundIn(path: readonly string[]): string {
  return path.length > 0 ? ` found in ${path.join(' -> ')}` : '';
}

function optionErrors(name: string, spec: Dict, given: Value, path: readonly string[]): string[] {
  const type = str(spec.get('type') ?? 'str');
  let items: Value[];
  try {
    const value = converted(given, type, name);
    const elements = str(spec.get('elements') ?? 'raw');
    items = type === 'list' ? (value as Value[]).map((item) => converted(item, elements, name)) : [value];
  } catch (error) {
    if (error instanceof UserError) return [error.message + foundIn(path)];
    throw error;
  }
  const choices = listAt(spec, 'choices');
  const strays = items.filter((item) => choices.length > 0 && !choices.some((choice) => equal(choice, item)));
  const wrong = strays.filter((item) => matchChoice(item, choices) === undefined);
  if (wrong.length > 0)
    return [
      `value of ${name} must be one of: ${choices.map(str).join(', ')}, got: ${wrong.map(str).join(', ')}${foundIn(path)}`,
    ];
  const options = spec.get('options');
  if (!isDict(options)) return [];
  return items.filter(isDict).flatMap((item) => specErrors(options, item, spec, [...path, name]));
}

function ruleErrors(rules: Dict, given: Dict): string[] {
  const has = (name: Value): boolean => given.has(str(name));
  const groups = (key: string): Value[][] => listAt(rules, key).map((group) => [group].flat());
  const named = (group: readonly Value[]): string => group.map(str).join(', ');
  const conditional = groups('required_if').flatMap(([name = '', value = null, needed = [], any]) => {
    const missing = [needed].flat().filter((other) => !has(other));
    const isMet = truthy(any ?? false) ? missing.length < [needed].flat().length : missing.length === 0;
    const applies = has(name) && equal(given.get(str(name)) ?? null, value);
    return applies && !isMet ? [`${str(name)} is ${str(value)} but the following are missing: ${named(missing)}`] : [];
  });
  const requiredBy = [...asDict(rules.get('required_by') ?? new Map(), 'required_by')].flatMap(([name, needed]) => {
    const missing = [needed].flat().filter((other) => !has(other));
    return has(name) && missing.length > 0 ? [`missing parameter(s) required by '${name}': ${named(missing)}`] : [];
  });
  const broken = (key: string, isBroken: (group: Value[]) => boolean, message: string): string[] =>
    groups(key)
      .filter(isBroken)
      .map((group) => `${message}: ${named(group)}`);
  return [
    ...broken('mutually_exclusive', (group) => group.filter(has).length > 1, 'parameters are mutually exclusive'),
    ...broken('required_one_of', (group) => !group.some(has), 'one of the following is required'),
    ...broken('required_together', (group) => group.some(has) && !group.every(has), 'parameters are required together'),
    ...conditional,
    ...requiredBy,
  ];
}

/** What is wrong with `given` under an argument spec's `options`. `rules` is the mapping that holds those options, and `path` leads to it. */
export function specErrors(
  options: Dict,
  given: Dict,
  rules: Dict = new Map(),
  path: readonly string[] = [],
): string[] {
  const errors: string[] = [];
  const missing: string[] = [];
  const unknown = new Set(given.keys());
  for (const [key, declared] of options) {
    const spec: Dict = isDict(declared) ? declared : new Map();
    const names = [key, ...listAt(spec, 'aliases')].map(str);
    for (const name of names) unknown.delete(name);
    const value = names.map((name) => given.get(name)).findLast((found) => found !== undefined);
    const isRequired = truthy(spec.get('required') ?? false);
    if (value === undefined && isRequired) missing.push(str(key));
    else if (value !== undefined && (value !== null || isRequired))
      errors.push(...optionErrors(str(key), spec, value, path));
  }
  const strays = [...unknown].map((name) => [...path, name].join('.')).sort();
  return [
    ...(missing.length > 0 ? [`missing required arguments: ${missing.sort().join(', ')}${foundIn(path)}`] : []),
    ...errors,
    ...ruleErrors(rules, given).map((error) => error + foundIn(path)),
    ...(unknown.size > 0
      ? [`${strays.join(', ')}. Supported parameters include: ${[...options.keys()].sort().join(', ')}.`]
      : []),
  ];
}
