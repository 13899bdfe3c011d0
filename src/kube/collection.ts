import { UserError } from '../errors.ts';
import { type Dict, isDict } from '../values/value.ts';
import { unlessMissing } from './api-error.ts';
import type { ApiReader, Query, ReadRequest } from './client.ts';
import { apiRoot, type Resource } from './discovery.ts';
import { listAt, textAt, versionOf } from './fields.ts';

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

type ReadOptions = Pick<ReadRequest, 'retry' | 'timeoutMs'>;

const PAGE_SIZE = '500';
/** A watch that outlives its time by this much is on a dead link, as after a virtual IP has moved. */
const WATCH_GRACE_MS = 3000;

/** The objects of one kind, in one namespace or in all. */
export class Collection {
  readonly namespace: string | undefined;

  constructor(
    readonly client: ApiReader,
    readonly resource: Resource,
    namespace?: string,
  ) {
    this.namespace = (resource.namespaced && namespace) || undefined;
  }

  async get(name: string, options: ReadOptions & { subresource?: string } = {}): Promise<Dict | undefined> {
    return unlessMissing(this.client.get({ path: this.path(name, options.subresource), ...options }));
  }

  async list(selection: Selection = {}, options: ReadOptions = {}): Promise<Listing> {
    const items: Dict[] = [];
    let page: Dict | undefined;
    do {
      const query = { ...selectors(selection), limit: PAGE_SIZE, continue: textAt(page, 'metadata', 'continue') };
      page = await this.client.get({ path: this.path(), query, ...options });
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
      path: this.path(),
      query: { ...selectors(selection), watch: 'true', resourceVersion: version, timeoutSeconds: String(seconds) },
      timeoutMs: seconds * 1000 + WATCH_GRACE_MS,
    });
  }

  path(name?: string, subresource?: string): string {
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
