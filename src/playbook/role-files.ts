import { basename, dirname, join, resolve } from 'node:path';
import { type Position, UserError } from '../errors.ts';
import { didYouMean } from '../suggest.ts';
import type { DataMap } from '../values/data.ts';
import { expandUser } from '../values/paths.ts';
import { findVariableFiles, statPath, type UserFiles, visibleEntries } from '../vars/files.ts';
import type { VariableLayer } from '../vars/layer.ts';
import type { Collections } from './collections.ts';
import { mappingAt } from './keywords.ts';
import type { Inherited, RoleLocation } from './model.ts';

const EXTENSIONS: readonly string[] = ['.yml', '.yaml', '.json', ''];

export interface RoleSearch {
  readonly playbookFolder: string;
  readonly rolesPath: readonly string[];
  readonly collections: Collections;
}

export function findRole(name: string, search: RoleSearch, from: Inherited, position?: Position): RoleLocation {
  const qualified = /^\w+\.\w+\.[\w.]+$/.test(name) ? [name] : from.collections.map((prefix) => `${prefix}.${name}`);
  for (const candidate of qualified) {
    const path = search.collections.findRole(candidate);
    const [namespace, collection, ...rest] = candidate.split('.');
    if (path) return { name: rest.join('.'), collection: `${namespace}.${collection}`, path };
  }
  const { playbookFolder, rolesPath } = search;
  const siblings = from.role ? [dirname(from.role.path)] : [];
  const folders = [...new Set([join(playbookFolder, 'roles'), ...rolesPath, ...siblings, playbookFolder])];
  const isFolder = (path: string): boolean => statPath(path)?.isDirectory() ?? false;
  const path = folders.map((folder) => resolve(folder, name)).find(isFolder);
  if (path) return { name, collection: undefined, path };
  const direct = resolve(expandUser(name));
  if (isFolder(direct)) return { name: basename(direct), collection: undefined, path: direct };
  throw new UserError(`The role '${name}' was not found in ${folders.join(', ')}.`, {
    position,
    hint: didYouMean(name, folders.filter(isFolder).flatMap(visibleEntries)) ?? 'Install it, or set roles_path.',
  });
}

/** The files of one part of a role. `entry` is what `tasks_from` and its like name; without it, `main` is optional. */
export function roleFiles(role: RoleLocation, part: string, entry?: string): string[] {
  const folder = join(role.path, part);
  const extensions = entry === undefined ? EXTENSIONS : ['', ...EXTENSIONS];
  const name = entry ?? 'main';
  const found =
    part === 'vars' || part === 'defaults'
      ? findVariableFiles(folder, name, extensions)
      : extensions
          .map((extension) => join(folder, name + extension))
          .filter((path) => statPath(path)?.isFile())
          .slice(0, 1);
  if (found.length > 0 || entry === undefined || entry === 'main') return found;
  const present = statPath(folder) ? visibleEntries(folder).map((file) => file.replace(/\.ya?ml$/, '')) : [];
  throw new UserError(`The role '${role.name}' has no file ${part}/${entry}.`, { hint: didYouMean(entry, present) });
}

export function roleVariables(files: UserFiles, role: RoleLocation, part: string, entry?: string): VariableLayer[] {
  const label = `role ${part} of ${role.name}`;
  return roleFiles(role, part, entry).map((path) => ({ label, values: files.loadVariables(path) }));
}

export function roleMetadata(files: UserFiles, role: RoleLocation): DataMap {
  const [path] = roleFiles(role, 'meta');
  return path ? files.loadVariables(path) : new Map();
}

/** The role's argument specs by entry point. */
export function argumentSpecs(files: UserFiles, role: RoleLocation, metadata: DataMap): DataMap {
  const [path] = findVariableFiles(join(role.path, 'meta'), 'argument_specs', EXTENSIONS);
  return mappingAt(path ? files.loadVariables(path) : metadata, 'argument_specs');
}
