import { UserError } from '../errors.ts';
import { BUILTIN, type Collections, splitQualified } from '../playbook/collections.ts';
import type { Settings } from '../playbook/settings.ts';
import type { PythonHelper } from '../python/helper.ts';
import type { ModuleRunner } from '../python/module-runner.ts';
import { type FoundModule, ModuleSearch } from '../python/module-search.ts';
import { thinActionOf } from '../python/thin-actions.ts';
import type { DataMap } from '../values/data.ts';
import type { Module } from './contract.ts';
import { isExtension } from './extensions/script.ts';
import { loadNative, nativeName } from './registry.ts';

type ForeignSettings = Pick<Settings, 'library' | 'moduleUtils' | 'actionPlugins' | 'interpreterPython'>;

const MODULE_NAME = /^[\w-]+(\.[\w-]+)*$/;

/** Decides what a module's name means, and makes a `Module` of any that is not native. */
export class ModuleResolver {
  private readonly search: ModuleSearch;
  private readonly byName = new Map<string, Promise<Module | undefined>>();
  private readonly byFile = new Map<string, Promise<Module>>();
  private runner: Promise<ModuleRunner> | undefined;

  constructor(
    collections: Collections,
    private readonly settings: ForeignSettings,
    private readonly helper: PythonHelper,
  ) {
    this.search = new ModuleSearch(collections, settings);
  }

  /** Adds the `library`, `module_utils` and `action_plugins` of a playbook's or role's folder. */
  addHome(folder: string): void {
    if (this.search.addHome(folder)) this.byName.clear();
  }

  /** The user's own module of that name, else the native one, else Ansible's. `searched` is the `collections` keyword. */
  resolve(name: string, searched: readonly string[]): Promise<Module | undefined> {
    const key = [name, ...searched].join(' ');
    const module = this.byName.get(key) ?? this.find(name, searched);
    this.byName.set(key, module);
    return module;
  }

  /** What an action plugin means by a name: the module itself, and never an action plugin. */
  async resolveBehindAction(name: string, searched: readonly string[]): Promise<Module | undefined> {
    const module = await this.resolve(name, searched);
    if (!module?.action && !module?.program) return module;
    const own = await this.search.findOwn(name, searched, isNative);
    if (!own?.path && isNative(name)) return loadNative(name);
    const found = own?.path ? own : await this.search.findQualified(name);
    return found.path ? this.adapt({ ...found, actionPlugin: undefined }) : undefined;
  }

  /** The module itself or, where a native one is given a parameter that it lacks, its Python original. */
  forArguments(module: Module, given: DataMap): Module | Promise<Module> {
    const lacked = module.unsupported?.find((name) => (given.get(name) ?? null) !== null);
    return lacked === undefined ? module : this.original(module, lacked);
  }

  private async original(native: Module, parameter: string): Promise<Module> {
    const lack = `The built-in ${native.name} does not support the parameter '${parameter}'`;
    try {
      const found = await this.search.findQualified(native.name);
      if (found.path) return await this.adapt(found);
    } catch (error) {
      throw error instanceof UserError ? new UserError(`${lack}. ${error.message}`, { hint: error.hint }) : error;
    }
    throw new UserError(`${lack}, and its Python original is not installed.`, {
      hint: await this.installationHint(native.name),
    });
  }

  /** What to install for a module that was not found, if something is known to be missing. */
  async installationHint(name: string): Promise<string | undefined> {
    if (!MODULE_NAME.test(name)) return undefined;
    const { collection = BUILTIN } = splitQualified((await this.search.findQualified(name)).name) ?? {};
    if (this.search.collections.folder(collection)) return undefined;
    return collection === BUILTIN
      ? 'Modules that are not built in are taken from an installed Ansible, and there is none on PATH.'
      : `Install its collection: deployctl collection install ${collection}`;
  }

  /** Removes from the hosts whatever was sent to them. */
  async close(): Promise<void> {
    await (await this.runner)?.close();
  }

  private async find(name: string, searched: readonly string[]): Promise<Module | undefined> {
    if (!MODULE_NAME.test(name)) return undefined;
    const own = await this.search.findOwn(name, searched, isNative);
    if (!own && isNative(name)) return loadNative(name);
    const found = own ?? (await this.search.findQualified(name, isNative));
    const native = own?.name.startsWith('ansible.legacy.') ? undefined : found.names.find(isNative);
    if (native) return loadNative(native);
    return found.path || found.actionPlugin ? this.adapt(found) : undefined;
  }

  private adapt(found: FoundModule): Promise<Module> {
    const key = `${found.name} ${found.path} ${found.actionPlugin}`;
    const module = this.byFile.get(key) ?? this.load(found);
    this.byFile.set(key, module);
    return module;
  }

  /** Most runs use native modules only, and never load this code. */
  private async load(found: FoundModule): Promise<Module> {
    const thin = thinActionOf(found);
    if (!thin)
      return (await import('./action-module.ts')).actionModule(found, this.helper, () => this.search.actionFolders());
    if (found.path && (await isExtension(found.path)))
      return (await import('./extensions/module.ts')).extensionModule(found.name, found.path);
    this.runner ??= import('../python/module-runner.ts').then(
      ({ ModuleRunner }) => new ModuleRunner(this.search, this.helper.ansible, this.settings.interpreterPython),
    );
    return (await import('./foreign-module.ts')).foreignModule(found, thin, await this.runner);
  }
}

function isNative(name: string): boolean {
  return nativeName(name) !== undefined;
}
