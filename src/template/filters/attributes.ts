import { truthy } from '../../values/python.ts';
import { isMissing, type Value } from '../../values/value.ts';
import { getItem } from '../access.ts';

export type Getter = (item: Value) => Value;

/** Follows a path such as `net.addresses.0` from an item. Without a path, it gives the item itself. */
export function attributeGetter(path: Value, fallback: Value = null): Getter {
  if (path === null) return (item) => item;
  const steps =
    typeof path === 'string' ? path.split('.').map((step) => (/^\d+$/.test(step) ? BigInt(step) : step)) : [path];
  return (item) =>
    steps.reduce<Value>((owner, step) => {
      const found = getItem(owner, step);
      return fallback !== null && isMissing(found) ? fallback : found;
    }, item);
}

/** What items are sorted, grouped or told apart by: an attribute, in lower case unless case counts. */
export function keyGetter(path: Value, caseSensitive: Value, fallback: Value = null): Getter {
  const get = attributeGetter(path, fallback);
  if (truthy(caseSensitive)) return get;
  return (item) => {
    const key = get(item);
    return typeof key === 'string' ? key.toLowerCase() : key;
  };
}
