import { equal } from './compare.ts';
import type { Dict, Value } from './value.ts';

export const LIST_MERGES = ['replace', 'keep', 'append', 'prepend', 'append_rp', 'prepend_rp'] as const;
export type ListMerge = (typeof LIST_MERGES)[number];

export interface MergeOptions {
  readonly recursive?: boolean;
  readonly listMerge?: ListMerge;
}

/** A new mapping with `over` laid on `base`, as the `combine` filter and `hash_behaviour = merge` do it. */
export function mergeDicts(base: Dict, over: Dict, options: MergeOptions = {}): Dict {
  const { recursive = false, listMerge = 'replace' } = options;
  // Ansible does not double the lists of a mapping that is merged with its equal.
  if (listMerge !== 'replace' && equal(base, over)) return new Map(over);
  const merged: Dict = new Map(base);
  for (const [key, value] of over) {
    const old = merged.get(key);
    if (recursive && old instanceof Map && value instanceof Map) merged.set(key, mergeDicts(old, value, options));
    else if (Array.isArray(old) && Array.isArray(value)) merged.set(key, mergeLists(old, value, listMerge));
    else merged.set(key, value);
  }
  return merged;
}

function mergeLists(base: Value[], over: Value[], how: ListMerge): Value[] {
  if (how === 'replace') return over;
  if (how === 'keep') return base;
  const kept = how.endsWith('_rp') ? base.filter((item) => !over.some((other) => equal(item, other))) : base;
  return how.startsWith('append') ? [...kept, ...over] : [...over, ...kept];
}
