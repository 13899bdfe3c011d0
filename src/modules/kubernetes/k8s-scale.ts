import { UserError } from '../../errors.ts';
import type { Change } from '../../host/contract.ts';
import type { Cluster } from '../../kube/cluster.ts';
import type { Collection, WriteOptions } from '../../kube/collection.ts';
import { guarded } from '../../kube/converge.ts';
import { at, describeObject, nameOf, textAt, versionOf, withField } from '../../kube/fields.ts';
import { isObserved } from '../../kube/readiness.ts';
import { dictFromPlain, type PlainObject } from '../../values/plain.ts';
import type { Dict } from '../../values/value.ts';
import { type Arguments, defineModule, type ModuleContext, ModuleFailure } from '../contract.ts';
import { ACCESS_PARAMETERS, connect, UNSUPPORTED_ACCESS } from './access.ts';
import { DEFINITION_PARAMETERS, readDefinitions } from './definitions.ts';
import { planEdit } from './edit-object.ts';
import { collectionOf } from './object-change.ts';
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

interface Scaling {
  readonly changes: readonly Change[];
  result(applied: boolean): Promise<PlainObject>;
}

function isJob(object: Dict): boolean {
  return textAt(object, 'kind') === 'Job';
}

function sizeField(object: Dict): string {
  return isJob(object) ? 'parallelism' : 'replicas';
}

function obstacle(live: Dict, args: ScaleArguments): string | undefined {
  const size = at(live, 'spec', sizeField(live));
  if (size === undefined) return `${describeObject(live)} has no spec.${sizeField(live)}, so it cannot be scaled.`;
  if (args.resource_version && args.resource_version !== versionOf(live)) {
    return `The resource version of ${describeObject(live)} is ${versionOf(live)}, not ${args.resource_version}.`;
  }
  if (args.current_replicas !== undefined && args.current_replicas !== Number(size)) {
    return `${describeObject(live)} has ${size} replicas, not ${args.current_replicas}.`;
  }
  return undefined;
}

/** The scale subresource needs fewer rights than the object does. */
async function scale(collection: Collection, live: Dict, replicas: number, options: WriteOptions): Promise<Dict> {
  const name = nameOf(live) ?? '';
  const patch = guarded(dictFromPlain({ spec: { [sizeField(live)]: replicas } }), live);
  if (isJob(live)) return collection.patch(name, 'merge', patch, options);
  await collection.patch(name, 'merge', patch, { ...options, subresource: 'scale' });
  const written = options.dryRun ? undefined : await collection.get(name);
  return written ?? withField(live, ['spec', 'replicas'], BigInt(replicas));
}

async function planScaling(
  cluster: Cluster,
  collection: Collection,
  name: string,
  args: ScaleArguments,
): Promise<Scaling> {
  const { replicas } = args;
  const { changes, current } = await planEdit({
    cluster,
    collection,
    name,
    verb: 'scale',
    edit(live, options) {
      if (obstacle(live, args) || Number(at(live, 'spec', sizeField(live))) === replicas) return live;
      return scale(collection, live, replicas, options);
    },
  });
  const ready = (object: Dict): boolean =>
    isObserved(object) &&
    ['replicas', 'readyReplicas'].every((field) => Number(at(object, 'status', field) ?? 0) === replicas);
  const changed = changes.length > 0;
  return {
    changes,
    async result(applied) {
      if (!applied || !changed || !args.wait || isJob(current())) return { changed, result: current() };
      const waiting = { timeoutSeconds: args.wait_timeout, sleepSeconds: args.wait_sleep, ready };
      const { met, objects, seconds } = await waitUntilReady(collection, current(), waiting);
      const result = { changed, result: objects[0] ?? current(), duration: seconds };
      if (!met) throw new ModuleFailure('Resource scaling timed out', result);
      return result;
    },
  };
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
  async plan(args, context) {
    const cluster = await connect(args, context);
    const scalings: Scaling[] = [];
    for (const [collection, live] of await findTargets(args, cluster, context)) {
      const problem = obstacle(live, args);
      if (problem && at(live, 'spec', sizeField(live)) === undefined && !args.continue_on_error)
        throw new UserError(problem);
      if (problem) context.warn(problem);
      scalings.push(await planScaling(cluster, collection, nameOf(live) ?? '', args));
    }
    return {
      changes: scalings.flatMap(({ changes }) => changes),
      async result(applied) {
        const results = await Promise.all(scalings.map((scaling) => scaling.result(applied)));
        return results.length === 1 && results[0] ? results[0] : { results };
      },
    };
  },
});
