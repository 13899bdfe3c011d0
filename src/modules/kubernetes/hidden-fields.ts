import { changedFields } from '../../kube/changed-fields.ts';
import { type Dict, isDict, type Value } from '../../values/value.ts';

export const HIDDEN_FIELDS = {
  type: 'list',
  elements: 'str',
  description:
    'Fields to leave out of the result and the diff, such as `metadata.annotations[a.b/c]` or `spec.env[0]`.',
} as const;

export function hideFields(object: Dict, fields: readonly string[] = []): Dict {
  return fields.reduce((shown, field) => {
    const path = [...field.matchAll(/\[([^\]]*)\]|[^.[]+/g)].map(([whole, bracketed]) => bracketed ?? whole);
    return without(shown, path) as Dict;
  }, object);
}

/** The `diff` return value. Ansible gives one only under `--diff`. */
export function returnedDiff(before: Dict | undefined, after: Dict, hidden?: readonly string[]): Dict {
  return changedFields(hideFields(before ?? new Map(), hidden), hideFields(after, hidden));
}

const isEmpty = (value: Value): boolean =>
  isDict(value) ? value.size === 0 : Array.isArray(value) && value.length === 0;

function without(value: Value, [step, ...rest]: readonly string[]): Value {
  const inside = (item: Value, key: unknown): Value[] => {
    if (String(key) !== step) return [item];
    const left = rest.length === 0 ? undefined : without(item, rest);
    // As in Ansible, what is empty without the hidden field goes too.
    return left === undefined || isEmpty(left) ? [] : [left];
  };
  if (Array.isArray(value)) return value.flatMap(inside);
  if (!isDict(value)) return value;
  return new Map([...value].flatMap(([key, item]) => inside(item, key).map((kept) => [key, kept] as const)));
}
