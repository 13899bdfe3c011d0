import { UserError } from '../errors.ts';
import { type Dict, isDict, type Value } from '../values/value.ts';
import { unlessMissing } from './api-error.ts';
import type { ApiClient, ApiRequest, Query } from './client.ts';
import { apiRoot, type Resource } from './discovery.ts';
import { listAt, nameOf, namespaceOf, textAt, versionOf } from './fields.ts';

export interface Selection {
  readonly name?: string;
  readonly labels?: readonly string[];
  readonly fields?: readonly string[];
}

export interface Listing {
  readonly items: Dict[];
  /** Where a watch takes over from the list. */
  readonly version?: string;
}

export interface WriteOptions extends Pick<ApiRequest, 'retry'> {
  readonly dryRun?: boolean;
  readonly subresource?: string;
  readonly query?: Query;
}

type ReadOptions = Pick<ApiRequest, 'retry' | 'timeoutMs'>;

const PATCH_TYPES = {
  'strategic-merge': 'application/strategic-merge-patch+json',
  merge: 'application/merge-patch+json',
  json: 'application/json-patch+json',
  apply: 'application/apply-patch+yaml',
} as const;
export type PatchType = keyof typeof PATCH_TYPES;

const PAGE_SIZE = '500';
/** A watch that outlives its time by this much is on a dead link, as after a virtual IP has moved. */
const WATCH_GRACE_MS = 3000;

/** The objects of one kind, in one namespace or in all. */
export class Collection {
  readonly namespace: string | undefined;

  constructor(
    readonly client: ApiClient,
    readonly resource: Resource,
    namespace?: string,
  ) {
    this.namespace = (resource.namespaced && namespace) || undefined;
  }

  /** The collection that holds an object of this one. */
  holding(object: Dict): Collection {
    return new Collection(this.client, this.resource, namespaceOf(object));
  }

  async get(name: string, options: ReadOptions & { subresource?: string } = {}): Promise<Dict | undefined> {
    return unlessMissing(this.client.send({ method: 'GET', path: this.path(name, options.subresource), ...options }));
  }

  async list(selection: Selection = {}, options: ReadOptions = {}): Promise<Listing> {
    const items: Dict[] = [];
    let page: Dict | undefined;
    do {
      const query = { ...selectors(selection), limit: PAGE_SIZE, continue: textAt(page, 'metadata', 'continue') };
      page = await this.client.send({ method: 'GET', path: this.path(), query, ...options });
      for (const item of listAt(page, 'items').filter(isDict)) {
        items.push(item.set('apiVersion', this.resource.apiVersion).set('kind', this.resource.kind));
      }
    } while (textAt(page, 'metadata', 'continue'));
    return { items, version: versionOf(page) };
  }

  /** As `list`, but a name alone is fetched directly, which needs no right to list. */
  async select(selection: Selection, options: ReadOptions = {}): Promise<Dict[]> {
    const { name, labels = [], fields = [] } = selection;
    const direct = name && labels.length + fields.length === 0 && (this.namespace || !this.resource.namespaced);
    if (!direct) return (await this.list(selection, options)).items;
    const object = await this.get(name, options);
    return object ? [object] : [];
  }

  watch(selection: Selection, version: string | undefined, seconds: number): AsyncGenerator<Dict> {
    return this.client.stream({
      method: 'GET',
      path: this.path(),
      query: { ...selectors(selection), watch: 'true', resourceVersion: version, timeoutSeconds: String(seconds) },
      timeoutMs: seconds * 1000 + WATCH_GRACE_MS,
    });
  }

  create(object: Dict, options: WriteOptions = {}): Promise<Dict> {
    // Sent twice, an object with a generated name would be made twice.
    const retry = nameOf(object) ? 'always' : 'if-unseen';
    const parent = options.subresource && nameOf(object);
    return this.write({ method: 'POST', body: object }, parent, { retry, ...options });
  }

  replace(name: string, object: Dict, options: WriteOptions = {}): Promise<Dict> {
    return this.write({ method: 'PUT', body: object }, name, options);
  }

  patch(name: string, type: PatchType, body: Value, options: WriteOptions = {}): Promise<Dict> {
    const retry = type === 'json' ? 'if-unseen' : 'always';
    return this.write({ method: 'PATCH', body, contentType: PATCH_TYPES[type] }, name, { retry, ...options });
  }

  /** Gives `undefined` if the object had already gone. */
  delete(name: string, deleteOptions: Dict, options: WriteOptions = {}): Promise<Dict | undefined> {
    // With a body, the server reads the options from the body alone.
    const body = options.dryRun ? new Map(deleteOptions).set('dryRun', ['All']) : deleteOptions;
    return unlessMissing(this.write({ method: 'DELETE', body }, name, options));
  }

  private write(
    call: Pick<ApiRequest, 'method' | 'body' | 'contentType'>,
    name: string | undefined,
    { dryRun, subresource, query, retry }: WriteOptions,
  ): Promise<Dict> {
    const path = this.path(name, subresource);
    return this.client.send({ ...call, path, retry, query: { ...query, dryRun: dryRun ? 'All' : undefined } });
  }

  private path(name?: string, subresource?: string): string {
    const scope = this.namespace ? ['namespaces', this.namespace] : [];
    const segments = [...scope, this.resource.plural, name, subresource].filter((segment) => segment !== undefined);
    const invalid = segments.find((segment) => /^\.{0,2}$|\//.test(segment));
    if (invalid !== undefined) throw new UserError(`'${invalid}' cannot be the name of an object or a namespace.`);
    return [apiRoot(this.resource.apiVersion), ...segments.map(encodeURIComponent)].join('/');
  }
}

function selectors({ name, labels = [], fields = [] }: Selection): Query {
  const byName = name ? [`metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`] : [];
  return { labelSelector: labels.join(','), fieldSelector: [...byName, ...fields].join(',') };
}
