import type { Dict } from '../values/value.ts';
import type { Cluster } from './cluster.ts';
import { Collection } from './collection.ts';
import { at, describeObject, listAt, nameOf, textAt } from './fields.ts';

/** What Kubernetes puts in every namespace, or makes again by itself. */
const BUILT_IN = /^(Event |Endpoints |ServiceAccount .*\/default$|ConfigMap .*\/kube-root-ca\.crt$)/;
const MAX_NAMED = 3;

/** Why deleting an object would destroy more than the object, if it would. */
export async function whatItHolds(
  cluster: Cluster,
  object: Dict,
  isLeaving: (held: Dict) => boolean,
): Promise<string | undefined> {
  const kind = textAt(object, 'kind');
  if (kind === 'PersistentVolume' && at(object, 'spec', 'claimRef')) return 'it has been claimed, and may hold data';
  if (kind === 'PersistentVolumeClaim' && at(object, 'spec', 'volumeName')) return 'it is bound, and may hold data';
  if (textAt(object, 'spec', 'persistentVolumeClaimRetentionPolicy', 'whenDeleted') === 'Delete') {
    return 'its volume claims would be deleted with it';
  }
  const held = await (kind === 'Namespace' ? inNamespace(cluster, object) : instancesOf(cluster, object));
  const names = held.filter((one) => !isLeaving(one) && !at(one, 'metadata', 'deletionTimestamp')).map(describeObject);
  if (names.length === 0) return undefined;
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '';
  return `it holds ${names.slice(0, MAX_NAMED).join(', ')}${more}`;
}

async function inNamespace({ client, discovery }: Cluster, namespace: Dict): Promise<Dict[]> {
  const objects = new Map<string, Dict>();
  for (const { apiVersion } of await discovery.groupVersions()) {
    for (const resource of await discovery.resources(apiVersion)) {
      if (!resource.namespaced || !['list', 'delete'].every((verb) => resource.verbs.includes(verb))) continue;
      const { items } = await new Collection(client, resource, nameOf(namespace)).list();
      for (const item of items) objects.set(describeObject(item), item);
    }
  }
  // An object with an owner goes when its owner does, and the owner is judged by itself.
  const standsAlone = (object: Dict): boolean =>
    textAt(object, 'kind') === 'PersistentVolumeClaim' || !at(object, 'metadata', 'ownerReferences');
  return [...objects]
    .filter(([name, object]) => !BUILT_IN.test(name) && standsAlone(object))
    .map(([, object]) => object);
}

async function instancesOf(cluster: Cluster, definition: Dict): Promise<Dict[]> {
  if (textAt(definition, 'kind') !== 'CustomResourceDefinition') return [];
  const version = listAt(definition, 'spec', 'versions').find((one) => at(one, 'served') === true);
  const apiVersion = `${textAt(definition, 'spec', 'group')}/${textAt(version, 'name')}`;
  const collection = await cluster.collection(apiVersion, textAt(definition, 'spec', 'names', 'kind') ?? '');
  return (await collection.list()).items;
}
