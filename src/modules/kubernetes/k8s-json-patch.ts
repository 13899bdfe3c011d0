import { defineModule, ModuleFailure } from '../contract.ts';
import { ACCESS_PARAMETERS, connect, UNSUPPORTED_ACCESS } from './access.ts';
import { NAME_PARAMETERS } from './definitions.ts';
import { HIDDEN_FIELDS, hideFields, returnedDiff } from './hidden-fields.ts';
import { planEdit } from './object-change.ts';
import { readWaiting, timeoutMessage, WAIT_PARAMETERS, waitUntilReady } from './waiting.ts';

export default defineModule({
  name: 'kubernetes.core.k8s_json_patch',
  summary: 'Apply a JSON patch to an existing Kubernetes object.',
  parameters: {
    ...NAME_PARAMETERS,
    kind: { ...NAME_PARAMETERS.kind, required: true },
    name: { ...NAME_PARAMETERS.name, required: true },
    patch: { type: 'list', elements: 'dict', required: true, description: 'The operations, as RFC 6902 has them.' },
    hidden_fields: HIDDEN_FIELDS,
    ...WAIT_PARAMETERS,
    ...ACCESS_PARAMETERS,
  },
  unsupported: UNSUPPORTED_ACCESS,
  returns: { result: 'The patched object.', duration: 'The seconds spent waiting.' },
  async plan(args, context) {
    const { name, hidden_fields: hidden } = args;
    const waiting = readWaiting(args);
    const cluster = await connect(args, context);
    const collection = await cluster.collection(args.api_version, args.kind, args.namespace);
    const edit = { verb: 'patch', patchType: 'json', patch: args.patch } as const;
    const { change, forecast } = await planEdit(cluster, collection, { verb: 'patch', name, edit, hidden });
    return {
      changes: change ? [change] : [],
      async result(outcomes) {
        const current = outcomes.of(change)?.after ?? forecast;
        const waited = outcomes.applied && waiting ? await waitUntilReady(collection, current, waiting) : undefined;
        const result = {
          changed: change !== undefined,
          result: hideFields(waited?.objects[0] ?? current, hidden),
          duration: waited?.seconds,
          diff: context.diffMode ? returnedDiff(change?.forecast.before ?? current, current, hidden) : undefined,
        };
        if (waited && !waited.met) throw new ModuleFailure(timeoutMessage(current, waited), result);
        return result;
      },
    };
  },
});
