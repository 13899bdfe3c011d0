import { ParseError, UserError } from '../errors.ts';
import type { Inventory } from '../inventory/contract.ts';
import type { Module } from '../modules/contract.ts';
import { ExtensionFilters } from '../modules/extensions/filters.ts';
import { ModuleResolver } from '../modules/foreign.ts';
import { kubernetesLookups } from '../modules/kubernetes/lookup.ts';
import { nativeNames, shortName } from '../modules/registry.ts';
import type { Play, Step, Task } from '../playbook/model.ts';
import { configLookup } from '../playbook/settings-lookup.ts';
import { PythonPlugins } from '../python/plugins.ts';
import { didYouMean } from '../suggest.ts';
import type { PluginSource, TemplateEnvironment } from '../template/contract.ts';
import { str } from '../values/python.ts';
import type { RunSetup } from './setup.ts';

/** The modules, filters, tests and lookups that a run can use. Playbooks and roles add to them as they are loaded. */
export class Plugins {
  readonly modules: ModuleResolver;
  readonly python: PythonPlugins;
  readonly forTemplates: readonly PluginSource[];
  private readonly ownFilters: ExtensionFilters;

  constructor(
    { ansible, collections, settings, inventory }: Pick<RunSetup, 'ansible' | 'collections' | 'settings' | 'inventory'>,
    warn: TemplateEnvironment['warn'],
  ) {
    this.ownFilters = new ExtensionFilters(collections, settings.filterPlugins);
    this.python = new PythonPlugins(collections, settings, ansible, warn);
    this.modules = new ModuleResolver(collections, settings, this.python.helper);
    this.forTemplates = [
      configLookup(settings),
      inventoryLookup(inventory),
      kubernetesLookups,
      this.ownFilters,
      this.python,
    ];
  }

  /** Makes the modules and plugins beside a playbook or in a role usable. */
  addHome(folder: string): void {
    this.modules.addHome(folder);
    this.ownFilters.addHome(folder);
    this.python.addHome(folder);
  }

  /** Makes those of the roles among `steps` usable, in them and in every later task. */
  addRoles(steps: readonly Step[]): void {
    for (const step of steps) {
      if (step.kind === 'block') this.addRoles([...step.tasks, ...step.rescue, ...step.always]);
      if (step.kind !== 'role') continue;
      this.addHome(step.use.path);
      this.addRoles([...step.dependencies, ...step.tasks]);
    }
  }

  /** The module that `name` stands for where the task stands. */
  async findModule(name: string, play: Play, task: Task): Promise<Module> {
    this.addHome(play.folder);
    let module: Module | undefined;
    try {
      module = await this.modules.resolve(name, task.inherited.collections);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      throw new ParseError(error.message, {
        position: error.position ?? task.position,
        hint: error.hint,
        cause: error,
      });
    }
    if (module) return module;
    const known = nativeNames().map(name.includes('.') ? String : shortName);
    throw new ParseError(`The module '${name}' was not found.`, {
      position: task.position,
      hint: didYouMean(name, known) ?? (await this.modules.installationHint(name)) ?? 'Check its spelling.',
    });
  }
}

function inventoryLookup(inventory: Inventory): PluginSource {
  return {
    lookup: (name) =>
      /^(ansible\.(builtin|legacy)\.)?inventory_hostnames$/.test(name)
        ? (terms) => [...inventory.match(terms.flat().map(str))]
        : undefined,
  };
}
