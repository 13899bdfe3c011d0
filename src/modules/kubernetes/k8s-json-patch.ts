import { ApiError } from '../../kube/api-error.ts';
import { withoutQuotedSecret } from '../../kube/compare.ts';
import { describeObject } from '../../kube/fields.ts';
import { defineModule, ModuleFailure } from '../contract.ts';
import { ACCESS_PARAMETERS, connect, UNSUPPORTED_ACCESS } from './access.ts';
import { NAME_PARAMETERS } from './definitions.ts';
import { planEdit } from './edit-object.ts';
import { HIDDEN_FIELDS, hideFields } from './hidden-fields.ts';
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
    const { changes, current } = await planEdit({
      cluster,
      collection,
      name,
      hidden,
      verb: 'patch',
      edit: (live, options) =>
        collection.patch(name, 'json', args.patch, options).catch((error: unknown) => {
          if (!(error instanceof ApiError) || error.status === 409) throw error;
          const cause = withoutQuotedSecret(error.message, live);
          const result = { status: error.status, reason: error.statusText };
          throw new ModuleFailure(`Failed to patch ${describeObject(live)}: ${cause}`, result);
        }),
    });
    return {
      changes,
      async result(applied) {
        const waited = applied && waiting ? await waitUntilReady(collection, current(), waiting) : undefined;
        const result = {
          changed: changes.length > 0,
          result: hideFields(waited?.objects[0] ?? current(), hidden),
          duration: waited?.seconds,
        };
        if (waited && !waited.met) throw new ModuleFailure(timeoutMessage(current(), waited), result);
        return result;
      },
    };
  },
});
