import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { statPathSync, visibleEntriesSync } from '../../controller/blocking.ts';
import { ParseError } from '../../errors.ts';
import { loadYaml } from '../../formats/yaml-load.ts';
import { type Data, type DataMap, dig, writtenText } from '../../values/data.ts';
import { COLLECTION_NAME } from './requirements.ts';

export const MANIFEST_FILE = 'MANIFEST.json';
export const FILES_FILE = 'FILES.json';
export const GALAXY_FILE = 'galaxy.yml';

/** What a collection says about itself. */
export interface Identity {
  readonly name: string;
  /** `*` if it has none. */
  readonly version: string;
  /** Ranges of versions, by collection. */
  readonly dependencies: ReadonlyMap<string, string>;
}

export interface InstalledCollection extends Identity {
  /** The `ansible_collections` folder that it is in. */
  readonly root: string;
}

export function loadFile(path: string): Data {
  return loadYaml(readFileSync(path, 'utf8'), path);
}

/** From the MANIFEST.json of a built collection, or the galaxy.yml of its source. */
export function readDescription(folder: string): DataMap | undefined {
  const [manifest, galaxy] = [join(folder, MANIFEST_FILE), join(folder, GALAXY_FILE)];
  const data = statPathSync(manifest)
    ? dig(loadFile(manifest), 'collection_info')
    : statPathSync(galaxy) && loadFile(galaxy);
  return data instanceof Map ? data : undefined;
}

export function dependenciesIn(description: Data | undefined): Map<string, string> {
  const dependencies = dig(description, 'dependencies');
  const entries = dependencies instanceof Map ? [...dependencies] : [];
  return new Map(entries.map(([name, range]) => [String(name), writtenText(range) ?? String(range ?? '*')]));
}

/** `origin` names the folder in messages. */
export function readIdentity(folder: string, origin: string): Identity {
  const description = readDescription(folder);
  if (!description)
    throw new ParseError(`${origin} is not a collection: it has no ${MANIFEST_FILE} or ${GALAXY_FILE}.`);
  const name = ['namespace', 'name'].map((key) => writtenText(description.get(key)) ?? '').join('.');
  if (!COLLECTION_NAME.test(name)) {
    throw new ParseError(`${origin} calls itself '${name}', which is not a collection's name.`, {
      hint: "'namespace' and 'name' may hold only letters, digits and underscores.",
    });
  }
  return identityOf(name, description);
}

function identityOf(name: string, description: DataMap | undefined): Identity {
  return { name, version: writtenText(description?.get('version')) || '*', dependencies: dependenciesIn(description) };
}

/** Every collection in these `ansible_collections` folders, in their order. */
export function installedCollections(roots: readonly string[]): InstalledCollection[] {
  const foldersIn = (path: string) =>
    visibleEntriesSync(path).filter(
      (name) => /^(?!__pycache__)\w+$/.test(name) && statPathSync(join(path, name))?.isDirectory(),
    );
  return roots.flatMap((root) =>
    foldersIn(root).flatMap((namespace) =>
      foldersIn(join(root, namespace)).map((name) => ({
        ...identityOf(`${namespace}.${name}`, readDescription(join(root, namespace, name))),
        root,
      })),
    ),
  );
}
