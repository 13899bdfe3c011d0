import { posix } from 'node:path';
import { UserError } from '../errors.ts';
import { parseYaml } from '../formats/yaml-load.ts';
import type { Observer } from '../host/contract.ts';
import type { Dict, Value } from '../values/value.ts';
import { isDict } from '../values/value.ts';
import { dictAt, listAt, textAt } from './fields.ts';

/** A kubeconfig, or one entry of it, with the folder that its relative paths start in. */
export interface Section {
  readonly settings: Dict;
  readonly folder: string;
}

export interface KubeContext {
  readonly cluster: Section;
  readonly user: Section;
}

export const EMPTY_SECTION: Section = { settings: new Map(), folder: '.' };

/** Reads those of the `:`-separated files that exist on the host. */
export async function readKubeconfigs(host: Observer, paths: string): Promise<Section[]> {
  const files = paths.split(':').filter(Boolean);
  const states = await Promise.all(files.map((path) => host.observe(path, { follow: true, content: true })));
  return states.flatMap(({ path, facts }) =>
    facts ? [{ settings: parseKubeconfig(path, facts.content), folder: posix.dirname(path) }] : [],
  );
}

function parseKubeconfig(path: string, content: Buffer | undefined): Dict {
  let settings: Value | undefined;
  try {
    settings = content && (parseYaml(content.toString()) ?? new Map());
  } catch (error) {
    // The parser's message can quote a line that holds a key.
    if (!(error instanceof UserError)) throw error;
  }
  if (isDict(settings)) return settings;
  throw new UserError(`Invalid kube-config file. ${path} is not a readable YAML mapping.`, {
    hint: 'Check it on the host with `kubectl config view`, as the user that the task runs as.',
  });
}

/** As in kubectl, the first file that defines a name wins. */
export function selectContext(files: readonly Section[], wanted: string | undefined): KubeContext {
  const name = wanted ?? files.map((file) => textAt(file.settings, 'current-context')).find(Boolean);
  if (!name) throw new UserError('The kubeconfig has no current-context.', { hint: 'Name one with `context`.' });
  const context = findEntry(files, 'context', name).settings;
  const user = textAt(context, 'user');
  return {
    cluster: findEntry(files, 'cluster', textAt(context, 'cluster') ?? ''),
    user: user ? findEntry(files, 'user', user) : EMPTY_SECTION,
  };
}

function findEntry(files: readonly Section[], kind: 'context' | 'cluster' | 'user', name: string): Section {
  const entries = files.flatMap(({ settings, folder }) =>
    listAt(settings, `${kind}s`).map((entry) => ({
      name: textAt(entry, 'name'),
      settings: dictAt(entry, kind),
      folder,
    })),
  );
  const found = entries.find((entry) => entry.name === name);
  if (found) return found;
  throw new UserError(`The kubeconfig has no ${kind} named '${name}'.`, {
    hint: `It has: ${entries.map((entry) => entry.name).join(', ') || 'none'}.`,
  });
}

export function resolvePath({ folder }: Section, path: string): string {
  return posix.isAbsolute(path) ? path : posix.join(folder, path);
}
