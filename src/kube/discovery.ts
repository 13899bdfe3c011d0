import { UserError } from '../errors.ts';
import type { Dict, Value } from '../values/value.ts';
import { ApiError, unlessMissing } from './api-error.ts';
import type { ApiReader } from './client.ts';
import { at, listAt, textAt } from './fields.ts';

/** A kind of object, as one version of the API serves it. */
export interface Resource {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly singular: string;
  readonly namespaced: boolean;
  readonly shortNames: readonly string[];
  readonly categories: readonly string[];
  readonly verbs: readonly string[];
}

export interface GroupVersion {
  readonly apiVersion: string;
  readonly preferred: boolean;
}

export class UnknownKindError extends UserError {}

/** What is known of one server, for as long as the run lasts. */
export class DiscoveryCache {
  readonly resources = new Map<string, readonly Resource[]>();
  /** `group/version Kind` of each custom resource that this run defines, or would define outside check mode. */
  readonly promised = new Set<string>();
}

/** The server takes a moment to serve a kind that it has just accepted the definition of. */
const NEW_KIND_TIMEOUT_MS = 30_000;
const NEW_KIND_POLL_MS = 100;

export function apiRoot(apiVersion: string): string {
  return apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion.split('/').map(encodeURIComponent).join('/')}`;
}

export class Discovery {
  constructor(
    private readonly client: ApiReader,
    private readonly cache: DiscoveryCache,
  ) {}

  /** By kind, plural, singular or short name. A version without a group is looked for in every group. */
  async find(apiVersion: string, kind: string): Promise<Resource | undefined> {
    const found =
      match(this.cache.resources.get(apiVersion) ?? [], kind) ?? match(await this.resources(apiVersion), kind);
    return found ?? (apiVersion.includes('/') ? undefined : this.findInAnyGroup(apiVersion, kind));
  }

  /** As `find`, but fails for an unknown kind, and waits for one that this run has defined. */
  async require(apiVersion: string, kind: string): Promise<Resource> {
    const giveUp = Date.now() + (this.isPromised(apiVersion, kind) ? NEW_KIND_TIMEOUT_MS : 0);
    for (;;) {
      const found = await this.find(apiVersion, kind);
      if (found) return found;
      if (Date.now() >= giveUp) throw unknownKind(apiVersion, kind);
      await this.client.pause(NEW_KIND_POLL_MS);
    }
  }

  /** Takes note of a CustomResourceDefinition that is being written or deleted. Other objects are passed over. */
  noteDefinition(object: Dict, exists: boolean): void {
    if (textAt(object, 'kind') !== 'CustomResourceDefinition') return;
    for (const version of listAt(object, 'spec', 'versions')) {
      const apiVersion = `${textAt(object, 'spec', 'group')}/${textAt(version, 'name')}`;
      const key = `${apiVersion} ${textAt(object, 'spec', 'names', 'kind')}`;
      this.cache.resources.delete(apiVersion);
      if (exists && at(version, 'served') === true) this.cache.promised.add(key);
      else this.cache.promised.delete(key);
    }
  }

  isPromised(apiVersion: string, kind: string): boolean {
    return this.cache.promised.has(`${apiVersion} ${kind}`);
  }

  async groupVersions(): Promise<GroupVersion[]> {
    const groups = listAt(await this.client.get({ path: '/apis' }), 'groups');
    const versions = groups.flatMap((group) =>
      listAt(group, 'versions').map((version) => ({
        apiVersion: textAt(version, 'groupVersion') ?? '',
        preferred: textAt(version, 'version') === textAt(group, 'preferredVersion', 'version'),
      })),
    );
    return [{ apiVersion: 'v1', preferred: true }, ...versions];
  }

  /** Asks the server, and remembers the answer. */
  async resources(apiVersion: string, retry: 'always' | 'never' = 'always'): Promise<readonly Resource[]> {
    const listing = await unlessMissing(this.client.get({ path: apiRoot(apiVersion), retry }));
    const resources = listAt(listing, 'resources')
      .map((entry) => readResource(apiVersion, entry))
      .filter(({ plural }) => !plural.includes('/'));
    this.cache.resources.set(apiVersion, resources);
    return resources;
  }

  /** For searches across groups, which one broken aggregated API must not stop. */
  resourcesIfServed(apiVersion: string): Promise<readonly Resource[]> {
    return this.resources(apiVersion, 'never').catch((error: unknown) => {
      if (error instanceof ApiError && error.status === 503) return [];
      return this.resources(apiVersion);
    });
  }

  private async findInAnyGroup(version: string, kind: string): Promise<Resource | undefined> {
    for (const { apiVersion } of await this.groupVersions()) {
      if (!apiVersion.endsWith(`/${version}`)) continue;
      const known = match(this.cache.resources.get(apiVersion) ?? [], kind);
      const found = known ?? match(await this.resourcesIfServed(apiVersion), kind);
      if (found) return found;
    }
    return undefined;
  }
}

export function unknownKind(apiVersion: string, kind: string): UnknownKindError {
  return new UnknownKindError(
    `Failed to find exact match for ${apiVersion}.${kind} by [kind, name, singularName, shortNames]`,
    { hint: 'Check the kind and its apiVersion. A custom resource needs its definition first.' },
  );
}

function match(resources: readonly Resource[], name: string): Resource | undefined {
  return resources.find(({ kind, plural, singular, shortNames }) =>
    [kind, plural, singular, ...shortNames].includes(name),
  );
}

function readResource(apiVersion: string, entry: Value): Resource {
  const kind = textAt(entry, 'kind') ?? '';
  return {
    apiVersion,
    kind,
    plural: textAt(entry, 'name') ?? '',
    singular: textAt(entry, 'singularName') || kind.toLowerCase(),
    namespaced: at(entry, 'namespaced') === true,
    shortNames: listAt(entry, 'shortNames').map(String),
    categories: listAt(entry, 'categories').map(String),
    verbs: listAt(entry, 'verbs').map(String),
  };
}
