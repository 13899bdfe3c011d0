import { UserError } from '../../errors.ts';
import type { Change } from '../../host/contract.ts';
import type { Cluster } from '../../kube/cluster.ts';
import type { Collection } from '../../kube/collection.ts';
import { objectDiff } from '../../kube/compare.ts';
import type { Transition } from '../../kube/converge.ts';
import { describeObject, namespaceOf, textAt } from '../../kube/fields.ts';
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
  return {
    kind: 'object',
    summary: `${write.verb} ${describeObject(write.object)}`,
    async diff() {
      const { before, after } = await write.preview();
      return { ...objectDiff(shown(before), shown(after)), subject: describeObject(write.object) };
    },
    async apply() {
      await write.perform();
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
