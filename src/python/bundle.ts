import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isFile, isFolder, visibleEntries } from '../controller/files.ts';
import { BUILTIN, type Collections } from '../playbook/collections.ts';
import { importedNames } from './imports.ts';
import type { AnsibleInstallation } from './installation.ts';

/** Python files by their path below the host's import folder. The text is Latin-1, one character for each byte. */
export type Bundle = ReadonlyMap<string, string>;

export interface BundleSources {
  readonly ansible: AnsibleInstallation;
  readonly collections: Collections;
  /** The user's own `module_utils` folders, which are searched before Ansible's. */
  readonly moduleUtils: readonly string[];
}

interface Found {
  readonly text: string;
  readonly isPackage: boolean;
}

const EMPTY_PACKAGE: Found = { text: '', isPackage: true };
const MODULE_UTILS = 'ansible.module_utils';
/** Since 2.19, modules load the code that reads and writes their JSON by computed names. */
const LOADED_BY_NAME = `${MODULE_UTILS}._internal._json._profiles`;

/** A module under its dotted name, with all of `module_utils` that it imports, directly or not. */
export async function bundleModule(name: string, source: string, sources: BundleSources): Promise<Bundle> {
  const files = new Map<string, string>();
  const kinds = new Map<string, 'package' | 'module' | 'missing'>();
  const wanted = new Set([name, `${MODULE_UTILS}.basic`, ...(await profileNames(sources.ansible))]);
  const take = async (dotted: string) => {
    const found = dotted === name ? { text: source, isPackage: false } : await findSource(dotted, name, sources);
    if (!found) return 'missing';
    files.set(`${dotted.replaceAll('.', '/')}${found.isPackage ? '/__init__' : ''}.py`, found.text);
    const packageName = found.isPackage ? dotted : dotted.slice(0, dotted.lastIndexOf('.'));
    for (const imported of importedNames(found.text, packageName)) wanted.add(imported);
    return found.isPackage ? 'package' : 'module';
  };
  for (const dotted of wanted) {
    let prefix = '';
    for (const part of dotted.split('.')) {
      prefix += prefix ? `.${part}` : part;
      if (!kinds.has(prefix)) kinds.set(prefix, await take(prefix));
      if (kinds.get(prefix) !== 'package') break;
    }
  }
  return files;
}

async function profileNames({ packageFolder }: AnsibleInstallation): Promise<string[]> {
  const folder = join(packageFolder, ...LOADED_BY_NAME.split('.').slice(1));
  const entries = (await isFolder(folder)) ? await visibleEntries(folder) : [];
  return entries.filter((entry) => entry.endsWith('.py')).map((entry) => `${LOADED_BY_NAME}.${entry.slice(0, -3)}`);
}

async function findSource(dotted: string, moduleName: string, sources: BundleSources): Promise<Found | undefined> {
  const [top, ...parts] = dotted.split('.');
  if (top === 'ansible_collections') return findInCollection(parts, sources.collections);
  if (top !== 'ansible') return undefined;
  // The real packages above a module hold controller code, so they are replaced.
  if (dotted === 'ansible')
    return { text: `__version__ = ${JSON.stringify(sources.ansible.version)}\n`, isPackage: true };
  if (dotted === MODULE_UTILS || moduleName.startsWith(`${dotted}.`)) return EMPTY_PACKAGE;
  if (parts[0] === 'release') return readSource(join(sources.ansible.packageFolder, ...parts));
  if (parts[0] !== 'module_utils') return undefined;
  const below = parts.slice(1);
  const folders = [...sources.moduleUtils, join(sources.ansible.packageFolder, 'module_utils')];
  const found = (await Promise.all(folders.map((folder) => readSource(join(folder, ...below))))).filter(
    (one) => one !== undefined,
  );
  // A plain folder of the user's must not hide the code of Ansible's package of that name.
  return found.find((one) => one.text) ?? found[0] ?? redirected(BUILTIN, below, sources.collections);
}

async function findInCollection(parts: readonly string[], collections: Collections): Promise<Found | undefined> {
  const [namespace, name, plugins, type, ...below] = parts;
  if (type === undefined) return plugins === undefined || plugins === 'plugins' ? EMPTY_PACKAGE : undefined;
  const collection = `${namespace}.${name}`;
  const folder = collections.folder(collection);
  if (folder === undefined || (type !== 'module_utils' && type !== 'modules')) return undefined;
  const moved = type === 'module_utils' ? await redirected(collection, below, collections) : undefined;
  // A collection whose module_utils have all moved has no such folder.
  return (
    moved ??
    (await readSource(join(folder, 'plugins', type, ...below))) ??
    (below.length > 0 ? undefined : EMPTY_PACKAGE)
  );
}

/** A stand-in that takes on the identity of the code that `meta/runtime.yml` points to. */
async function redirected(
  collection: string,
  below: readonly string[],
  collections: Collections,
): Promise<Found | undefined> {
  const redirect =
    below.length > 0 && (await collections.routing(collection))?.route('module_utils', below.join('.')).redirect;
  if (!redirect || !/^[\w.]+$/.test(redirect)) return undefined;
  const target = redirect.startsWith('ansible_collections.')
    ? redirect
    : redirect.replace(/^\w+\.\w+\./, 'ansible_collections.$&plugins.module_utils.');
  return { text: `import sys\nimport ${target} as moved\nsys.modules[__name__] = moved\n`, isPackage: true };
}

async function readSource(base: string): Promise<Found | undefined> {
  const read = async (path: string) => ((await isFile(path)) ? readFile(path, 'latin1') : undefined);
  const initializer = await read(join(base, '__init__.py'));
  if (initializer !== undefined) return { text: initializer, isPackage: true };
  const text = await read(`${base}.py`);
  if (text !== undefined) return { text, isPackage: false };
  return (await isFolder(base)) ? EMPTY_PACKAGE : undefined;
}
