import { join } from 'node:path';
import { ParseError, UserError } from '../errors.ts';
import type { Inventory } from '../inventory/contract.ts';
import type { Module } from '../modules/contract.ts';
import { ExtensionFilters } from '../modules/extensions/filters.ts';
import { ModuleResolver } from '../modules/foreign.ts';
import { kubernetesLookups } from '../modules/kubernetes/lookup.ts';
import { nativeNames, shortName } from '../modules/registry.ts';
import type { Play, Step, Task } from '../playbook/model.ts';
import { loadRejectedModules, type RejectedModules } from '../playbook/rejected-modules.ts';
import { configLookup } from '../playbook/settings-lookup.ts';
import { CachePlugin } from '../python/cache-plugin.ts';
import { PythonPlugins } from '../python/plugins.ts';
import { didYouMean } from '../suggest.ts';
import type { PluginSource, TemplateEnvironment } from '../template/contract.ts';
import { str } from '../values/python.ts';
import type { FactStore } from '../vars/fact-cache.ts';
import type { RunSetup } from './setup.ts';

/** The modules, filters, tests and lookups that a run can use. Playbooks and roles add to them as they are loaded. */
export class Plugins {
  readonly modules: ModuleResolver;
  readonly python: PythonPlugins;
  readonly forTemplates: readonly PluginSource[];
  /** The folders of the playbooks, and of the roles that are known so far. */
  readonly homes = new Set<string>();
  private readonly ownFilters: ExtensionFilters;
  private readonly inventory: Inventory;
  private readonly cacheFolders: readonly string[];
  private readonly loadRejected: () => Promise<RejectedModules>;
  private rejected: Promise<RejectedModules> | undefined;
  private homesInInventory = 0;
  private addingVarsPlugins = Promise.resolve();

  constructor(
    { ansible, collections, settings, inventory }: Pick<RunSetup, 'ansible' | 'collections' | 'settings' | 'inventory'>,
    warn: TemplateEnvironment['warn'],
    private readonly isSurvey = false,
  ) {
    this.inventory = inventory;
    this.cacheFolders = settings.cachePlugins;
    this.loadRejected = () => loadRejectedModules(settings.pluginFilters, warn);
    this.ownFilters = new ExtensionFilters(collections, settings.filterPlugins);
    this.python = new PythonPlugins(collections, settings, ansible, warn);
    this.modules = new ModuleResolver(collections, settings, this.python.helper);
    this.forTemplates = [
      configLookup(settings, this.python),
      inventoryLookup(inventory),
      kubernetesLookups,
      this.ownFilters,
      this.python,
    ];
  }

  /** Makes the modules and plugins beside a playbook or in a role usable. */
  addHome(folder: string): void {
    this.homes.add(folder);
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

  /** Lets the inventory use the vars plugins of the homes. Throws for one that cannot run. */
  async addVarsPlugins(): Promise<void> {
    const { inventory, isSurvey } = this;
    const fresh = [...this.homes].slice(this.homesInInventory);
    this.homesInInventory = this.homes.size;
    const add = async (): Promise<void> => {
      for (const home of fresh) await (isSurvey ? inventory.checkPluginHome(home) : inventory.addPluginHome(home));
    };
    // Hosts that go through a play by themselves wait for each other's, and a survey tells of a refusal once.
    this.addingVarsPlugins = this.addingVarsPlugins.then(add, isSurvey ? add : undefined);
    await this.addingVarsPlugins;
  }

  /** Ends the Python helpers. */
  closeHelpers(): void {
    this.python.close();
    if (!this.isSurvey) this.inventory.closePlugins();
  }

  cache(name: string): FactStore {
    const folders = (): string[] => [
      ...[...this.homes].map((home) => join(home, 'cache_plugins')),
      ...this.cacheFolders,
    ];
    return new CachePlugin(name, this.python.helper, folders);
  }

  /** The module that `name` stands for where the task stands. */
  async findModule(name: string, play: Play, task: Task): Promise<Module> {
    this.addHome(play.folder);
    this.rejected ??= this.loadRejected();
    const rejected = await this.rejected;
    if (rejected.names.has(name))
      throw new ParseError(`The module '${name}' is rejected by ${rejected.file}.`, { position: task.position });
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
