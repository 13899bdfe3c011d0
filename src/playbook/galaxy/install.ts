import { chmodSync, existsSync, lstatSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin } from '../../controller/paths.ts';
import { locate, UserError } from '../../errors.ts';
import { collectionsRoot } from '../collections.ts';
import type { Settings } from '../settings.ts';
import { type Candidate, Staging } from './candidates.ts';
import { installedCollections } from './manifest.ts';
import { moveIntoPlace, refuseCheckout, withStagingArea } from './placing.ts';
import type { Requirement } from './requirements.ts';
import { type Demand, resolveDemands } from './resolver.ts';
import { type GalaxyServer, galaxyServers } from './server.ts';
import { asksForSignatures } from './signatures.ts';
import { preferredVersions } from './versions.ts';

export interface InstallOptions {
  /** Where to install; by default the first of the settings' collection paths. */
  readonly path?: string;
  readonly server?: string;
  /** Install the requested collections again. */
  readonly force?: boolean;
  /** Prefer the newest versions to the installed ones. */
  readonly upgrade?: boolean;
  readonly pre?: boolean;
  /** As in Ansible, a folder or tarball does not replace the same version, unless with `force` or `upgrade`. */
  readonly keepsSameVersion?: boolean;
  readonly deps: boolean;
}

export interface Installation {
  readonly name: string;
  readonly version: string;
  readonly origin: string;
  /** Where it was put; absent if it was installed already. */
  readonly path?: string;
}

/** Nothing is moved into place until every collection has been fetched and checked. */
export async function installCollections(
  requirements: readonly Requirement[],
  settings: Settings,
  options: InstallOptions,
): Promise<Installation[]> {
  const roots = (options.path ? [options.path] : settings.collectionsPath).map(collectionsRoot);
  const [root = ''] = roots;
  return withStagingArea(root, async (area) => {
    const staging = new Staging(area, settings.galaxyServerTimeout);
    const catalogue = new Catalogue(roots.filter(existsSync), staging, settings, options);
    const demands: Demand[] = [];
    for (const requirement of requirements) demands.push(...(await catalogue.request(requirement)));
    const chosen = await resolveDemands(demands, (name, ranges) => catalogue.offers(name, ranges), options.deps);
    const staged: (string | undefined)[] = [];
    const placeOf = (name: string) => join(root, ...name.split('.'));
    for (const candidate of chosen) {
      refuseOwnSource(placeOf(candidate.name), candidate);
      if (candidate.stage) refuseCheckout(placeOf(candidate.name));
      staged.push(await candidate.stage?.());
    }
    return chosen.map(({ name, version, origin }, index) => {
      const folder = staged[index];
      if (!folder) return { name, version, origin };
      chmodSync(folder, 0o755);
      moveIntoPlace(folder, placeOf(name), area);
      return { name, version, origin, path: placeOf(name) };
    });
  });
}

/** Collections are developed where they are installed, and a built copy lacks galaxy.yml and what that leaves out. */
function refuseOwnSource(place: string, { name, source }: Candidate): void {
  // Of a link, only the link is replaced.
  if (source === undefined || !lstatSync(place, { throwIfNoEntry: false })?.isDirectory()) return;
  if (isWithin(realpathSync(source), realpathSync(place)))
    throw new UserError(`To install ${name} in ${place} would delete what it is installed from.`, {
      hint: 'It is in its place already. To install a copy, choose another folder with -p.',
    });
}

/** Everything that could be chosen: what the user pointed at, what is installed, and what the servers have. */
class Catalogue {
  private readonly pinned = new Map<string, Candidate>();
  private readonly installed = new Map<string, Candidate>();
  /** By requested collection. */
  private readonly serverNames = new Map<string, string | undefined>();
  private readonly servers = new Map<string | undefined, GalaxyServer[]>();
  private readonly listings = new Map<string, Map<string, GalaxyServer>>();

  constructor(
    roots: readonly string[],
    private readonly staging: Staging,
    private readonly settings: Settings,
    private readonly options: InstallOptions,
  ) {
    for (const { root, ...found } of installedCollections(roots).reverse()) {
      this.installed.set(found.name, { ...found, origin: root });
    }
  }

  async request(requirement: Requirement): Promise<Demand[]> {
    const { type, location, version, server, position } = requirement;
    if (type === 'galaxy') {
      this.serverNames.set(location, server);
      if (this.options.force) this.installed.delete(location);
      return [{ name: location, range: version }];
    }
    const candidates = await this.staging.fromLocation(requirement).catch((error) => {
      throw locate(error, position);
    });
    const { keepsSameVersion, force, upgrade } = this.options;
    const mayKeep = keepsSameVersion && !force && !upgrade && type !== 'git';
    for (const candidate of candidates) {
      const installed = this.installed.get(candidate.name);
      this.pinned.set(candidate.name, mayKeep && installed?.version === candidate.version ? installed : candidate);
    }
    return candidates.map(({ name }) => ({ name, range: type === 'git' ? '*' : version }));
  }

  async *offers(name: string, ranges: readonly string[]): AsyncIterable<Candidate> {
    const [pinned, installed] = [this.pinned.get(name), this.installed.get(name)];
    if (pinned) return yield pinned;
    const { upgrade, pre = false } = this.options;
    if (installed && !upgrade) yield installed;
    const listing = await this.listing(name);
    for (const version of preferredVersions([...listing.keys()], ranges, pre)) {
      const server = listing.get(version);
      if (version === installed?.version) yield installed;
      else if (server) yield await this.staging.fromServer(server, name, version);
    }
    if (installed && upgrade && !listing.has(installed.version)) yield installed;
  }

  /** The first server that has a collection is the only one asked, so a public one cannot outbid a private one. */
  private async listing(name: string): Promise<Map<string, GalaxyServer>> {
    const known = this.listings.get(name);
    if (known) return known;
    if (asksForSignatures(this.settings))
      throw new UserError(
        `The setting gpg_keyring asks for the signatures of ${name} to be checked, which deployctl cannot do.`,
        {
          hint: "Install it with Ansible's ansible-galaxy, or set disable_gpg_verify.",
        },
      );
    const wanted = this.serverNames.get(name) ?? this.options.server;
    const servers = this.servers.get(wanted) ?? galaxyServers(this.settings, wanted);
    this.servers.set(wanted, servers);
    const listing = new Map<string, GalaxyServer>();
    for (const server of servers) {
      if (listing.size === 0) for (const version of await server.versions(name)) listing.set(version, server);
    }
    this.listings.set(name, listing);
    return listing;
  }
}
