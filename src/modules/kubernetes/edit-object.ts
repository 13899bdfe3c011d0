import { UserError } from '../../errors.ts';
import type { Change } from '../../host/contract.ts';
import type { Cluster } from '../../kube/cluster.ts';
import type { Collection, WriteOptions } from '../../kube/collection.ts';
import { transition } from '../../kube/converge.ts';
import type { Dict } from '../../values/value.ts';
import { objectChange, requireNamespace } from './object-change.ts';

export interface EditRequest {
  readonly cluster: Cluster;
  readonly collection: Collection;
  readonly name: string;
  readonly verb: string;
  readonly hidden?: readonly string[];
  /** Writes the object and returns its new state, or returns `live` to leave it be. */
  edit(live: Dict, options: WriteOptions): Promise<Dict> | Dict;
}

export interface Edit {
  readonly changes: Change[];
  /** As the server expects it to be and, once the changes are applied, as it is. */
  current(): Dict;
}

/** Plans a change to an object that must exist. */
export async function planEdit(request: EditRequest): Promise<Edit> {
  const { collection, name } = request;
  requireNamespace(collection);
  const write = async (live: Dict | undefined, options: WriteOptions): Promise<Dict> => {
    if (live) return request.edit(live, options);
    const place = collection.namespace ? ` in the namespace ${collection.namespace}` : '';
    throw new UserError(
      `Failed to retrieve requested object: there is no ${collection.resource.kind} '${name}'${place}.`,
    );
  };
  const expected = await transition(collection, name, write, { dryRun: true });
  let latest = expected;
  const current = (): Dict => latest.after ?? new Map();
  const change = objectChange({
    ...request,
    object: current(),
    preview: () => expected,
    async perform() {
      latest = await transition(collection, name, write, { dryRun: false });
      return latest;
    },
  });
  return { changes: expected.changed ? [change] : [], current };
}
