import { join } from 'node:path';
import {
  BUILTIN,
  type Collections,
  findPluginFile,
  type ResolvedPlugin,
  splitQualified,
} from '../playbook/collections.ts';
import type { Settings } from '../playbook/settings.ts';
import { statPath, visibleEntries } from '../vars/files.ts';

const LEGACY = 'ansible.legacy';

/** Where a task's module name leads. */
export interface FoundModule extends ResolvedPlugin {
  /** The action plugin that Ansible would run on the controller in the module's place. */
  readonly actionPlugin?: string;
}

/** Where modules are looked for: collections, then `library` folders, then Ansible itself with its redirects. */
export class ModuleSearch {
  /** The playbook's folder and those of its roles. As in Ansible, a role's plugins serve every later task. */
  private readonly homes = new Set<string>();
  private readonly subfolders = new Map<string, readonly string[]>();

  constructor(
    readonly collections: Collections,
    private readonly settings: Pick<Settings, 'library' | 'moduleUtils' | 'actionPlugins'>,
  ) {}

  /** Returns whether the folder is new. */
  addHome(folder: string): boolean {
    return this.homes.size < this.homes.add(folder).size;
  }

  moduleUtils(): string[] {
    return this.folders('module_utils', this.settings.moduleUtils).filter(statPath);
  }

  /** What the user's own content makes of a name; it goes before any module that is built in. */
  findOwn(name: string, searched: readonly string[], isNative: (name: string) => boolean): FoundModule | undefined {
    const { collection, rest = name } = splitQualified(name) ?? {};
    if (collection !== undefined && collection !== LEGACY) return undefined;
    for (const candidate of collection === undefined ? searched : []) {
      const found = candidate === LEGACY ? this.inLibrary(rest) : this.findQualified(`${candidate}.${rest}`, isNative);
      if (found && (found.path || found.actionPlugin || isNative(found.name))) return found;
    }
    return this.inLibrary(rest);
  }

  /** A short name counts as one of `ansible.builtin`, whose redirects lead to the collections that modules moved to. */
  findQualified(name: string, isNative: (name: string) => boolean = () => false): FoundModule {
    const { collection = BUILTIN, rest = name } = splitQualified(name) ?? {};
    const qualified = `${collection === LEGACY ? BUILTIN : collection}.${rest}`;
    if (isNative(qualified)) return { name: qualified, names: [qualified], path: undefined };
    const module = this.collections.resolvePlugin('modules', qualified);
    if (module.names.some(isNative)) return module;
    const action = this.collections.resolvePlugin('action', module.name);
    return { ...module, actionPlugin: module.actionPlugin ?? (action.path && action.name) };
  }

  private inLibrary(short: string): FoundModule | undefined {
    const find = (folders: readonly string[]) =>
      folders.flatMap((folder) => this.withSubfolders(folder).flatMap((one) => findPluginFile(one, short) ?? []))[0];
    const path = find(this.folders('library', this.settings.library));
    const actionPlugin = find(this.folders('action_plugins', this.settings.actionPlugins));
    const name = `${LEGACY}.${short}`;
    return path || actionPlugin ? { name, names: [name], path, actionPlugin } : undefined;
  }

  private folders(name: string, configured: readonly string[]): string[] {
    return [...[...this.homes].map((home) => join(home, name)), ...configured];
  }

  /** Empty for a folder that does not exist. */
  private withSubfolders(folder: string): readonly string[] {
    let all = this.subfolders.get(folder);
    if (!all) {
      const isFolder = (path: string) => statPath(path)?.isDirectory();
      const below = (path: string) => visibleEntries(path).map((entry) => join(path, entry));
      const level = isFolder(folder) ? below(folder).filter(isFolder) : undefined;
      all = level ? [folder, ...level, ...level.flatMap(below).filter(isFolder)] : [];
      this.subfolders.set(folder, all);
    }
    return all;
  }
}
