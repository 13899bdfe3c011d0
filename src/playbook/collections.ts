import { join, sep } from 'node:path';
import { firstPath, isFile, isFolder, visibleEntries } from '../controller/files.ts';
import { UserError } from '../errors.ts';
import { packageRoot } from '../package-root.ts';
import { indexCollections } from './collections-index.ts';
import { type Route, Routing } from './collections-routing.ts';
import type { Settings } from './settings.ts';

export const BUILTIN = 'ansible.builtin';
/** The user's `library` and `action_plugins`. */
export const LEGACY = 'ansible.legacy';
export const BUNDLED = 'deployctl.cluster';
export const COLLECTIONS_FOLDER = 'ansible_collections';

/** What an installed Ansible adds: `ansible.builtin`, and the collections that came with it. */
export interface InstalledAnsible {
  readonly packageFolder: string;
  readonly collectionRoots: readonly string[];
}

/** A plugin's name after all its redirects. */
export interface ResolvedPlugin extends Pick<Route, 'actionPlugin'> {
  readonly name: string;
  /** Every name on the way, from the one asked for to the last. */
  readonly names: readonly string[];
  /** Absent if the collection or the plugin is not installed. */
  readonly path: string | undefined;
}

/** The groups that native modules belong to, which must work with no collection installed. */
const NATIVE_GROUPS: Readonly<Record<string, RegExp>> = {
  'ansible.builtin.k8s': /^kubernetes\.core\.(k8s|helm)/,
  'kubernetes.core.k8s': /^kubernetes\.core\.k8s/,
  'kubernetes.core.helm': /^kubernetes\.core\.helm/,
};

/** `ns.name.a.b` as its collection and the rest; nothing for a name that is not fully qualified. */
export function splitQualified(name: string): { readonly collection: string; readonly rest: string } | undefined {
  const [, collection, rest] = /^(\w+\.\w+)\.([\w-]+(?:\.[\w-]+)*)$/.exec(name) ?? [];
  return collection && rest ? { collection, rest } : undefined;
}

/** The collections that a playbook can use. Of several copies, the first on the search path counts. */
export class Collections {
  private readonly searched: readonly string[];
  private readonly existingRoots: string[];
  private readonly folders: Map<string, string>;
  private readonly routings = new Map<string, Promise<Routing>>();

  constructor(
    playbookFolder: string,
    settings: Pick<Settings, 'collectionsPath' | 'collectionsScanSysPath'>,
    installed: () => InstalledAnsible | undefined,
  ) {
    const ansible = installed();
    const beside = settings.collectionsScanSysPath ? (ansible?.collectionRoots ?? []) : [];
    const paths = [join(playbookFolder, 'collections'), ...settings.collectionsPath, ...beside];
    this.searched = [...new Set(paths.map(collectionsRoot))];
    ({ roots: this.existingRoots, folders: this.folders } = indexCollections(this.searched));
    this.folders.set(BUNDLED, packageRoot).delete(BUILTIN);
    if (ansible) this.folders.set(BUILTIN, ansible.packageFolder);
  }

  /** The `ansible_collections` folders that exist, in the order they are searched. */
  roots(): string[] {
    return this.searched.filter((root) => this.existingRoots.includes(root));
  }

  /** Of a collection that was there at the start, or whose content has been found since. */
  folder(collection: string): string | undefined {
    return this.folders.get(collection);
  }

  /** The collection that a role or playbook lies in, whose names it may use unqualified. */
  collectionOf(path: string): string | undefined {
    if (path.startsWith(join(packageRoot, 'roles', sep))) return BUNDLED;
    const parts = path.split(sep);
    const start = parts.lastIndexOf(COLLECTIONS_FOLDER);
    const name = parts.slice(start + 1, start + 3).join('.');
    return start >= 0 && this.folder(name) ? name : undefined;
  }

  async findRole(name: string): Promise<string | undefined> {
    return this.inCollection(name, (folder, rest) => [join(folder, 'roles', rest)]);
  }

  async findPlaybook(name: string): Promise<string | undefined> {
    return this.inCollection(name.replace(/\.ya?ml$/, ''), (folder, rest) => {
      const bases = [join(folder, 'playbooks', rest), ...(folder === packageRoot ? [join(folder, rest)] : [])];
      return bases.flatMap((base) => [`${base}.yml`, `${base}.yaml`]);
    });
  }

  /** Follows the redirects of a fully qualified name. `type` is the plugin's folder: `modules`, `action`, `filter`. */
  async resolvePlugin(type: string, qualified: string): Promise<ResolvedPlugin> {
    const names = [qualified];
    for (let name = qualified; ; ) {
      const { collection = '', rest = '' } = splitQualified(name) ?? {};
      const path = await this.pluginFile(type, collection, rest);
      const route = collection === BUILTIN && path ? {} : ((await this.routing(collection))?.route(type, rest) ?? {});
      if (route.tombstone !== undefined) {
        throw new UserError(`${name} has been removed from ${collection}.`, { hint: route.tombstone || undefined });
      }
      if (route.redirect === undefined) return { name, names, path, actionPlugin: route.actionPlugin };
      name = route.redirect;
      if (names.includes(name)) throw new UserError(`The redirects of ${qualified} form a loop: ${names.join(', ')}.`);
      names.push(name);
    }
  }

  /** The action or module that a task of this name comes to, which is what `module_defaults` go by. */
  async resolvedAction(qualified: string): Promise<string> {
    const module = await this.resolvePlugin('modules', qualified);
    const action = module.actionPlugin ? undefined : await this.resolvePlugin('action', qualified);
    return action?.path ? action.name : module.name;
  }

  /** Whether a module, by its fully qualified name, is in a `module_defaults` group (written without `group/`). */
  async inActionGroup(group: string, module: string): Promise<boolean> {
    const qualified = splitQualified(group) ? group : `${BUILTIN}.${group}`;
    if (NATIVE_GROUPS[qualified]?.test(module)) return true;
    const members = await this.groupMembers(qualified, new Set());
    if (members || qualified in NATIVE_GROUPS) return members?.includes(module) ?? false;
    throw new UserError(`The module_defaults group '${group}' is not known.`, {
      hint: 'Install the collection that defines it, and write its full name: group/NAMESPACE.COLLECTION.GROUP.',
    });
  }

  async routing(collection: string): Promise<Routing | undefined> {
    const folder = await this.locate(collection);
    if (folder === undefined) return undefined;
    const routing =
      this.routings.get(collection) ??
      (collection === BUILTIN
        ? Routing.read(join(folder, 'config/ansible_builtin_runtime.yml'), true)
        : Routing.read(join(folder, 'meta/runtime.yml')));
    this.routings.set(collection, routing);
    return routing;
  }

  private async groupMembers(group: string, seen: Set<string>): Promise<string[] | undefined> {
    const { collection = '', rest = '' } = splitQualified(group) ?? {};
    const found = seen.has(group) ? undefined : (await this.routing(collection))?.actionGroup(rest);
    if (!found) return undefined;
    seen.add(group);
    const qualify = (name: string) => (splitQualified(name) ? name : `${collection}.${name}`);
    const members = found.members.map(qualify);
    for (const other of found.extended) members.push(...((await this.groupMembers(qualify(other), seen)) ?? []));
    return members;
  }

  private async pluginFile(type: string, collection: string, rest: string): Promise<string | undefined> {
    const folder = await this.locate(collection);
    if (folder === undefined) return undefined;
    const home = collection === BUILTIN && type === 'modules' ? join(folder, type) : join(folder, 'plugins', type);
    const parts = rest.split('.');
    return findPluginFile(join(home, ...parts.slice(0, -1)), parts.at(-1) ?? '');
  }

  private async inCollection(
    name: string,
    candidates: (folder: string, rest: string) => string[],
  ): Promise<string | undefined> {
    const { collection = '', rest = '' } = splitQualified(name) ?? {};
    const folder = await this.locate(collection);
    return folder === undefined ? undefined : firstPath(candidates(folder, rest.replaceAll('.', '/')));
  }

  /** A task may have installed the collection since the start. */
  private async locate(collection: string): Promise<string | undefined> {
    if (this.folders.has(collection) || !/^(?!ansible\.builtin$)\w+\.\w+$/.test(collection))
      return this.folder(collection);
    const within = (root: string): string => join(root, ...collection.split('.'));
    const root = await firstPath(this.searched, (each) => isFolder(within(each)));
    if (root === undefined) return undefined;
    this.existingRoots.push(root);
    this.folders.set(collection, within(root));
    return within(root);
  }
}

/** A search path may name the `ansible_collections` folder, or the folder that holds it. */
export function collectionsRoot(path: string): string {
  return path.endsWith(sep + COLLECTIONS_FOLDER) ? path : join(path, COLLECTIONS_FOLDER);
}

/** Documentation, backups and compiled files lie beside plugins, under the same name. */
const NOT_A_PLUGIN = /(\.(pyc|pyo|swp|bak|rpm|md|txt|rst|ya?ml|ini|orig|ps1|cs)|~)$/;

/** The file called `name`, with any extension or none. Python goes first. */
export async function findPluginFile(folder: string, name: string): Promise<string | undefined> {
  const python = join(folder, `${name}.py`);
  if (await isFile(python)) return python;
  if (!(await isFolder(folder))) return undefined;
  const others = (await visibleEntries(folder)).filter(
    (entry) => entry.replace(/\.[^.]*$/, '') === name && !NOT_A_PLUGIN.test(entry),
  );
  return firstPath(
    others.map((entry) => join(folder, entry)),
    isFile,
  );
}
