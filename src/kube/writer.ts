import type { Dict, Value } from '../values/value.ts';
import { unlessMissing } from './api-error.ts';
import type { ApiClient, WriteRequest } from './client.ts';
import type { Collection } from './collection.ts';
import { nameOf } from './fields.ts';

export interface WriteOptions extends Pick<WriteRequest, 'retry' | 'query'> {
  readonly subresource?: string;
}

const PATCH_TYPES = {
  'strategic-merge': 'application/strategic-merge-patch+json',
  merge: 'application/merge-patch+json',
  json: 'application/json-patch+json',
  apply: 'application/apply-patch+yaml',
} as const;
export type PatchType = keyof typeof PATCH_TYPES;

/** Writes the objects of a collection, or asks the server what that would do. */
export class ObjectWriter {
  private constructor(
    readonly collection: Collection,
    readonly isDryRun: boolean,
    private readonly send: (call: WriteRequest) => Promise<Dict>,
  ) {}

  static dryRun(collection: Collection): ObjectWriter {
    return new ObjectWriter(collection, true, (call) => collection.client.dryRun(call));
  }

  /** Only `openForWriting` gives such a client. */
  static real(collection: Collection, client: ApiClient): ObjectWriter {
    return new ObjectWriter(collection, false, (call) => client.write(call));
  }

  create(object: Dict, options: WriteOptions = {}): Promise<Dict> {
    // Sent twice, an object with a generated name would be made twice.
    const retry = nameOf(object) ? 'always' : 'if-unseen';
    const parent = options.subresource && nameOf(object);
    return this.write({ method: 'POST', body: object }, parent, { retry, ...options });
  }

  replace(name: string, object: Dict): Promise<Dict> {
    return this.write({ method: 'PUT', body: object }, name);
  }

  patch(name: string, type: PatchType, body: Value, options: WriteOptions = {}): Promise<Dict> {
    const retry = type === 'json' ? 'if-unseen' : 'always';
    return this.write({ method: 'PATCH', body, contentType: PATCH_TYPES[type] }, name, { retry, ...options });
  }

  /** Gives `undefined` if the object had already gone. */
  delete(name: string, deleteOptions: Dict): Promise<Dict | undefined> {
    return unlessMissing(this.write({ method: 'DELETE', body: deleteOptions }, name));
  }

  private write(
    call: Pick<WriteRequest, 'method' | 'body' | 'contentType'>,
    name: string | undefined,
    { subresource, query, retry }: WriteOptions = {},
  ): Promise<Dict> {
    return this.send({ ...call, path: this.collection.path(name, subresource), retry, query });
  }
}
