import type { Dict } from '../../values/value.ts';
import { parameterNames } from '../arguments.ts';
import type { Module, ModuleContext } from '../contract.ts';

/** The task's arguments but `use`, over the `module_defaults` of the module that it is handed to, known by `names`. */
export async function argumentsFor(module: Module, names: readonly string[], context: ModuleContext): Promise<Dict> {
  const mainName = (name: unknown): string => parameterNames(module).get(String(name)) ?? String(name);
  const defaults = await Promise.all(names.map((name) => context.defaultsFor(`ansible.builtin.${name}`)));
  const layers = [...defaults, context.givenArguments];
  const entries = layers.flatMap((layer) => [...layer]).map(([name, value]) => [mainName(name), value] as const);
  return new Map(entries.filter(([name]) => name !== 'use'));
}
