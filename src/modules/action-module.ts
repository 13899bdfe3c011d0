import { ActionPlugin } from '../python/action-plugin.ts';
import type { PythonHelper } from '../python/helper.ts';
import type { FoundModule } from '../python/module-search.ts';
import { defineProcedure } from './changes/opaque.ts';
import type { Module } from './contract.ts';

/** The plugin takes the step itself, once it has been admitted and journalled. */
const lettingAct = defineProcedure('action-plugin', async (_: { name: string }) => undefined);

/** A task's module that is an action plugin. Its plan stands for what it does on the controller by its own means. */
export async function actionModule(
  { name, actionPlugin = name }: FoundModule,
  helper: PythonHelper,
  folders: () => Promise<string[]>,
): Promise<Module> {
  const action = await ActionPlugin.load(actionPlugin, helper, folders);
  const { runsOnce, supportsAsync, takesFreeForm } = action.traits;
  return {
    name,
    summary: `The action plugin ${actionPlugin}.`,
    action,
    parameters: {},
    openParameters: true,
    freeForm: takesFreeForm ? '_raw_params' : undefined,
    oncePerPlay: runsOnce,
    supportsAsync,
    plan: () => ({ changes: [lettingAct({ summary: `let ${name} act on the controller` }, { name })] }),
  };
}
