import { checksum } from '../checksum.ts';
import { dumpJson } from '../formats/json.ts';
import type { Json } from '../values/plain.ts';
import { type Dict, isDict, type Value } from '../values/value.ts';
import type { Cluster } from './cluster.ts';
import type { Transition } from './converge.ts';
import { at, dictAt, nameOf, namespaceOf, textAt, uidOf, withField, withoutKeys, withoutMetadata } from './fields.ts';
import { mergePatch } from './last-applied.ts';
import type { ClusterOptions } from './options.ts';

/** Stored on hosts, so its fields keep their meaning. What was written is kept only as a digest. */
export type ObjectRecord = {
  readonly server: string;
  /** Null if the task itself held the credentials, which are never stored. */
  readonly access: Pick<ClusterOptions, (typeof STORED_OPTIONS)[number]> | null;
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
} & (
  | { readonly step: 'create'; readonly wrote: string }
  /** `reverse` is a JSON merge patch. The digests cover the fields that it touches. */
  | { readonly step: 'update'; readonly reverse: string; readonly was: string; readonly wrote: string }
  | { readonly step: 'delete'; readonly uid: string; readonly object: string }
);

const STORED_OPTIONS = [
  ...(['kubeconfig', 'context', 'host', 'validate_certs', 'ca_cert', 'client_cert', 'client_key'] as const),
  ...(['proxy', 'no_proxy', 'impersonate_user', 'impersonate_groups'] as const),
];
const SET_BY_SERVER = ['uid', 'resourceVersion', 'generation', 'managedFields', 'creationTimestamp', 'selfLink'];
const DAEMON_SET_GENERATION = 'deprecated.daemonset.template.generation';
const CONTROLLER_ANNOTATION = /^(deployment|pv|volume|volume\.beta|endpoints)\.kubernetes\.io\//;

/** An object without what the server keeps for itself. */
export function authoredPart(object: Dict): Dict {
  const annotations = withoutKeys(dictAt(object, 'metadata', 'annotations'), [DAEMON_SET_GENERATION]);
  const labels = dictAt(object, 'metadata', 'labels');
  const bare = withoutMetadata(withoutKeys(object, ['status']), SET_BY_SERVER);
  return withField(withField(bare, ['metadata', 'annotations'], annotations), ['metadata', 'labels'], labels);
}

function digest(value: Value): string {
  return checksum(dumpJson(value, { sortKeys: true }), 'sha256');
}

/** Stays the same while only controllers have touched the object. */
export function wholeDigest(object: Dict): string {
  const authored = withoutMetadata(authoredPart(object), ['finalizers']);
  const annotations = [...dictAt(authored, 'metadata', 'annotations')];
  const kept = new Map(annotations.filter(([key]) => !CONTROLLER_ANNOTATION.test(String(key))));
  const spec = withoutKeys(dictAt(authored, 'spec'), textAt(object, 'kind') === 'Pod' ? ['nodeName'] : []);
  return digest(withField(authored, ['metadata', 'annotations'], kept).set('spec', spec));
}

/** Covers the fields that a merge patch would touch. */
export function touchedDigest(object: Dict, patch: Dict): string {
  const project = (value: Value | undefined, shape: Value): Value => {
    if (!isDict(shape) || shape.size === 0) return value ?? null;
    return new Map([...shape].map(([key, inner]) => [key, project(at(value, key), inner)]));
  };
  return digest(project(authoredPart(object), patch));
}

function storedAccess({ options }: Cluster): ObjectRecord['access'] {
  if (options.api_key || options.password || isDict(options.kubeconfig) || options.proxy?.includes('@')) return null;
  const access = Object.fromEntries(STORED_OPTIONS.map((name) => [name, options[name]]));
  return { ...access, kubeconfig: options.kubeconfig ?? options.defaultKubeconfig };
}

function describeStep({ before, after }: Transition) {
  if (!before) return { step: 'create', wrote: wholeDigest(after ?? new Map()) } as const;
  if (!after) return { step: 'delete', uid: uidOf(before) ?? '', object: dumpJson(authoredPart(before)) } as const;
  const reverse = mergePatch(authoredPart(after), authoredPart(before));
  const [was, wrote] = [touchedDigest(before, reverse), touchedDigest(after, reverse)];
  return { step: 'update', reverse: dumpJson(reverse), was, wrote } as const;
}

export function undoData(cluster: Cluster, transition: Transition): Json {
  const object = transition.after ?? transition.before;
  const record: ObjectRecord = {
    server: cluster.client.endpoint.server,
    access: storedAccess(cluster),
    apiVersion: textAt(object, 'apiVersion') ?? '',
    kind: textAt(object, 'kind') ?? '',
    namespace: namespaceOf(object),
    name: nameOf(object) ?? '',
    ...describeStep(transition),
  };
  return record as Json;
}
