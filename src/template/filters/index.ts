import type { TemplateFunction } from '../contract.ts';
import { hardwareFilters } from './addresses/hardware.ts';
import { ipaddrFilters } from './addresses/ipaddr.ts';
import { subnetFilters } from './addresses/subnets.ts';
import { combinatoricFilters } from './combinatorics.ts';
import { collectionFilters } from './community/collections.ts';
import { jsonQuery } from './community/json-query.ts';
import { communityTextFilters, randomMac } from './community/text.ts';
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
import { vaultFilters } from './vault.ts';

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
    vaultFilters,
  ],
  [['', 'ansible.utils.', 'ansible.netcommon.'], hardwareFilters, ipaddrFilters, subnetFilters],
  // Only these two ever had short names. The others' short names are free for users' own plugins.
  [[...BUILTIN_PREFIXES, 'community.general.'], { json_query: jsonQuery, random_mac: randomMac }],
  [['community.general.'], collectionFilters, communityTextFilters],
]);

/** A built-in filter, by its short or its fully qualified name. */
export function findFilter(name: string): TemplateFunction | undefined {
  return filters.all.get(name);
}

export function filterNames(): string[] {
  return [...filters.all.keys()];
}
