import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { filterPaths, firstPath, isFile, isFolder, visibleEntries } from '../controller/files.ts';
import { expandUser } from '../controller/paths.ts';
import { ParseError, type Position, UserError } from '../errors.ts';
import { packageRoot } from '../package-root.ts';
import { didYouMean } from '../suggest.ts';
import type { DataMap } from '../values/data.ts';
import { findVariableFiles, type UserFiles } from '../vars/files.ts';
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

export async function findRole(
  name: string,
  search: RoleSearch,
  from: Inherited,
  position?: Position,
): Promise<RoleLocation> {
  const qualified = /^\w+\.\w+\.[\w.]+$/.test(name) ? [name] : from.collections.map((prefix) => `${prefix}.${name}`);
  for (const candidate of qualified) {
    const path = await search.collections.findRole(candidate);
    const [namespace, collection, ...rest] = candidate.split('.');
    if (path) return { name: rest.join('.'), collection: `${namespace}.${collection}`, path };
  }
  const { playbookFolder, rolesPath } = search;
  const siblings = from.role ? [dirname(from.role.path)] : [];
  const folders = [...new Set([join(playbookFolder, 'roles'), ...rolesPath, ...siblings, playbookFolder])];
  const path = await firstPath(
    folders.map((folder) => resolve(folder, name)),
    isFolder,
  );
  if (path) return { name, collection: undefined, path };
  const direct = resolve(await expandUser(name));
  if (await isFolder(direct)) return { name: basename(direct), collection: undefined, path: direct };
  const present = await Promise.all((await filterPaths(folders, isFolder)).map(visibleEntries));
  throw new UserError(`The role '${name}' was not found in ${folders.join(', ')}.`, {
    position,
    hint: didYouMean(name, present.flat()) ?? 'Install it, or set roles_path.',
  });
}

export function isBundledRole(role: RoleLocation): boolean {
  return dirname(role.path) === join(packageRoot, 'roles');
}

/** The files of one part of a role. `entry` is what `tasks_from` and its like name; without it, `main` is optional. */
export async function roleFiles(role: RoleLocation, part: string, entry?: string): Promise<string[]> {
  const folder = join(role.path, part);
  const extensions = entry === undefined ? EXTENSIONS : ['', ...EXTENSIONS];
  const name = entry ?? 'main';
  if (relative(folder, resolve(folder, name)).split(sep)[0] === '..') {
    throw new ParseError(`'${name}' is not inside the folder ${part} of the role '${role.name}'.`, {
      hint: 'For a file from elsewhere, use include_tasks or include_vars.',
    });
  }
  const found =
    part === 'vars' || part === 'defaults'
      ? await findVariableFiles(folder, name, extensions)
      : [
          (await firstPath(
            extensions.map((extension) => join(folder, name + extension)),
            isFile,
          )) ?? [],
        ].flat();
  if (found.length > 0 || entry === undefined || entry === 'main') return found;
  const present = (await isFolder(folder))
    ? (await visibleEntries(folder)).map((file) => file.replace(/\.ya?ml$/, ''))
    : [];
  throw new ParseError(`The role '${role.name}' has no file ${part}/${entry}.`, { hint: didYouMean(entry, present) });
}

export async function roleVariables(
  files: UserFiles,
  role: RoleLocation,
  part: string,
  entry?: string,
): Promise<VariableLayer[]> {
  const label = `role ${part} of ${role.name}`;
  const layers: VariableLayer[] = [];
  for (const path of await roleFiles(role, part, entry))
    layers.push({ label, values: await files.loadVariables(path) });
  return layers;
}

export async function roleMetadata(files: UserFiles, role: RoleLocation): Promise<DataMap> {
  const [path] = await roleFiles(role, 'meta');
  return path ? files.loadVariables(path) : new Map();
}

/** The role's argument specs by entry point. */
export async function argumentSpecs(files: UserFiles, role: RoleLocation, metadata: DataMap): Promise<DataMap> {
  const [path] = await findVariableFiles(join(role.path, 'meta'), 'argument_specs', EXTENSIONS);
  return mappingAt(path ? await files.loadVariables(path) : metadata, 'argument_specs');
}
