import { join, sep } from 'node:path';
import { UserError } from '../errors.ts';
import { packageRoot } from '../package-root.ts';
import { firstPath } from '../values/controller-files.ts';
import { statPath, visibleEntries } from '../vars/files.ts';
import { type Route, Routing } from './collections-routing.ts';
import type { Settings } from './settings.ts';

export const BUILTIN = 'ansible.builtin';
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
  private readonly folders = new Map<string, string | undefined>();
  private readonly routings = new Map<string, Routing>();

  /** `installed` is asked only when the configured paths do not suffice. */
  constructor(
    private readonly playbookFolder: string,
    private readonly settings: Pick<Settings, 'collectionsPath' | 'collectionsScanSysPath'>,
    private readonly installed: () => InstalledAnsible | undefined,
  ) {}

  /** The `ansible_collections` folders that exist, in the order they are searched. */
  roots(): string[] {
    return [...new Set([...this.configuredRoots(), ...this.installedRoots()])];
  }

  folder(collection: string): string | undefined {
    if (!this.folders.has(collection)) this.folders.set(collection, this.locate(collection));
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
  resolvePlugin(type: string, qualified: string): ResolvedPlugin {
    const names = [qualified];
    for (let name = qualified; ; ) {
      const { collection = '', rest = '' } = splitQualified(name) ?? {};
      const path = this.pluginFile(type, collection, rest);
      const route = collection === BUILTIN && path ? {} : (this.routing(collection)?.route(type, rest) ?? {});
      if (route.tombstone !== undefined) {
        throw new UserError(`${name} has been removed from ${collection}.`, { hint: route.tombstone || undefined });
      }
      if (route.redirect === undefined) return { name, names, path, actionPlugin: route.actionPlugin };
      name = route.redirect;
      if (names.includes(name)) throw new UserError(`The redirects of ${qualified} form a loop: ${names.join(', ')}.`);
      names.push(name);
    }
  }

  /** Whether a module, by its fully qualified name, is in a `module_defaults` group (written without `group/`). */
  inActionGroup(group: string, module: string): boolean {
    const qualified = splitQualified(group) ? group : `${BUILTIN}.${group}`;
    if (NATIVE_GROUPS[qualified]?.test(module)) return true;
    const members = this.groupMembers(qualified, new Set());
    if (members || qualified in NATIVE_GROUPS) return members?.includes(module) ?? false;
    throw new UserError(`The module_defaults group '${group}' is not known.`, {
      hint: 'Install the collection that defines it, and write its full name: group/NAMESPACE.COLLECTION.GROUP.',
    });
  }

  routing(collection: string): Routing | undefined {
    const folder = this.folder(collection);
    if (folder === undefined) return undefined;
    const routing =
      this.routings.get(collection) ??
      (collection === BUILTIN
        ? new Routing(join(folder, 'config/ansible_builtin_runtime.yml'), true)
        : new Routing(join(folder, 'meta/runtime.yml')));
    this.routings.set(collection, routing);
    return routing;
  }

  private groupMembers(group: string, seen: Set<string>): string[] | undefined {
    const { collection = '', rest = '' } = splitQualified(group) ?? {};
    const found = seen.has(group) ? undefined : this.routing(collection)?.actionGroup(rest);
    if (!found) return undefined;
    seen.add(group);
    const qualify = (name: string) => (splitQualified(name) ? name : `${collection}.${name}`);
    const extended = found.extended.flatMap((other) => this.groupMembers(qualify(other), seen) ?? []);
    return [...found.members.map(qualify), ...extended];
  }

  private pluginFile(type: string, collection: string, rest: string): string | undefined {
    const folder = this.folder(collection);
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
    const folder = this.folder(collection);
    return folder === undefined ? undefined : firstPath(candidates(folder, rest.replaceAll('.', '/')));
  }

  private locate(collection: string): string | undefined {
    if (collection === BUNDLED) return packageRoot;
    if (collection === BUILTIN) return this.installed()?.packageFolder;
    if (!/^\w+\.\w+$/.test(collection)) return undefined;
    const within = (roots: string[]) => roots.map((root) => join(root, ...collection.split('.'))).find(statPath);
    return within(this.configuredRoots()) ?? within(this.installedRoots());
  }

  private configuredRoots(): string[] {
    return existingRoots([join(this.playbookFolder, 'collections'), ...this.settings.collectionsPath]);
  }

  private installedRoots(): string[] {
    return this.settings.collectionsScanSysPath ? existingRoots(this.installed()?.collectionRoots ?? []) : [];
  }
}

/** A search path may name the `ansible_collections` folder, or the folder that holds it. */
export function collectionsRoot(path: string): string {
  return path.endsWith(sep + COLLECTIONS_FOLDER) ? path : join(path, COLLECTIONS_FOLDER);
}

function existingRoots(paths: readonly string[]): string[] {
  return paths.map(collectionsRoot).filter(statPath);
}

/** Documentation, backups and compiled files lie beside plugins, under the same name. */
const NOT_A_PLUGIN = /(\.(pyc|pyo|swp|bak|rpm|md|txt|rst|ya?ml|ini|orig|ps1|cs)|~)$/;

/** The file called `name`, with any extension or none. Python goes first. */
export function findPluginFile(folder: string, name: string): string | undefined {
  const isFile = (path: string) => statPath(path)?.isFile();
  const python = join(folder, `${name}.py`);
  if (isFile(python)) return python;
  if (!statPath(folder)?.isDirectory()) return undefined;
  return visibleEntries(folder)
    .filter((entry) => entry.replace(/\.[^.]*$/, '') === name && !NOT_A_PLUGIN.test(entry))
    .map((entry) => join(folder, entry))
    .find(isFile);
}
