import type { Report } from '../engine/events.ts';
import { objectDiff } from '../kube/compare.ts';
import { describeObject } from '../kube/fields.ts';
import { checkArguments } from '../modules/arguments.ts';
import type { Module, ModuleContext } from '../modules/contract.ts';
import { readDefinitions } from '../modules/kubernetes/definitions.ts';
import { hideFields } from '../modules/kubernetes/hidden-fields.ts';
import { dictFromPlain } from '../values/plain.ts';
import { shortName } from './task-traits.ts';

const BUILT_IN = /^Namespace (default|kube-(system|public|node-lease))$/;

type Given = Parameters<typeof readDefinitions>[0] & { readonly state: string; readonly hidden_fields?: string[] };

/** What a task would do in a cluster that an earlier step is yet to create, and that so has none of the user's objects. */
export async function inNewCluster(
  module: Module,
  context: ModuleContext,
): Promise<Pick<Report, 'status' | 'result' | 'changes'> | undefined> {
  if (shortName(module) === 'k8s_info')
    return { status: 'ok', result: dictFromPlain({ changed: false, api_found: true, resources: [] }), changes: [] };
  if (shortName(module) !== 'k8s') return undefined;
  const args = checkArguments(module, context.givenArguments) as unknown as Given;
  const objects = args.state === 'absent' ? [] : await readDefinitions(args, context);
  const changes = objects.map((object) => ({
    kind: 'object' as const,
    summary: `${args.state === 'patched' || BUILT_IN.test(describeObject(object)) ? 'update' : 'create'} ${describeObject(object)}`,
    diff: context.diffMode ? objectDiff(undefined, hideFields(object, args.hidden_fields)) : undefined,
  }));
  const changed = changes.length > 0;
  return { status: changed ? 'changed' : 'ok', result: dictFromPlain({ changed, result: {} }), changes };
}
