import { ParseError, UserError } from '../errors.ts';
import type { Module } from '../modules/contract.ts';
import { nativeNames, shortName } from '../modules/registry.ts';
import type { Play, Step, Task } from '../playbook/model.ts';
import { didYouMean } from '../suggest.ts';
import type { Run } from './run.ts';

/** Where a task stands, which decides what its module's name means. */
export interface ActionSite {
  readonly run: Run;
  readonly play: Play;
  readonly task: Task;
}

/** The module that `name` stands for. `name` is the task's action, rendered if that is a template. */
export async function resolveModule(name: string, { run, play, task }: ActionSite): Promise<Module> {
  run.addHome(play.folder);
  let module: Module | undefined;
  try {
    module = await run.modules.resolve(name, task.inherited.collections);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new ParseError(error.message, { position: error.position ?? task.position, hint: error.hint });
  }
  if (module) return module;
  const known = nativeNames().map(name.includes('.') ? String : shortName);
  throw new ParseError(`The module '${name}' was not found.`, {
    position: task.position,
    hint: didYouMean(name, known) ?? run.modules.installationHint(name) ?? 'Check its spelling.',
  });
}

/** Makes the modules and plugins of the roles among `steps` usable, in them and in every later task. */
export function addRoleModules(run: Run, steps: readonly Step[]): void {
  for (const step of steps) {
    if (step.kind === 'block') addRoleModules(run, [...step.tasks, ...step.rescue, ...step.always]);
    if (step.kind !== 'role') continue;
    run.addHome(step.use.path);
    addRoleModules(run, [...step.dependencies, ...step.tasks]);
  }
}
