import { equal } from '../values/compare.ts';
import { type Dict, isDict, type Key, type Value } from '../values/value.ts';
import { differs, maskSecret, ownersDiffer } from './compare.ts';
import { at, textAt } from './fields.ts';
import { itemKeysOf } from './last-applied.ts';

type Sides<T> = [before: T, after: T];

function mappingSides(before: Dict, after: Dict, kind: string): Sides<Dict> {
  const only = (own: Dict, other: Dict): Dict => new Map([...own].filter(([key]) => !other.has(key)));
  const sides: Sides<Dict> = [only(before, after), only(after, before)];
  for (const [key, old] of before) {
    const now = after.get(key);
    if (now === undefined || equal(old, now)) continue;
    const [left, right] = valueSides(key, old, now, kind);
    sides[0].set(key, left);
    sides[1].set(key, right);
  }
  return sides;
}

function valueSides(key: Key, before: Value, after: Value, kind: string): Sides<Value> {
  if (isDict(before) && isDict(after)) return mappingSides(before, after, kind);
  if (!Array.isArray(before) || !Array.isArray(after)) return [before, after];
  const field = itemKeysOf(kind, key)?.find((name) => at([...before, ...after][0], name) !== undefined);
  if (!field) return [before, after];
  const side = (own: Value[], others: Value[]): Value[] => {
    const twinOf = (item: Value): Value | undefined =>
      others.find((other) => textAt(other, field) === textAt(item, field));
    const altered = own.flatMap((item) => {
      const twin = twinOf(item);
      if (!isDict(item) || !isDict(twin) || equal(item, twin)) return [];
      return [mappingSides(item, twin, kind)[0].set(field, item.get(field) ?? null)];
    });
    return [...own.filter((item) => twinOf(item) === undefined), ...altered];
  };
  return [side(before, after), side(after, before)];
}

/** Ansible's `diff` return value: of two versions of an object, only the fields that differ. */
export function changedFields(before: Dict, after: Dict): Dict {
  if (!differs(before, after) && !ownersDiffer(before, after)) return new Map();
  const kind = textAt(after, 'kind') ?? '';
  const shown: Sides<Dict> =
    kind === 'Secret' ? [maskSecret(before, after, 'before'), maskSecret(after, before, 'after')] : [before, after];
  const [left, right] = mappingSides(...shown, kind);
  return new Map([
    ['before', left],
    ['after', right],
  ]);
}
