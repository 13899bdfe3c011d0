import type { SecretKeeper } from '../template/contract.ts';
import { isContainer, secretThroughout, withSecretValues } from '../template/secrecy.ts';
import { keysOrigin, SECRET, type Traced, tracedList, tracedMap, traceEntries, withOrigin } from '../values/origin.ts';
import type { Dict, Key, Value } from '../values/value.ts';
import { LAST_APPLIED } from './last-applied.ts';

function withSecretData(object: Dict, secrets: SecretKeeper): Dict {
  const metadata = object.get('metadata');
  const annotations = metadata instanceof Map ? metadata.get('annotations') : undefined;
  const markedAt = (mapping: Dict, key: Key, entry: Traced): Dict =>
    tracedMap([...traceEntries(mapping), [key, entry]], keysOrigin(mapping));
  let copy = object;
  for (const key of ['data', 'stringData']) {
    const data = object.get(key);
    if (!(data instanceof Map)) continue;
    copy = markedAt(copy, key, withSecretValues(data));
    const decoded =
      key === 'data' ? [...data.values()].map((each) => Buffer.from(String(each), 'base64').toString()) : [];
    secrets.note(secretThroughout([...data.values(), ...decoded]));
  }
  if (!(metadata instanceof Map && annotations instanceof Map && annotations.has(LAST_APPLIED))) return copy;
  const applied = markedAt(annotations, LAST_APPLIED, withOrigin(annotations.get(LAST_APPLIED) ?? null, SECRET));
  return markedAt(copy, 'metadata', markedAt(metadata, 'annotations', applied));
}

/** What the Kubernetes API returned, with the values of its Secrets marked. */
export function withMarkedSecrets<T extends Value>(value: T, secrets: SecretKeeper): T {
  if (value instanceof Map && value.get('kind') === 'Secret') return withSecretData(value, secrets) as T;
  if (!isContainer(value)) return value;
  const entries = [...value.entries()];
  const after = entries.map(([key, item]) => [key, withMarkedSecrets(item, secrets)] as const);
  if (after.every(([, item], at) => item === entries[at]?.[1])) return value;
  return (value instanceof Map ? tracedMap(after) : tracedList(after.map(([, item]) => item))) as T;
}
