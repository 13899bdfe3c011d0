import { type Dict, isDict, type Key, type Value } from '../values/value.ts';

/** The value at a path of keys, or `undefined` where the path ends early or in null. */
export function at(root: Value | undefined, ...path: readonly Key[]): Exclude<Value, null> | undefined {
  let value = root;
  for (const key of path) value = isDict(value) ? value.get(key) : undefined;
  return value ?? undefined;
}

export function textAt(root: Value | undefined, ...path: readonly Key[]): string | undefined {
  const value = at(root, ...path);
  return typeof value === 'string' || typeof value === 'bigint' ? String(value) : undefined;
}

export function dictAt(root: Value | undefined, ...path: readonly Key[]): Dict {
  const value = at(root, ...path);
  return isDict(value) ? value : new Map();
}

export function listAt(root: Value | undefined, ...path: readonly Key[]): Value[] {
  const value = at(root, ...path);
  return Array.isArray(value) ? value : [];
}

/** A copy with a value at the path, and with mappings made on the way to it. */
export function withField(root: Dict, [key, ...rest]: readonly Key[], value: Value): Dict {
  if (key === undefined) return root;
  return new Map(root).set(key, rest.length === 0 ? value : withField(dictAt(root, key), rest, value));
}

export function withoutKeys(dict: Dict, keys: readonly Key[]): Dict {
  return new Map([...dict].filter(([key]) => !keys.includes(key)));
}

export function withoutMetadata(object: Dict, keys: readonly Key[]): Dict {
  return withField(object, ['metadata'], withoutKeys(dictAt(object, 'metadata'), keys));
}

export function nameOf(object: Value | undefined): string | undefined {
  return textAt(object, 'metadata', 'name');
}

export function namespaceOf(object: Value | undefined): string | undefined {
  return textAt(object, 'metadata', 'namespace');
}

export function versionOf(object: Value | undefined): string | undefined {
  return textAt(object, 'metadata', 'resourceVersion');
}

export function uidOf(object: Value | undefined): string | undefined {
  return textAt(object, 'metadata', 'uid');
}

/** `ConfigMap default/settings` */
export function describeObject(object: Dict): string {
  const name = nameOf(object) ?? `${textAt(object, 'metadata', 'generateName') ?? ''}*`;
  return `${textAt(object, 'kind')} ${[namespaceOf(object), name].filter(Boolean).join('/')}`;
}
