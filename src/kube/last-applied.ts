import { dumpJson, parseJson } from '../formats/json.ts';
import { equal } from '../values/compare.ts';
import { type Dict, isDict, type Key, type Value } from '../values/value.ts';
import { at, dictAt, textAt, withField } from './fields.ts';

/** Shared with kubectl and Ansible, so that any of the three can follow another. */
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** Lists of built-in kinds whose items are told apart by a field. All other lists are replaced whole. */
const ITEM_KEYS = new Map<Key, readonly string[]>([
  ['containers', ['name']],
  ['initContainers', ['name']],
  ['ephemeralContainers', ['name']],
  ['env', ['name']],
  ['volumes', ['name']],
  ['imagePullSecrets', ['name']],
  ['secrets', ['name']],
  ['webhooks', ['name']],
  ['volumeMounts', ['mountPath']],
  ['volumeDevices', ['devicePath']],
  ['hostAliases', ['ip']],
  ['ports', ['containerPort', 'port']],
]);
const KINDS_WITH_KEYED_LISTS = new Set([
  ...['Pod', 'PodTemplate', 'ReplicationController', 'Service', 'ServiceAccount', 'Job', 'CronJob'],
  ...['Deployment', 'DaemonSet', 'ReplicaSet', 'StatefulSet'],
  ...['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'],
]);

export function itemKeysOf(kind: string, list: Key): readonly string[] | undefined {
  return KINDS_WITH_KEYED_LISTS.has(kind) ? ITEM_KEYS.get(list) : undefined;
}

export function annotate(desired: Dict): Dict {
  const record = dumpJson(desired, { sortKeys: true, separators: [',', ':'] });
  return withField(desired, ['metadata', 'annotations', LAST_APPLIED], record);
}

/** The JSON merge patch that sets what is desired, removes what no longer is, and keeps what others added. */
export function applyPatch(live: Dict, desired: Dict): Dict {
  const record = textAt(live, 'metadata', 'annotations', LAST_APPLIED);
  if (!record) return annotate(desired);
  const merger = new Merger(textAt(desired, 'kind') ?? '');
  return mergePatch(live, merger.mappings(dictAt(parseJson(record)), annotate(desired), live));
}

/** The JSON merge patch that turns one mapping into another. */
export function mergePatch(from: Dict, to: Dict): Dict {
  const patch: Dict = new Map([...from.keys()].filter((key) => !to.has(key)).map((key) => [key, null]));
  for (const [key, value] of to) {
    const old = from.get(key);
    if (old !== undefined && equal(old, value)) continue;
    patch.set(key, isDict(old) && isDict(value) ? mergePatch(old, value) : value);
  }
  return patch;
}

class Merger {
  constructor(private readonly kind: string) {}

  mappings(last: Dict, desired: Dict, live: Dict): Dict {
    const merged = new Map(live);
    for (const [key, value] of last) {
      if (desired.has(key)) continue;
      // Labels and annotations that others added outlive the last of ours.
      const shared = (key === 'labels' || key === 'annotations') && isDict(value);
      if (shared) merged.set(key, this.mappings(value, new Map(), dictAt(live, key)));
      else if (key !== 'creationTimestamp') merged.delete(key);
    }
    for (const [key, value] of desired) {
      if (value === null) merged.delete(key);
      else merged.set(key, this.values(key, last.get(key), value, live.get(key)));
    }
    return merged;
  }

  private values(key: Key, last: Value | undefined, desired: Value, live: Value | undefined): Value {
    if (isDict(desired) && isDict(live)) return this.mappings(dictAt(last), desired, live);
    const fields = itemKeysOf(this.kind, key);
    if (!fields || !Array.isArray(desired) || !Array.isArray(live)) return desired;
    return this.lists(fields, Array.isArray(last) ? last : [], desired, live);
  }

  private lists(fields: readonly string[], last: Value[], desired: Value[], live: Value[]): Value[] {
    // One port number can be listed once for each protocol.
    const identify = (item: Value): string =>
      [...fields.map((field) => textAt(item, field)), at(item, 'protocol') ?? 'TCP'].join('\n');
    const twin = (item: Value, list: Value[]): Value | undefined =>
      list.find((other) => identify(other) === identify(item));
    const ours = desired.map((item) => this.values(null, twin(item, last), item, twin(item, live)));
    return [...ours, ...live.filter((item) => !twin(item, desired) && !twin(item, last))];
  }
}
