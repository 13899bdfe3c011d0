import type { Dict } from '../values/value.ts';
import { hasStatus } from './api-error.ts';
import type { Collection, WriteOptions } from './collection.ts';
import { differs, ownersDiffer } from './compare.ts';
import { listAt, nameOf, textAt, versionOf, withField } from './fields.ts';
import { annotate, applyPatch } from './last-applied.ts';

/** What a write did to an object, or would do. */
export interface Transition {
  readonly before?: Dict;
  readonly after?: Dict;
  readonly changed: boolean;
}

/** Writes an object, given its live state, and returns the new state. */
export type Write = (live: Dict | undefined, options: WriteOptions) => Promise<Dict | undefined>;

export type Strategy =
  | { readonly kind: 'patch'; readonly types: readonly ('strategic-merge' | 'merge')[] }
  | { readonly kind: 'replace' }
  | { readonly kind: 'client-apply' }
  | { readonly kind: 'server-apply'; readonly manager: string; readonly force: boolean };

const CONFLICT_DELAYS_MS = [0, 20, 50, 100, 200, 400, 800, 1600];

/** Reads, then writes, and starts again if someone else wrote in between. */
export async function transition(
  collection: Collection,
  name: string | undefined,
  write: Write,
  options: { readonly dryRun: boolean; readonly countOwners?: boolean },
): Promise<Transition> {
  const { dryRun, countOwners } = options;
  for (let attempt = 0; ; attempt++) {
    const delay = CONFLICT_DELAYS_MS[attempt];
    const before = name === undefined ? undefined : await collection.get(name);
    try {
      const after = await write(before, { dryRun });
      const both = before !== undefined && after !== undefined;
      const changed = differs(before, after) || Boolean(countOwners && both && ownersDiffer(before, after));
      const overtaken = dryRun && both && versionOf(before) !== versionOf(after);
      if (!changed || !overtaken || delay === undefined) return { before, after, changed };
    } catch (error) {
      if (delay === undefined || !isRace(error)) throw error;
    }
    await collection.client.pause(delay);
  }
}

/** A conflict over who owns a field is the same on every attempt. */
function isRace(error: unknown): boolean {
  if (!hasStatus(error, 409)) return false;
  const causes = listAt(error.details, 'details', 'causes');
  return !causes.some((cause) => textAt(cause, 'reason') === 'FieldManagerConflict');
}

/** Makes a write fail with a conflict unless the object is still as it was read. */
export function guarded(body: Dict, live: Dict): Dict {
  return withField(body, ['metadata', 'resourceVersion'], versionOf(live) ?? null);
}

export function writeFor(collection: Collection, desired: Dict, strategy: Strategy): Write {
  const name = nameOf(desired) ?? '';
  return (live, options) => {
    if (strategy.kind === 'server-apply') {
      const query = { fieldManager: strategy.manager, force: String(strategy.force) };
      return collection.patch(name, 'apply', desired, { ...options, query });
    }
    if (!live) return collection.create(strategy.kind === 'client-apply' ? annotate(desired) : desired, options);
    if (strategy.kind === 'patch') return patchByFirstType(collection, desired, strategy.types, options);
    if (strategy.kind === 'replace') {
      return collection.replace(name, versionOf(desired) ? desired : guarded(desired, live), options);
    }
    return collection.patch(name, 'merge', guarded(applyPatch(live, desired), live), options);
  };
}

/** Custom resources do not take strategic merge patches. */
async function patchByFirstType(
  collection: Collection,
  desired: Dict,
  [type = 'merge', ...others]: readonly ('strategic-merge' | 'merge')[],
  options: WriteOptions,
): Promise<Dict> {
  try {
    return await collection.patch(nameOf(desired) ?? '', type, desired, options);
  } catch (error) {
    if (others.length === 0 || !hasStatus(error, 415)) throw error;
    return patchByFirstType(collection, desired, others, options);
  }
}
