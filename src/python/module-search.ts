import { join } from 'node:path';
import { filterPaths, isFolder, visibleEntries } from '../controller/files.ts';
import {
  BUILTIN,
  type Collections,
  findPluginFile,
  LEGACY,
  type ResolvedPlugin,
  splitQualified,
} from '../playbook/collections.ts';
import type { Settings } from '../playbook/settings.ts';

/** Where a task's module name leads. */
export interface FoundModule extends ResolvedPlugin {
  /** The full name of the action plugin that runs on the controller in the module's place. */
  readonly actionPlugin?: string;
}

/** Where modules are looked for: collections, then `library` folders, then Ansible itself with its redirects. */
export class ModuleSearch {
  /** The playbook's folder and those of its roles. As in Ansible, a role's plugins serve every later task. */
  private readonly homes = new Set<string>();
  private readonly subfolders = new Map<string, Promise<string[]>>();

  constructor(
    readonly collections: Collections,
    private readonly settings: Pick<Settings, 'library' | 'moduleUtils' | 'actionPlugins'>,
  ) {}

  /** Returns whether the folder is new. */
  addHome(folder: string): boolean {
    return this.homes.size < this.homes.add(folder).size;
  }

  moduleUtils(): Promise<string[]> {
    return filterPaths(this.folders('module_utils', this.settings.moduleUtils));
  }

  async actionFolders(): Promise<string[]> {
    const folders = this.folders('action_plugins', this.settings.actionPlugins);
    return (await Promise.all(folders.map((folder) => this.withSubfolders(folder)))).flat();
  }

  /** What the user's own content makes of a name; it goes before any module that is built in. */
  async findOwn(
    name: string,
    searched: readonly string[],
    isNative: (name: string) => boolean,
  ): Promise<FoundModule | undefined> {
    const { collection, rest = name } = splitQualified(name) ?? {};
    if (collection !== undefined && collection !== LEGACY) return undefined;
    for (const candidate of collection === undefined ? searched : []) {
      const found = await (candidate === LEGACY
        ? this.inLibrary(rest, isNative)
        : this.findQualified(`${candidate}.${rest}`, isNative));
      if (found && (found.path || found.actionPlugin || isNative(found.name))) return found;
    }
    return this.inLibrary(rest, isNative);
  }

  /** A short name counts as one of `ansible.builtin`, whose redirects lead to the collections that modules moved to. */
  async findQualified(name: string, isNative: (name: string) => boolean = () => false): Promise<FoundModule> {
    const { collection = BUILTIN, rest = name } = splitQualified(name) ?? {};
    const qualified = `${collection === LEGACY ? BUILTIN : collection}.${rest}`;
    if (isNative(qualified)) return { name: qualified, names: [qualified], path: undefined };
    const module = await this.collections.resolvePlugin('modules', qualified);
    if (module.names.some(isNative)) return module;
    const own = await this.collections.resolvePlugin('action', qualified);
    const action = own.path ? own : await this.collections.resolvePlugin('action', module.name);
    return { ...module, actionPlugin: module.actionPlugin ?? (action.path && action.name) };
  }

  private async inLibrary(short: string, isNative: (name: string) => boolean): Promise<FoundModule | undefined> {
    const find = async (folders: readonly string[], file = short): Promise<string | undefined> => {
      const all = (await Promise.all(folders.map((folder) => this.withSubfolders(folder)))).flat();
      return (await Promise.all(all.map((folder) => findPluginFile(folder, file)))).find(Boolean);
    };
    const library = this.folders('library', this.settings.library);
    const [path, actionPlugin] = await Promise.all([
      // An underscore marks a module as deprecated. Such a one does not go before a built-in one.
      find(library).then((found) => found ?? (isNative(short) ? undefined : find(library, `_${short}`))),
      find(this.folders('action_plugins', this.settings.actionPlugins)),
    ]);
    const name = `${LEGACY}.${short}`;
    return path || actionPlugin ? { name, names: [name], path, actionPlugin: actionPlugin && name } : undefined;
  }

  private folders(name: string, configured: readonly string[]): string[] {
    return [...[...this.homes].map((home) => join(home, name)), ...configured];
  }

  /** Empty for a folder that does not exist. */
  private withSubfolders(folder: string): Promise<string[]> {
    const below = async (parent: string): Promise<string[]> =>
      filterPaths(
        (await visibleEntries(parent)).map((entry) => join(parent, entry)),
        isFolder,
      );
    const list = async (): Promise<string[]> => {
      if (!(await isFolder(folder))) return [];
      const level = await below(folder);
      return [folder, ...level, ...(await Promise.all(level.map(below))).flat()];
    };
    const all = this.subfolders.get(folder) ?? list();
    this.subfolders.set(folder, all);
    return all;
  }
}
