import { type Dict, isDict, type Value } from '../values/value.ts';
import { hasStatus } from './api-error.ts';
import type { Cluster } from './cluster.ts';
import { Collection } from './collection.ts';
import { at, listAt, nameOf, namespaceOf, textAt } from './fields.ts';

/** The kinds whose objects stop working without what they name. */
const USERS = {
  v1: ['Pod', 'ServiceAccount', 'PersistentVolumeClaim', 'PersistentVolume'],
  'apps/v1': ['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet'],
  'batch/v1': ['CronJob', 'Job'],
  'networking.k8s.io/v1': ['Ingress'],
  'rbac.authorization.k8s.io/v1': ['RoleBinding', 'ClusterRoleBinding'],
};

/** The ends of the paths at which an object of each kind is named. */
const NAMED_AT: Readonly<Record<string, RegExp>> = {
  Secret: /\.(secretName|(secret|secretRef|secretKeyRef|imagePullSecrets)\.name)$/,
  ConfigMap: /\.configMap(Ref|KeyRef)?\.name$/,
  PersistentVolumeClaim: /\.claimName$/,
  ServiceAccount: /\.serviceAccountName$/,
  Service: /\.(serviceName|service\.name)$/,
  StorageClass: /\.storageClassName$/,
  PriorityClass: /\.priorityClassName$/,
  RuntimeClass: /\.runtimeClassName$/,
  IngressClass: /\.ingressClassName$/,
};

/** Whether the object is of a kind that can use another. */
export function canUse(object: Dict): boolean {
  return Object.values(USERS).some((kinds) => kinds.includes(textAt(object, 'kind') ?? ''));
}

/** The objects that can use others, in one namespace or in the whole cluster, as far as the credentials may list them. */
export async function listUsers({ client, discovery }: Cluster, namespace: string | undefined): Promise<Dict[]> {
  const lists = Object.entries(USERS).flatMap(([apiVersion, kinds]) =>
    kinds.map(async (kind) => {
      const resource = await discovery.find(apiVersion, kind);
      if (!resource || (namespace && !resource.namespaced)) return [];
      return new Collection(client, resource, namespace).list().then(
        ({ items }) => items,
        (error: unknown) => (hasStatus(error, 403) ? [] : Promise.reject(error)),
      );
    }),
  );
  return (await Promise.all(lists)).flat();
}

function pathsTo(text: string | undefined, value: Value, path = ''): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => pathsTo(text, item, path));
  if (isDict(value)) return [...value].flatMap(([key, item]) => pathsTo(text, item, `${path}.${String(key)}`));
  return value === text ? [path] : [];
}

function hasEnded(object: Dict): boolean {
  if (textAt(object, 'kind') === 'Pod') return /^(Succeeded|Failed)$/.test(textAt(object, 'status', 'phase') ?? '');
  const isEnd = (condition: Value): boolean =>
    /^(Complete|Failed)$/.test(textAt(condition, 'type') ?? '') && at(condition, 'status') === 'True';
  return textAt(object, 'kind') === 'Job' && listAt(object, 'status', 'conditions').some(isEnd);
}

export function uses(user: Dict, used: Dict): boolean {
  const [kind = '', name, namespace] = [textAt(used, 'kind'), nameOf(used), namespaceOf(used)];
  if ((namespace && namespace !== namespaceOf(user)) || hasEnded(user)) return false;
  if (textAt(user, 'roleRef', 'kind') === kind) return textAt(user, 'roleRef', 'name') === name;
  const place = NAMED_AT[kind];
  return place !== undefined && pathsTo(name, user).some((path) => place.test(path));
}
