import type { TemplateFunction } from '../contract.ts';
import { combinatoricFilters } from './combinatorics.ts';
import { dateFilters } from './dates.ts';
import { BUILTIN_PREFIXES, Catalogue } from './define.ts';
import { dictFilters } from './dicts.ts';
import { encodingFilters } from './encoding.ts';
import { htmlFilters } from './html.ts';
import { listFilters } from './lists.ts';
import { logicFilters } from './logic.ts';
import { mappingFilters } from './mapping.ts';
import { numberFilters } from './numbers.ts';
import { orderingFilters } from './ordering.ts';
import { pathFilters } from './paths.ts';
import { regexFilters } from './regex.ts';
import { serializationFilters } from './serialization.ts';
import { setFilters } from './sets.ts';
import { sizeFilters } from './sizes.ts';
import { textFilters } from './text.ts';
import { urlFilters } from './urls.ts';

const filters = new Catalogue([
  [
    BUILTIN_PREFIXES,
    combinatoricFilters,
    dateFilters,
    dictFilters,
    encodingFilters,
    htmlFilters,
    listFilters,
    logicFilters,
    mappingFilters,
    numberFilters,
    orderingFilters,
    pathFilters,
    regexFilters,
    serializationFilters,
    setFilters,
    sizeFilters,
    textFilters,
    urlFilters,
  ],
]);

/** A built-in filter, by its short or its fully qualified name. */
export function findFilter(name: string): TemplateFunction | undefined {
  return filters.all.get(name);
}

export function filterNames(): string[] {
  return [...filters.all.keys()];
}
