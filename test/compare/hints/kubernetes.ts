// Objects of a real API server. No controller runs there, so nothing is waited for.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ACCESS_PARAMETERS } from '../../../src/modules/kubernetes/access.ts';
import type { Host } from '../../lab/host.ts';
import type { Lab } from '../../lab/lab.ts';
import type { Json } from '../case.ts';
import type { Draft, Hints } from '../draft.ts';

type Fields = Record<string, Json>;

export const NAMESPACE = 'cases';
export const COLLECTIONS = {
  ConfigMap: `/api/v1/namespaces/${NAMESPACE}/configmaps`,
  Secret: `/api/v1/namespaces/${NAMESPACE}/secrets`,
  Deployment: `/apis/apps/v1/namespaces/${NAMESPACE}/deployments`,
  Node: '/api/v1/nodes',
};
const PODS = `/api/v1/namespaces/${NAMESPACE}/pods`;
const BUDGETS = `/apis/policy/v1/namespaces/${NAMESPACE}/poddisruptionbudgets`;
type Kind = keyof typeof COLLECTIONS;
const OF_THE_SERVER = ['uid', 'resourceVersion', 'creationTimestamp', 'managedFields'];

/** Both runners use one server, so what the other has left goes first. `kube PATH [BODY]` reads or creates, or sets a status. */
async function prepare(host: Host, { api }: Lab): Promise<void> {
  await api.request('POST', '/api/v1/namespaces', { metadata: { name: NAMESPACE } });
  for (const path of [...Object.values(COLLECTIONS), PODS, BUDGETS])
    await api.request('DELETE', `${path}?gracePeriodSeconds=0`);
  await api.installKubeconfig(host);
  for (const name of ['ca.crt', 'admin.crt', 'admin.key'])
    await host.write(`/run/${name}`, readFileSync(join(api.folder, name), 'utf8'));
  const script = `#!/bin/sh
case $1 in */status) type=merge-patch+json method=-XPATCH ;; *) type=json method= ;; esac
exec curl -sf --cacert /run/ca.crt --cert /run/admin.crt --key /run/admin.key -H "content-type: application/$type" \\
  $method "${api.url}$1" \${2:+-d "$2"}
`;
  await host.write('/usr/local/bin/kube', script, 0o755);
}

function objectOf({ random }: Draft, kind: Kind): Fields {
  const pairs = (values: string[]): Fields =>
    Object.fromEntries(random.several(0, 2, () => [random.pick('ab'), random.pick(values)]));
  const labels = random.chance(0.5) ? { labels: pairs(['x', 'y']) } : undefined;
  const metadata = { name: '@ID@', ...(kind !== 'Node' && { namespace: NAMESPACE }), ...labels };
  if (kind === 'ConfigMap') return { apiVersion: 'v1', kind, metadata, data: pairs(['1', 'two\nlines', 'é']) };
  if (kind === 'Secret')
    return {
      apiVersion: 'v1',
      kind,
      metadata,
      ...(random.chance(0.5)
        ? { data: pairs(['c2VzYW1lMQ==', 'c2VzYW1lMg==']) }
        : { stringData: pairs(['sesame1', 'sesame2']) }),
    };
  if (kind === 'Node') return { apiVersion: 'v1', kind, metadata, spec: { taints: taintsOf(random) } };
  const container = (name: string): Fields => ({
    name,
    image: random.pick(['app:1', 'app:2']),
    ...(random.chance(0.4) && { env: [{ name: random.pick('AB'), value: '1' }] }),
    ...(random.chance(0.2) && { resources: { limits: { cpu: random.pick(['500m', '0.5']) } } }),
  });
  const template = {
    metadata: { labels: { app: 'a' } },
    spec: { containers: random.pick([['main'], ['main'], ['side'], ['main', 'side']]).map(container) },
  };
  const replicas = random.chance(0.6) ? { replicas: random.between(0, 2) } : undefined;
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata,
    spec: { selector: { matchLabels: { app: 'a' } }, template, ...replicas },
  };
}

function taintsOf(random: Draft['random']): Fields[] {
  const keys = ['gpu', 'edge'].filter(() => random.chance(0.6));
  return keys.map((key) => ({
    key,
    effect: random.pick(['NoSchedule', 'NoSchedule', 'NoExecute']),
    ...(random.chance(0.5) && { value: random.pick('ab') }),
  }));
}

/** Gives the object that is there, if one is. */
function startWith(draft: Draft, kind: Kind, chance: number): Fields | undefined {
  // The server indents for curl, and Python is slow to start.
  const steady = `sed -E '/^    "managedFields"/,/^    ]/d; /^    "(${OF_THE_SERVER.join('|')})"/d; s/,$//'`;
  draft.probes.object = `kube ${COLLECTIONS[kind]}/@ID@ | ${steady}`;
  if (!draft.random.chance(chance)) return undefined;
  const object = objectOf(draft, kind);
  const applied = { annotations: { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(object) } };
  const live = draft.random.chance(0.3)
    ? { ...object, metadata: { ...(object.metadata as Fields), ...applied } }
    : object;
  draft.setup.push(`kube ${COLLECTIONS[kind]} '${JSON.stringify(live)}'`);
  return object;
}

function naming(kind: Kind): Fields {
  return { kind, name: '@ID@', namespace: NAMESPACE, api_version: kind === 'Deployment' ? 'apps/v1' : 'v1' };
}

function forgetServersOwn(value: Json | undefined): void {
  if (typeof value !== 'object' || value === null) return;
  const { metadata, details } = value as Record<string, Fields>;
  for (const name of OF_THE_SERVER) for (const part of [metadata, details]) delete part?.[name];
  Object.values(value).forEach(forgetServersOwn);
}

/** Ansible lists the changed items of a diff in the order of a Python set. */
function sortByName(value: Json | undefined): void {
  if (typeof value !== 'object' || value === null) return;
  if (Array.isArray(value))
    value.sort((one, other) => String((one as Fields).name).localeCompare(String((other as Fields).name)));
  Object.values(value).forEach(sortByName);
}

export const never = (names: string[]) => Object.fromEntries(names.map((name) => [name, 0]));

export const shared: Hints = {
  api: true,
  prepare,
  ordinaryUser: 0,
  chances: never([
    ...Object.keys(ACCESS_PARAMETERS),
    ...[
      'wait',
      'wait_sleep',
      'wait_timeout',
      'wait_condition',
      'resource_definition',
      'src',
      'template',
      'generate_name',
    ],
    ...['kind', 'name', 'namespace', 'api_version', 'delete_all', 'resource_version'],
  ]),
  tidy(result) {
    forgetServersOwn(result);
    sortByName(result.diff);
    // The rest is wording.
    if (result.error) result.error = (result.error as Fields).reason ?? null;
  },
};

function startK8s(draft: Draft): void {
  const { random, args } = draft;
  const kind = random.pick<Kind>(['ConfigMap', 'ConfigMap', 'Secret', 'Deployment', 'Deployment']);
  const live = startWith(draft, kind, 0.7);
  const wanted = live && random.chance(0.3) ? live : objectOf(draft, kind);
  const { apiVersion, kind: _, metadata, ...rest } = wanted;
  const forms: (() => unknown)[] = [
    () => Object.assign(args, { resource_definition: wanted }),
    () => Object.assign(args, { resource_definition: wanted }),
    () => Object.assign(args, { resource_definition: `---\n${JSON.stringify(wanted)}\n` }),
    () => Object.assign(args, { resource_definition: { apiVersion: 'v1', kind: 'List', items: [wanted] } }),
    () => Object.assign(args, { ...naming(kind), resource_definition: rest }),
    () =>
      Object.assign(args, {
        ...naming(kind),
        resource_definition: { metadata: { labels: { a: random.pick(['x', null]) } } },
      }),
    () => Object.assign(args, naming(kind)),
    () => {
      draft.files.push({
        path: 'object.yml',
        kind: 'file',
        content: Buffer.from(JSON.stringify(wanted)).toString('latin1'),
      });
      args.src = '@DIR@/object.yml';
    },
  ];
  random.pick(forms)();
}

/** With no kubelet to end it, a running pod goes only if it has no grace period. */
function addPod({ random, setup }: Draft, index: number): void {
  const name = `@ID@-${index}`;
  const kind = random.pick(['ReplicaSet', 'ReplicaSet', 'ReplicaSet', 'StatefulSet', 'Job', 'DaemonSet', '']);
  const metadata = {
    name,
    labels: { node: '@ID@', app: random.pick('ab') },
    ...(kind && { ownerReferences: [{ apiVersion: 'apps/v1', kind, name: 'owner', uid: '1', controller: true }] }),
    ...(random.chance(0.1) && { annotations: { 'kubernetes.io/config.mirror': 'a' } }),
  };
  const spec = {
    nodeName: '@ID@',
    terminationGracePeriodSeconds: random.chance(0.85) ? 0 : 30,
    containers: [{ name: 'main', image: 'app:1' }],
    ...(random.chance(0.2) && { volumes: [{ name: 'scratch', emptyDir: {} }] }),
  };
  const phase = random.pick(['Running', 'Running', 'Running', 'Pending', 'Succeeded', 'Failed']);
  const status = { phase, conditions: [{ type: 'Ready', status: phase === 'Running' ? 'True' : 'False' }] };
  setup.push(`kube ${PODS} '${JSON.stringify({ metadata, spec })}'`);
  if (phase !== 'Pending') setup.push(`kube ${PODS}/${name}/status '${JSON.stringify({ status })}'`);
}

function startDrain(draft: Draft): void {
  const { random, setup, probes } = draft;
  draft.args.name = '@ID@';
  const node = { metadata: { name: '@ID@' }, spec: { unschedulable: random.chance(0.3) } };
  if (random.chance(0.96)) setup.push(`kube ${COLLECTIONS.Node} '${JSON.stringify(node)}'`);
  for (let index = random.between(0, 3); index > 0; index--) addPod(draft, index);
  if (random.chance(0.15)) {
    const spec = { minAvailable: 1, selector: { matchLabels: { node: '@ID@', app: 'a' } } };
    const status = { observedGeneration: 1, disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 1 };
    setup.push(
      `kube ${BUDGETS} '${JSON.stringify({ metadata: { name: '@ID@' }, spec })}'`,
      `kube ${BUDGETS}/@ID@/status '${JSON.stringify({ status })}'`,
    );
  }
  probes.node = `kube ${COLLECTIONS.Node}/@ID@ | grep '^    "unschedulable"'`;
  probes.pods = `kube '${PODS}?labelSelector=node=@ID@' | grep -E '^        "(name|deletionGracePeriodSeconds)"'`;
}

export const kubernetesHints: Record<string, Hints> = {
  k8s: {
    ...shared,
    start: startK8s,
    values: {
      server_side_apply: [{ field_manager: 'us' }, { field_manager: 'us', force_conflicts: true }],
      merge_type: ['merge', 'strategic-merge', ['strategic-merge', 'merge']],
      label_selectors: [['a=x'], ['a!=x'], ['b in (x, y)']],
      delete_options: [{ propagationPolicy: 'Background' }, { gracePeriodSeconds: 0 }],
      hidden_fields: [['metadata.labels'], ['status', 'data.a']],
    },
    chances: { ...shared.chances, state: 0.45, apply: 0.35, server_side_apply: 0.25, force: 0.15, append_hash: 0.05 },
  },
  k8s_json_patch: {
    ...shared,
    start(draft) {
      const kind = draft.random.pick<Kind>(['ConfigMap', 'Deployment']);
      startWith(draft, kind, 0.95);
      Object.assign(draft.args, naming(kind));
    },
    values: {
      patch({ random, args }) {
        const own: [string, Json][] =
          args.kind === 'ConfigMap'
            ? [
                ['/data', { a: '1' }],
                ['/data/a', '1'],
              ]
            : [
                ['/spec/replicas', 2],
                ['/spec/template/spec/containers/0/image', 'app:2'],
              ];
        return random.several(1, 2, () => {
          const [path, value] = random.pick([...own, ...own, ['/metadata/labels', { a: 'x' }] as [string, Json]]);
          return { op: random.pick(['add', 'add', 'add', 'replace', 'remove', 'test']), path, value };
        });
      },
      hidden_fields: [['status']],
    },
  },
  k8s_scale: {
    ...shared,
    start(draft) {
      startWith(draft, 'Deployment', 0.93);
      Object.assign(draft.args, naming('Deployment'), { wait: false });
    },
    values: { replicas: [0, 1, 2, '3'], current_replicas: [1, 2], label_selectors: () => undefined },
    chances: { ...shared.chances, current_replicas: 0.3 },
  },
  k8s_drain: {
    ...shared,
    start: startDrain,
    values: {
      state: ['drain', 'drain', 'cordon', 'uncordon'],
      pod_selectors: [['app=a'], ['app!=a'], ['app', 'app in (b)']],
      delete_options({ random }) {
        const switches = ['force', 'ignore_daemonsets', 'delete_emptydir_data'].filter(() => random.chance(0.65));
        return {
          ...Object.fromEntries(switches.map((name) => [name, true])),
          ...(random.chance(0.25) && { disable_eviction: true }),
          ...(random.chance(0.3) && { terminate_grace_period: random.pick([0, 10]) }),
          ...(random.chance(0.25) && { wait_timeout: 1, wait_sleep: 1 }),
        };
      },
    },
    chances: { ...shared.chances, state: 0.5, delete_options: 0.85, pod_selectors: 0.2 },
  },
  k8s_taint: {
    ...shared,
    start(draft) {
      startWith(draft, 'Node', 0.95);
      draft.args.name = '@ID@';
    },
    values: { taints: ({ random }) => (random.chance(0.85) ? taintsOf(random) : [{ key: 'gpu' }]) },
    chances: { ...shared.chances, state: 0.7, replace: 0.3 },
  },
};
