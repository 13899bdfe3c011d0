import { UserError } from '../../errors.ts';
import type { Cluster } from '../../kube/cluster.ts';
import type { Collection } from '../../kube/collection.ts';
import { isJob, sizeOf, whyNotScaled } from '../../kube/edits.ts';
import { at, describeObject, nameOf } from '../../kube/fields.ts';
import { isObserved } from '../../kube/readiness.ts';
import type { PlainObject } from '../../values/plain.ts';
import type { Dict } from '../../values/value.ts';
import { type Arguments, defineModule, type ModuleContext, ModuleFailure, type Outcomes } from '../contract.ts';
import { ACCESS_PARAMETERS, connect, UNSUPPORTED_ACCESS } from './access.ts';
import { DEFINITION_PARAMETERS, readDefinitions } from './definitions.ts';
import { collectionOf, type PlannedEdit, planEdit } from './object-change.ts';
import { WAIT_PARAMETERS, waitUntilReady } from './waiting.ts';

const parameters = {
  ...DEFINITION_PARAMETERS,
  replicas: { type: 'int', required: true, description: "The number of replicas, or a Job's parallelism." },
  current_replicas: { type: 'int', description: 'Scale only from this number.' },
  resource_version: { type: 'str', description: 'Scale only this version of the object.' },
  label_selectors: { type: 'list', elements: 'str', description: 'Scale every object with these labels.' },
  continue_on_error: {
    type: 'bool',
    default: false,
    description: 'Warn of an object that cannot be scaled, and go on.',
  },
  wait: {
    type: 'bool',
    default: true,
    description: 'Wait until that many replicas are ready. Jobs are not waited for.',
  },
  wait_timeout: { ...WAIT_PARAMETERS.wait_timeout, default: 20 },
  wait_sleep: WAIT_PARAMETERS.wait_sleep,
  ...ACCESS_PARAMETERS,
} as const;
type ScaleArguments = Arguments<typeof parameters>;

async function resultOf(
  { change, forecast }: PlannedEdit,
  collection: Collection,
  args: ScaleArguments,
  isRefused: boolean,
  outcomes: Outcomes,
): Promise<PlainObject> {
  const changed = change !== undefined;
  if (isRefused) return { changed, result: {} };
  const scaled = outcomes.of(change)?.after;
  if (!scaled || !args.wait || isJob(scaled)) return { changed, result: scaled ?? forecast };
  const ready = (object: Dict): boolean =>
    isObserved(object) &&
    ['replicas', 'readyReplicas'].every((field) => Number(at(object, 'status', field) ?? 0) === args.replicas);
  const waiting = { timeoutSeconds: args.wait_timeout, sleepSeconds: args.wait_sleep, ready };
  const { met, objects, seconds } = await waitUntilReady(collection, scaled, waiting);
  const result = { changed, result: objects[0] ?? scaled, duration: seconds };
  if (!met) throw new ModuleFailure('Resource scaling timed out', result);
  return result;
}

function sizeDiff({ change, forecast }: PlannedEdit, outcomes: Outcomes): PlainObject {
  const side = (object: Dict) => ({
    metadata: outcomes.applied ? { generation: at(object, 'metadata', 'generation') } : undefined,
    spec: { [isJob(object) ? 'parallelism' : 'replicas']: sizeOf(object) },
  });
  const before = change?.forecast.before;
  return before ? { before: side(before), after: side(outcomes.of(change)?.after ?? forecast) } : {};
}

async function findTargets(
  args: ScaleArguments,
  cluster: Cluster,
  context: ModuleContext,
): Promise<[Collection, Dict][]> {
  const targets: [Collection, Dict][] = [];
  for (const definition of await readDefinitions(args, context)) {
    const name = nameOf(definition);
    if (!name && !args.label_selectors?.length)
      throw new UserError('one of the following is required: name, label_selectors');
    const collection = await collectionOf(definition, cluster);
    const objects = await collection.select({ name, labels: args.label_selectors });
    if (name && objects.length === 0) {
      throw new UserError(`Failed to retrieve requested object: there is no ${describeObject(definition)}.`);
    }
    for (const object of objects) targets.push([collection, object]);
  }
  return targets;
}

export default defineModule({
  name: 'kubernetes.core.k8s_scale',
  summary: 'Set the size of a Deployment, ReplicaSet, StatefulSet, ReplicationController or Job.',
  parameters,
  unsupported: UNSUPPORTED_ACCESS,
  mutuallyExclusive: [['resource_definition', 'src']],
  returns: {
    result: 'The object.',
    results: 'For several objects, the return values of each.',
    duration: 'The seconds spent waiting.',
  },
  returnsNoDiff: true,
  async plan(args, context) {
    const cluster = await connect(args, context);
    const { replicas, current_replicas: currentReplicas, resource_version: resourceVersion } = args;
    const edit = { verb: 'scale', replicas, currentReplicas, resourceVersion } as const;
    const scalings: [PlannedEdit, Collection, isRefused: boolean][] = [];
    for (const [collection, live] of await findTargets(args, cluster, context)) {
      const problem = whyNotScaled(live, edit);
      if (problem && sizeOf(live) === undefined && !args.continue_on_error) throw new UserError(problem);
      if (problem) context.warn(problem);
      const name = nameOf(live) ?? '';
      scalings.push([await planEdit(cluster, collection, { verb: 'scale', name, edit }), collection, Boolean(problem)]);
    }
    return {
      changes: scalings.flatMap(([{ change }]) => change ?? []),
      async result(outcomes) {
        const results = await Promise.all(
          scalings.map(async ([planned, collection, isRefused]) => ({
            ...(await resultOf(planned, collection, args, isRefused, outcomes)),
            diff: context.diffMode ? sizeDiff(planned, outcomes) : undefined,
          })),
        );
        return results.length === 1 && results[0] ? results[0] : { results };
      },
    };
  },
});
