import { UserError } from '../../errors.ts';
import { recordUndo } from '../../host/changes/apply.ts';
import type { Change } from '../../host/contract.ts';
import type { Cluster } from '../../kube/cluster.ts';
import type { Collection } from '../../kube/collection.ts';
import { objectDiff } from '../../kube/compare.ts';
import type { Transition } from '../../kube/converge.ts';
import { describeObject, namespaceOf, textAt } from '../../kube/fields.ts';
import { undoData } from '../../kube/undo-record.ts';
import type { Json } from '../../values/plain.ts';
import type { Dict } from '../../values/value.ts';
import { hideFields } from './hidden-fields.ts';

export interface ObjectWrite {
  readonly cluster: Cluster;
  readonly verb: string;
  /** Names the object, whether or not it exists. */
  readonly object: Dict;
  readonly hidden?: readonly string[];
  /** What the write is expected to do. */
  preview(): Promise<Transition> | Transition;
  perform(): Promise<Transition | undefined>;
}

/** The one kind of change that the API modules plan. */
export function objectChange(write: ObjectWrite): Change {
  const shown = (object: Dict | undefined): Dict | undefined => object && hideFields(object, write.hidden);
  const summary = `${write.verb} ${describeObject(write.object)}`;
  return {
    kind: 'object',
    summary,
    async diff() {
      const { before, after } = await write.preview();
      return { ...objectDiff(shown(before), shown(after)), subject: describeObject(write.object) };
    },
    async apply(host) {
      if (!host.access.undo) {
        await write.perform();
        return;
      }
      const describe = (step: Transition): Json => undoData(write.cluster, step);
      const expected = await write.preview();
      if (expected.changed) await recordUndo(host, { type: 'object', summary, data: describe(expected) });
      const actual = await write.perform();
      // A dry run cannot foresee a generated name or an allocated address.
      if (actual?.changed && JSON.stringify(describe(actual)) !== JSON.stringify(describe(expected))) {
        await recordUndo(host, { type: 'object', summary, data: describe(actual) });
      }
    },
  };
}

export function requireNamespace({ resource, namespace }: Collection): void {
  if (resource.namespaced && !namespace) {
    throw new UserError(`Namespace is required for ${resource.apiVersion}.${resource.kind}`, {
      hint: 'Give `namespace`, in the definition or beside it.',
    });
  }
}

export async function collectionOf(definition: Dict, cluster: Cluster): Promise<Collection> {
  const [apiVersion = '', kind = ''] = [textAt(definition, 'apiVersion'), textAt(definition, 'kind')];
  const collection = await cluster.collection(apiVersion, kind, namespaceOf(definition));
  requireNamespace(collection);
  return collection;
}
