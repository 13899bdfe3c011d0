import type { Dict, Value } from '../values/value.ts';

const literals = new WeakSet<Value[] | Dict>();

/** Notes that a list or mapping was spelt out in an expression. */
export function literal<Container extends Value[] | Dict>(container: Container): Container {
  literals.add(container);
  return container;
}

/**
 * The values that an expression put into its own lists and mappings. Ansible copies whatever else is used twice, so
 * only these can be one object in two places, which `to_yaml` shows with an anchor.
 */
export function placedValues(value: Value, placed = new Set<Value>()): Set<Value> {
  if (!(Array.isArray(value) || value instanceof Map) || !literals.has(value)) return placed;
  for (const item of value.values()) if (!placed.has(item)) placedValues(item, placed.add(item));
  return placed;
}
