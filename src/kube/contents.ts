import { equal } from '../values/compare.ts';
import type { Dict, Value } from '../values/value.ts';
import type { Cluster } from './cluster.ts';
import { Collection } from './collection.ts';
import { at, describeObject, listAt, nameOf, textAt, uidOf } from './fields.ts';

/** What Kubernetes puts in every namespace, or makes again by itself. */
const BUILT_IN = /^(Event |Endpoints |ServiceAccount .*\/default$|ConfigMap .*\/kube-root-ca\.crt$)/;
const MAX_NAMED = 3;
const CONTAINERS = ['Namespace', 'CustomResourceDefinition', 'PersistentVolumeClaim'];

function deletesClaims(object: Dict, when: 'whenDeleted' | 'whenScaled'): boolean {
  return textAt(object, 'spec', 'persistentVolumeClaimRetentionPolicy', when) === 'Delete';
}

/** Whether more than the object was lost when it was deleted. */
export function heldData(object: Dict): boolean {
  return CONTAINERS.includes(textAt(object, 'kind') ?? '') || deletesClaims(object, 'whenDeleted');
}

/** What else would go if the object got its old fields back, if anything. */
export async function whatRestoringDestroys(
  cluster: Cluster,
  live: Dict,
  restored: Dict,
  isLeaving: (held: Dict) => boolean,
): Promise<string | undefined> {
  const both = (field: string) => [live, restored].map((object) => at(object, 'spec', field) ?? null);
  const [policy, oldPolicy] = both('persistentVolumeReclaimPolicy');
  if (policy === 'Retain' && oldPolicy !== 'Retain' && at(restored, 'spec', 'claimRef'))
    return `would give it the policy ${oldPolicy}, which empties it once it is released`;
  const [replicas = 0, oldReplicas = 0] = both('replicas').map(Number);
  if (oldReplicas < replicas && deletesClaims(restored, 'whenScaled'))
    return 'would delete the volume claims of the replicas that go';
  const [versions = null, oldVersions = null] = both('versions');
  const [instance] = equal(versions, oldVersions)
    ? []
    : (await instancesOf(cluster, live)).filter((one) => !isLeaving(one));
  return instance && `may drop the fields of ${describeObject(instance)} that the old schema lacks`;
}

/** Why deleting an object would destroy more than the object, if it would. */
export async function whatItHolds(
  cluster: Cluster,
  object: Dict,
  isLeaving: (held: Dict) => boolean,
): Promise<string | undefined> {
  const kind = textAt(object, 'kind');
  if (kind === 'PersistentVolume' && at(object, 'spec', 'claimRef')) return 'it has been claimed, and may hold data';
  if (kind === 'PersistentVolumeClaim' && at(object, 'spec', 'volumeName')) return 'it is bound, and may hold data';
  if (deletesClaims(object, 'whenDeleted')) {
    return 'its volume claims would be deleted with it';
  }
  const held = await (kind === 'Namespace' ? inNamespace(cluster, object, isLeaving) : instancesOf(cluster, object));
  const names = held.filter((one) => !isLeaving(one) && !at(one, 'metadata', 'deletionTimestamp')).map(describeObject);
  if (names.length === 0) return undefined;
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '';
  return `it holds ${names.slice(0, MAX_NAMED).join(', ')}${more}`;
}

async function inNamespace(
  { client, discovery }: Cluster,
  namespace: Dict,
  isLeaving: (held: Dict) => boolean,
): Promise<Dict[]> {
  const objects = new Map<string, Dict>();
  for (const { apiVersion } of await discovery.groupVersions()) {
    for (const resource of await discovery.resources(apiVersion)) {
      if (!resource.namespaced || !['list', 'delete'].every((verb) => resource.verbs.includes(verb))) continue;
      const { items } = await new Collection(client, resource, nameOf(namespace)).list();
      for (const item of items) objects.set(describeObject(item), item);
    }
  }
  const staysOutside = async (owner: Value): Promise<boolean> => {
    const resource = await discovery.find(textAt(owner, 'apiVersion') ?? '', textAt(owner, 'kind') ?? '');
    if (!resource || resource.namespaced) return false;
    const live = await new Collection(client, resource).get(textAt(owner, 'name') ?? '');
    if (!live || at(live, 'metadata', 'deletionTimestamp')) return false;
    return uidOf(live) === textAt(owner, 'uid') && uidOf(live) !== uidOf(namespace) && !isLeaving(live);
  };
  const held: Dict[] = [];
  for (const [name, object] of objects) {
    if (BUILT_IN.test(name)) continue;
    // An object with an owner goes when its owner does, and an owner in the namespace is judged by itself.
    const owners =
      textAt(object, 'kind') === 'PersistentVolumeClaim' ? [] : listAt(object, 'metadata', 'ownerReferences');
    if (owners.length === 0 || (await Promise.all(owners.map(staysOutside))).includes(true)) held.push(object);
  }
  return held;
}

async function instancesOf(cluster: Cluster, definition: Dict): Promise<Dict[]> {
  if (textAt(definition, 'kind') !== 'CustomResourceDefinition') return [];
  const version = listAt(definition, 'spec', 'versions').find((one) => at(one, 'served') === true);
  const apiVersion = `${textAt(definition, 'spec', 'group')}/${textAt(version, 'name')}`;
  const collection = await cluster.collection(apiVersion, textAt(definition, 'spec', 'names', 'kind') ?? '');
  return (await collection.list()).items;
}
