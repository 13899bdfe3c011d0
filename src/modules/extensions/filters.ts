import { join } from 'node:path';
import { filterPaths, isFolder, visibleEntries } from '../../controller/files.ts';
import { noteAccess, step } from '../../controller/suspension.ts';
import { messageOf, UserError } from '../../errors.ts';
import { type Collections, splitQualified } from '../../playbook/collections.ts';
import { Discovery, discoveryIn } from '../../python/discovery.ts';
import type { FunctionKind, PluginSource, TemplateFunction } from '../../template/contract.ts';
import { fromPlain, type Json, toPlain } from '../../values/plain.ts';
import { isExtension, loadExtension } from './script.ts';

function adapt(filter: (...args: Json[]) => Json | undefined, path: string): TemplateFunction {
  return (input, positional, named) => {
    const args = [input, ...positional, ...(named.size > 0 ? [named] : [])].map(toPlain);
    noteAccess('effect');
    const result: unknown = step(() => {
      try {
        return filter(...args);
      } catch (error) {
        throw new UserError(messageOf(error), { hint: `This comes from ${path}.` });
      }
    });
    if (result !== undefined && !(result instanceof Promise)) return fromPlain(result as Json);
    throw new UserError('A filter must return its value at once.', { hint: `See ${path}; a filter cannot be async.` });
  };
}

type Filters = ReadonlyMap<string, TemplateFunction>;

async function loadFilters(folder: string): Promise<Filters> {
  const entries = (await isFolder(folder)) ? await visibleEntries(folder) : [];
  const filters = new Map<string, TemplateFunction>();
  for (const path of await filterPaths(
    entries.map((entry) => join(folder, entry)),
    isExtension,
  )) {
    for (const [name, filter] of Object.entries((await loadExtension(path)) as object)) {
      if (typeof filter === 'function') filters.set(name, adapt(filter, path));
    }
  }
  return filters;
}

/** Users' own filters, from `filter_plugins` folders and from collections' `plugins/filter`. */
export class ExtensionFilters implements PluginSource {
  /** A later one goes before an earlier one. */
  private readonly folders: Set<string>;
  private readonly byFolder = new Map<string, Discovery<Filters>>();
  private byShortName = this.discover();

  constructor(
    private readonly collections: Collections,
    configured: readonly string[],
  ) {
    this.folders = new Set(configured.toReversed());
  }

  addHome(home: string): void {
    if (this.folders.size < this.folders.add(join(home, 'filter_plugins')).size) this.byShortName = this.discover();
  }

  filter(name: string): TemplateFunction | undefined {
    const qualified = splitQualified(name);
    if (!qualified) return this.byShortName.get().get(name);
    const collection = this.collections.folder(qualified.collection);
    return collection ? this.filtersIn(join(collection, 'plugins/filter')).get().get(qualified.rest) : undefined;
  }

  overrides(kind: FunctionKind, name: string): boolean {
    return kind === 'filter' && !name.includes('.') && this.filter(name) !== undefined;
  }

  private discover(): Discovery<Filters> {
    return new Discovery(async () => {
      const all = await Promise.all([...this.folders].map((folder) => this.filtersIn(folder).load()));
      return new Map(all.flatMap((filters) => [...filters]));
    });
  }

  private filtersIn(folder: string): Discovery<Filters> {
    return discoveryIn(this.byFolder, folder, () => loadFilters(folder));
  }
}
