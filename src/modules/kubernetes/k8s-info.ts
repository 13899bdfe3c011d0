import { Collection, type Selection } from '../../kube/collection.ts';
import { waitFor } from '../../kube/wait.ts';
import type { Dict } from '../../values/value.ts';
import { defineModule, type ModuleContext, ModuleFailure } from '../contract.ts';
import { ACCESS_PARAMETERS, connect, UNSUPPORTED_ACCESS } from './access.ts';
import { NAME_PARAMETERS } from './definitions.ts';
import { HIDDEN_FIELDS, hideFields } from './hidden-fields.ts';
import { readWaiting, WAIT_PARAMETERS, type Waiting } from './waiting.ts';

async function selectWhenReady(
  collection: Collection,
  selection: Selection,
  waiting: Waiting,
  context: ModuleContext,
): Promise<readonly Dict[]> {
  const { kind } = collection.resource;
  const subject = `${kind} ${selection.name ?? selection.labels?.join(',') ?? ''}`.trim();
  const until = (objects: readonly Dict[]): boolean => objects.length > 0 && objects.every(waiting.ready);
  const { met, objects, seconds, trouble } = await waitFor(collection, selection, { ...waiting, subject, until });
  if (met) return objects;
  if (objects.length > 0 || trouble) {
    const message = `Failed to gather information about ${kind}(s) even after waiting for ${seconds} seconds`;
    throw new ModuleFailure(trouble ? `${message}. ${trouble}` : message);
  }
  context.warn(`No ${subject} appeared within ${seconds} seconds.`);
  return [];
}

export default defineModule({
  name: 'kubernetes.core.k8s_info',
  summary: 'Read Kubernetes objects.',
  notes: ['A wait for objects that never appear ends with a warning and an empty list, not a failure.'],
  parameters: {
    ...NAME_PARAMETERS,
    kind: { ...NAME_PARAMETERS.kind, required: true },
    label_selectors: { type: 'list', elements: 'str', description: 'Label selectors, all of which must match.' },
    field_selectors: { type: 'list', elements: 'str', description: 'Field selectors, all of which must match.' },
    hidden_fields: HIDDEN_FIELDS,
    ...WAIT_PARAMETERS,
    ...ACCESS_PARAMETERS,
  },
  unsupported: UNSUPPORTED_ACCESS,
  returns: { resources: 'The objects.', api_found: 'Whether the server knows the kind.' },
  async plan(args, context) {
    const waiting = readWaiting(args);
    const cluster = await connect(args, context);
    const resource = await cluster.discovery.find(args.api_version, args.kind);
    if (!resource) {
      const msg = `Failed to find API for resource with apiVersion "${args.api_version}" and kind "${args.kind}"`;
      return { result: { api_found: false, resources: [], msg } };
    }
    const collection = new Collection(cluster.client, resource, args.namespace);
    if (args.name && resource.namespaced && !args.namespace) {
      context.warn(`A ${resource.kind} is found by name only within a namespace, and the task gives none.`);
      return { result: { api_found: true, resources: [] } };
    }
    const selection = { name: args.name, labels: args.label_selectors, fields: args.field_selectors };
    const objects = await (waiting
      ? selectWhenReady(collection, selection, waiting, context)
      : collection.select(selection));
    return { result: { api_found: true, resources: objects.map((object) => hideFields(object, args.hidden_fields)) } };
  },
});
