import { type Data, type DataMap, hasTemplateSyntax, TemplateText } from '../values/data.ts';
import { isUnsafeKey, noteKeyTemplate } from '../values/key-templates.ts';
import {
  KEY_LOOKALIKE,
  KEY_TEMPLATE,
  keysOrigin,
  markEntries,
  originOf,
  originsIn,
  recordEntry,
  TRUSTED,
  traced,
  traceEntry,
} from '../values/origin.ts';
import type { Key, Value } from '../values/value.ts';

/** The origin of a container's keys, or null if it knows no origins itself; then those of its entries that have any. */
type Description = [keys: bigint | null, entries: [key: Key, origin: bigint, inner: Value][]];

/** The origins in a list or mapping, at any depth, as a value that can be stored beside it. */
export function describeOrigins(data: Data | undefined): Value {
  if (!(data instanceof Map || Array.isArray(data))) return null;
  const origins = originsIn(data);
  const entries: Description[1] = [];
  for (const [key, value] of data.entries()) {
    const origin = origins ? originOf(traceEntry(data, key, value)) : 0;
    const inner = describeOrigins(value);
    if (origin !== 0 || inner !== null) entries.push([key, BigInt(origin), inner]);
  }
  // A resume takes each key with a template's syntax for a template, and must not render an `!unsafe` one.
  const mark = origins && origins.keys & KEY_TEMPLATE && [...data.keys()].some(isUnsafeKey) ? KEY_LOOKALIKE : 0;
  return origins || entries.length > 0 ? [origins ? BigInt(origins.keys | mark) : null, entries] : null;
}

/** A resumed run may not read again the file that a stored key came from. */
function restoreKeyTemplates(mapping: DataMap): void {
  const origin = keysOrigin(mapping);
  if (!(origin & KEY_TEMPLATE && origin & TRUSTED)) return;
  for (const key of mapping.keys())
    if (typeof key === 'string' && hasTemplateSyntax(key)) noteKeyTemplate(mapping, new TemplateText(key));
}

/** Gives data that was stored the origins that `describeOrigins` found in it. */
export function restoreOrigins(data: Data | undefined, description: Value | undefined): void {
  if (!Array.isArray(description) || !(data instanceof Map || Array.isArray(data))) return;
  const [keys, entries] = description as Description;
  if (keys !== null) markEntries(data, 0, Number(keys));
  if (data instanceof Map) restoreKeyTemplates(data);
  for (const [stored, origin, inner] of entries) {
    const key = data instanceof Map ? stored : Number(stored);
    const value = data instanceof Map ? data.get(key) : data[Number(key)];
    if (value !== undefined && keys !== null) recordEntry(data, key, traced(value, Number(origin)));
    restoreOrigins(value, inner);
  }
}
