import { join } from 'node:path';
import { messageOf, UserError } from '../../errors.ts';
import { type Collections, splitQualified } from '../../playbook/collections.ts';
import type { FunctionKind, PluginSource, TemplateFunction } from '../../template/contract.ts';
import { fromPlain, type Json, toPlain } from '../../values/plain.ts';
import { statPath, visibleEntries } from '../../vars/files.ts';
import { isExtension, loadExtension } from './script.ts';

function adapt(filter: (...args: Json[]) => Json | undefined, path: string): TemplateFunction {
  return (input, positional, named) => {
    const args = [input, ...positional, ...(named.size > 0 ? [named] : [])].map(toPlain);
    let result: unknown;
    try {
      result = filter(...args);
    } catch (error) {
      throw new UserError(messageOf(error), { hint: `This comes from ${path}.` });
    }
    if (result !== undefined && !(result instanceof Promise)) return fromPlain(result as Json);
    throw new UserError('A filter must return its value at once.', { hint: `See ${path}; a filter cannot be async.` });
  };
}

/** Users' own filters, from `filter_plugins` folders and from collections' `plugins/filter`. */
export class ExtensionFilters implements PluginSource {
  private readonly homes = new Set<string>();
  private readonly folders: string[];
  private readonly byFolder = new Map<string, ReadonlyMap<string, TemplateFunction>>();

  constructor(
    private readonly collections: Collections,
    configured: readonly string[],
  ) {
    this.folders = configured.filter(statPath);
  }

  addHome(home: string): void {
    if (this.homes.has(home)) return;
    this.homes.add(home);
    const folder = join(home, 'filter_plugins');
    if (statPath(folder)) this.folders.unshift(folder);
  }

  filter(name: string): TemplateFunction | undefined {
    const qualified = splitQualified(name);
    if (!qualified) return this.folders.map((folder) => this.filtersIn(folder).get(name)).find(Boolean);
    const collection = this.collections.folder(qualified.collection);
    return collection ? this.filtersIn(join(collection, 'plugins/filter')).get(qualified.rest) : undefined;
  }

  overrides(kind: FunctionKind, name: string): boolean {
    return kind === 'filter' && !name.includes('.') && this.filter(name) !== undefined;
  }

  private filtersIn(folder: string): ReadonlyMap<string, TemplateFunction> {
    let filters = this.byFolder.get(folder);
    if (!filters) {
      const paths = (statPath(folder) ? visibleEntries(folder) : [])
        .map((entry) => join(folder, entry))
        .filter(isExtension);
      filters = new Map(
        paths.flatMap((path) =>
          Object.entries(loadExtension(path) as object).flatMap(([name, filter]) =>
            typeof filter === 'function' ? [[name, adapt(filter, path)] as const] : [],
          ),
        ),
      );
      this.byFolder.set(folder, filters);
    }
    return filters;
  }
}
