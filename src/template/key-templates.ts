import { UserError } from '../errors.ts';
import type { TemplateText } from '../values/data.ts';
import { hasKeyTemplates, isUnsafeKey, keyTemplateOf } from '../values/key-templates.ts';
import { MAX_NESTING } from '../values/limits.ts';
import {
  KEY_LOOKALIKE,
  KEY_TEMPLATE,
  keysOrigin,
  originOf,
  SECRET,
  type Traced,
  traced,
  tracedList,
  tracedMap,
  traceEntries,
  traceItems,
  untraced,
} from '../values/origin.ts';
import type { Dict, Value } from '../values/value.ts';
import { isLazyList, LazyDict } from './lazy.ts';
import { emptyLike } from './secrecy.ts';
import { wholeOrigin } from './tracing.ts';

type Render = (template: Traced<TemplateText>) => Traced;

/** The same value, with each of the user's keys that has become a value in it rendered. */
export function renderKeyTemplates(given: Traced, render: Render, depth = 0): Traced {
  if (!hasKeyTemplates() || depth > MAX_NESTING || !(wholeOrigin(given) & KEY_TEMPLATE)) return given;
  const template = keyTemplateOf(given);
  if (template && (originOf(given) & KEY_LOOKALIKE || isUnsafeKey(template.source))) {
    throw new UserError(`The key '${template.source}' was mixed with other text that reads the same`, {
      position: template.position,
      hint: 'Only your own text is rendered, and the two cannot be told apart. Make the template a value, not a key.',
    });
  }
  if (template) return render(traced(template, originOf(given) & SECRET));
  const value = untraced(given);
  let isChanged = false;
  const renderEntry = (entry: Traced): Traced => {
    const rendered = renderKeyTemplates(entry, render, depth + 1);
    isChanged ||= rendered !== entry;
    return rendered;
  };
  // What is lazy comes from variables, whose own templates have seen to their keys.
  if (value instanceof Map && !(value instanceof LazyDict)) {
    const entries = traceEntries(given as Traced<Dict>).map(([key, entry]) => [key, renderEntry(entry)] as const);
    if (isChanged) return traced(tracedMap(entries, keysOrigin(given as Traced<Dict>)), originOf(given) & SECRET);
  } else if (Array.isArray(value) && !isLazyList(value)) {
    const items = traceItems(given as Traced<Value[]>).map(renderEntry);
    if (isChanged) return traced(tracedList(items, emptyLike(value)), originOf(given) & SECRET);
  }
  return given;
}
