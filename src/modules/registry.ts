import { commandModules } from './commands/index.ts';
import type { Module, ModuleIndex } from './contract.ts';
import { controlModules } from './control/index.ts';
import { fileModules } from './files/index.ts';
import { kubernetesModules } from './kubernetes/index.ts';
import { networkModules } from './network/index.ts';
import { packageModules } from './packages/index.ts';
import { systemModules } from './system/index.ts';

export const modulesBySubject: Readonly<Record<string, ModuleIndex>> = {
  commands: commandModules,
  control: controlModules,
  files: fileModules,
  kubernetes: kubernetesModules,
  network: networkModules,
  packages: packageModules,
  system: systemModules,
};

const loaders = new Map(Object.values(modulesBySubject).flatMap((index) => Object.entries(index)));

export function shortName(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1);
}

const fullNames = new Map([...loaders.keys()].map((name) => [shortName(name), name]));

/** The full name of the native module that a task's name stands for. Ansible routes short names into collections too. */
export function nativeName(name: string): string | undefined {
  if (loaders.has(name)) return name;
  return fullNames.get(name.replace(/^ansible\.(builtin|legacy)\./, ''));
}

export function nativeNames(): string[] {
  return [...loaders.keys()];
}

export async function loadNative(name: string): Promise<Module | undefined> {
  return (await loaders.get(nativeName(name) ?? name)?.())?.default;
}
