import type { DataMap, TemplateText } from './data.ts';
import { KEY_TEMPLATE, keysOrigin, markKeys, originOf, type Traced, untraced } from './origin.ts';
import type { Value } from './value.ts';

// A key stays as it is written while it is a key, and is rendered once it has become a value, as through `dict2items`.
// Keys are bare strings, so their templates are kept here. Only what the user wrote is ever found in this table.
const written = new Map<string, TemplateText>();
/** `!unsafe` keys that share a mapping, and so an origin, with a key that is a template. */
const unsafe = new Set<string>();

export const hasKeyTemplates = (): boolean => written.size > 0;

/** Call it only for a key that was read from the user's files or flags. */
export function noteKeyTemplate(mapping: DataMap, key: TemplateText): void {
  written.set(key.source, key);
  markKeys(mapping, KEY_TEMPLATE);
}

export function noteUnsafeKeys(mapping: DataMap, keys: Iterable<string>): void {
  if (keysOrigin(mapping) & KEY_TEMPLATE) for (const key of keys) if (mapping.has(key)) unsafe.add(key);
}

export const isUnsafeKey = (text: Value): boolean => typeof text === 'string' && unsafe.has(text);

/** The template of a text that was taken from a mapping's keys. */
export function keyTemplateOf(value: Traced): TemplateText | undefined {
  const text = untraced(value);
  return typeof text === 'string' && originOf(value) & KEY_TEMPLATE ? written.get(text) : undefined;
}

export const isKeyTemplate = (text: Value): boolean => typeof text === 'string' && written.has(text);
