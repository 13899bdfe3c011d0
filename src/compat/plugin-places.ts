import { join, sep } from 'node:path';
import { statPathSync, visibleEntriesSync } from '../controller/blocking.ts';
import type { Run } from '../engine/run.ts';
import { unlessUsersFault } from '../errors.ts';

const KINDS = ['action', 'filter', 'test', 'lookup', 'vars'];

/** A folder that cannot be read is for whatever needs it to fail on. */
function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    return unlessUsersFault(error);
  }
}

const isFolder = (path: string): boolean => ifReadable(() => statPathSync(path))?.isDirectory() ?? false;
const below = (folder: string): string[] =>
  ((isFolder(folder) && ifReadable(() => visibleEntriesSync(folder))) || []).map((name) => join(folder, name));

/** Whether the user has Python plugins that an include could bring in. It is far cheaper than to follow the includes. */
export function mayIncludePlugins({ plugins, settings, setup }: Run): boolean {
  const homes = [...plugins.homes];
  const listed = [...homes.map((home) => join(home, 'roles')), ...settings.rolesPath].flatMap(below);
  const grouped = listed.filter((folder) => !isFolder(join(folder, 'tasks'))).flatMap(below);
  const roles = [...homes.flatMap(below), ...listed, ...grouped];
  const cameWithAnsible = (root: string): boolean =>
    setup.ansible?.collectionRoots.some((own) => root.startsWith(own + sep)) ?? false;
  const collections = setup.collections
    .roots()
    .filter((root) => !cameWithAnsible(root))
    .flatMap(below)
    .flatMap(below);
  return [
    ...[...homes, ...roles].flatMap((home) => KINDS.map((kind) => join(home, `${kind}_plugins`))),
    ...collections.map((collection) => join(collection, 'plugins/action')),
    ...[settings.actionPlugins, settings.filterPlugins, settings.testPlugins, settings.lookupPlugins].flat(),
  ].some(isFolder);
}
