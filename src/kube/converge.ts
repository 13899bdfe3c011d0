import type { Dict } from '../values/value.ts';
import { hasStatus } from './api-error.ts';
import { differs, ownersDiffer } from './compare.ts';
import { listAt, nameOf, textAt, versionOf, withField } from './fields.ts';
import { annotate, applyPatch } from './last-applied.ts';
import type { ObjectWriter } from './writer.ts';

/** What a write did to an object, or would do. */
export interface Transition {
  readonly before?: Dict;
  readonly after?: Dict;
  readonly changed: boolean;
}

/** Writes an object, given its live state, and returns the new state. */
export type Write = (live: Dict | undefined) => Promise<Dict | undefined>;

export type Strategy =
  | { readonly kind: 'patch'; readonly types: readonly ('strategic-merge' | 'merge')[] }
  | { readonly kind: 'replace' }
  | { readonly kind: 'client-apply' }
  | { readonly kind: 'server-apply'; readonly manager: string; readonly force: boolean };

const CONFLICT_DELAYS_MS = [0, 20, 50, 100, 200, 400, 800, 1600];

/** Reads, then writes, and starts again if someone else wrote in between. */
export async function transition(
  { collection, isDryRun }: ObjectWriter,
  name: string | undefined,
  write: Write,
  countOwners = false,
): Promise<Transition> {
  for (let attempt = 0; ; attempt++) {
    const delay = CONFLICT_DELAYS_MS[attempt];
    const before = name === undefined ? undefined : await collection.get(name);
    try {
      const after = await write(before);
      const both = before !== undefined && after !== undefined;
      const changed = differs(before, after) || (countOwners && both && ownersDiffer(before, after));
      const overtaken = isDryRun && both && versionOf(before) !== versionOf(after);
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

/** Creates the object, or brings the live one to its definition. */
export function define(writer: ObjectWriter, desired: Dict, strategy: Strategy, live: Dict | undefined): Promise<Dict> {
  const name = nameOf(desired) ?? '';
  if (strategy.kind === 'server-apply') {
    const query = { fieldManager: strategy.manager, force: String(strategy.force) };
    return writer.patch(name, 'apply', desired, { query });
  }
  if (!live) return writer.create(strategy.kind === 'client-apply' ? annotate(desired) : desired);
  if (strategy.kind === 'patch') return patchByFirstType(writer, desired, strategy.types);
  if (strategy.kind === 'replace') return writer.replace(name, versionOf(desired) ? desired : guarded(desired, live));
  return writer.patch(name, 'merge', guarded(applyPatch(live, desired), live));
}

/** Custom resources do not take strategic merge patches. */
async function patchByFirstType(
  writer: ObjectWriter,
  desired: Dict,
  [type = 'merge', ...others]: readonly ('strategic-merge' | 'merge')[],
): Promise<Dict> {
  try {
    return await writer.patch(nameOf(desired) ?? '', type, desired);
  } catch (error) {
    if (others.length === 0 || !hasStatus(error, 415)) throw error;
    return patchByFirstType(writer, desired, others);
  }
}
