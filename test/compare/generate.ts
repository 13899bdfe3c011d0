// Makes cases from a module's own declaration, so that a new parameter is covered without being named here.
import type { Module, Parameter, ParameterType } from '../../src/modules/contract.ts';
import { shortName } from '../../src/modules/registry.ts';
import { Random } from '../safety/generated/random.ts';
import type { Case, Json } from './case.ts';
import { withCircumstances } from './circumstances.ts';
import type { Draft, Hints } from './draft.ts';

/** How many optional parameters a call has on average, besides those with a chance of their own. */
const OPTIONAL_PARAMETERS = 3;
/** How often a call is left to break the rules of its declaration. */
const MISTAKES = 0.03;

function valueOfType(type: ParameterType, parameter: Parameter, random: Random): Json {
  if (type === 'list') return random.several(0, 2, () => valueOfType(parameter.elements ?? 'str', parameter, random));
  if (parameter.choices) return random.pick(parameter.choices);
  if (type === 'bool') {
    const value = random.chance(parameter.default === undefined ? 0.5 : 0.85) !== (parameter.default === true);
    return random.chance(0.85) ? value : value ? 'yes' : 'no';
  }
  if (type === 'int' || type === 'float') return random.pick([0, 1, 2, 10, '3']);
  if (type === 'dict') return { [random.word(3)]: random.word(4) };
  return type === 'path' ? `@DIR@/${random.word(4)}` : random.pick([random.word(5), 'two words', '']);
}

function addArguments(draft: Draft, module: Module, hints: Hints): void {
  const { random, args } = draft;
  const give = (name: string): void => {
    const parameter = module.parameters[name] as Parameter;
    const values = hints.values?.[name] ?? (() => valueOfType(parameter.type, parameter, random));
    if (name in args) return;
    const value = typeof values === 'function' ? values(draft) : random.pick(values);
    if (value !== undefined) args[name] = value;
  };
  const usual = Math.min(0.4, OPTIONAL_PARAMETERS / Object.keys(module.parameters).length);
  for (const [name, { required }] of Object.entries(module.parameters)) {
    if (required || random.chance(hints.chances?.[name] ?? usual)) give(name);
  }
  if (random.chance(MISTAKES)) return;
  const given = (group: readonly string[]): string[] => group.filter((name) => name in args);
  for (const group of module.requiredOneOf ?? []) if (given(group).length === 0) give(random.pick(group));
  for (const group of module.requiredTogether ?? []) if (given(group).length > 0) group.forEach(give);
  for (const [name, value, needed] of module.requiredIf ?? []) {
    if ((args[name] ?? module.parameters[name]?.default) === value) needed.forEach(give);
  }
  for (const group of (module.mutuallyExclusive ?? []).map(given)) {
    const kept = random.pick(group);
    for (const name of group) if (name !== kept) delete args[name];
  }
}

export function generateCase(module: Module, hints: Hints, seed: string): Case {
  const name = shortName(module.name);
  const random = new Random(`${name}/${seed}`);
  const user = random.chance(hints.ordinaryUser ?? 0.3) ? 'ops' : 'root';
  const parts = { keywords: {}, files: [], controllerFiles: [], setup: [], probes: {} };
  const draft: Draft = { module: name, args: {}, user, ...parts, random };
  hints.start?.(draft);
  addArguments(draft, module, hints);
  hints.finish?.(draft);
  const spelt = Object.entries(draft.args).map(([parameter, value]) => {
    const aliases = module.parameters[parameter]?.aliases;
    return [aliases && random.chance(0.1) ? random.pick(aliases) : parameter, value];
  });
  const filled = Object.keys(parts)
    .map((part) => [part, draft[part as keyof typeof parts]] as const)
    .filter(([, value]) => Object.keys(value).length > 0);
  const made = { module: name, args: Object.fromEntries(spelt), user: draft.user, ...Object.fromEntries(filled) };
  return withCircumstances(JSON.parse(JSON.stringify(made)), module, new Random(`${name}/${seed}/circumstances`));
}
