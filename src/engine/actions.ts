import { ParseError } from '../errors.ts';
import type { Module } from '../modules/contract.ts';
import { loadNative, nativeName, nativeNames, shortName } from '../modules/registry.ts';
import type { Play, Task } from '../playbook/model.ts';
import { didYouMean } from '../suggest.ts';
import type { Run } from './run.ts';

/** Where a task stands, which decides what its module's name means. */
export interface ActionSite {
  readonly run: Run;
  readonly play: Play;
  readonly task: Task;
}

/** The module that `name` stands for. `name` is the task's action, rendered if that is a template. */
export async function resolveModule(name: string, { task }: ActionSite): Promise<Module> {
  const native = nativeName(name) && (await loadNative(name));
  if (native) return native;
  const known = nativeNames().map(name.includes('.') ? String : shortName);
  throw new ParseError(`The module '${name}' was not found.`, {
    position: task.position,
    hint: didYouMean(name, known) ?? 'Check its spelling, or install the collection that has it.',
  });
}
