import { join } from 'node:path';
import { statIfReachable } from '../../../controller/files.ts';
import { locate, messageOf, UserError } from '../../../errors.ts';
import type { Settings } from '../../settings.ts';
import { moveIntoPlace, withStagingArea } from '../placing.ts';
import { type GalaxyServer, galaxyServers, shownUrl } from '../server.ts';
import { fetchRole } from './fetch.ts';
import { installedVersion, metaFile, refuseOwnWork, writeInstallInfo } from './installed.ts';
import {
  checkRoleName,
  type RequirementsListener,
  type RoleRequirement,
  readRoleDependencies,
} from './requirements.ts';

export interface RoleInstallOptions extends RequirementsListener {
  /** Where to install; by default the first folder of `roles_path`. */
  readonly path?: string;
  readonly server?: string;
  /** Replace the requested roles. */
  readonly force?: boolean;
  /** Replace their dependencies too. */
  readonly forceWithDeps?: boolean;
  readonly deps: boolean;
  /** Report a role that fails, and go on. */
  readonly ignoreErrors?: boolean;
}

export type RoleOutcome = { readonly name: string; readonly version: string; readonly path: string } & (
  | { readonly kind: 'installed'; readonly origin: string }
  | { readonly kind: 'present' }
  /** `version` is there, and stays. */
  | { readonly kind: 'other-version'; readonly wanted: string }
  | { readonly kind: 'failed'; readonly error: UserError }
);

/** Installs one role after another, and then their dependencies. Each is moved into place whole, or not at all. */
export async function installRoles(
  requested: readonly RoleRequirement[],
  settings: Settings,
  options: RoleInstallOptions,
  report: (outcome: RoleOutcome) => void,
): Promise<void> {
  const root = options.path ?? settings.rolesPath[0];
  if (!root) throw new UserError('roles_path names no folder.', { hint: 'Choose one with -p.' });
  const installer = new RoleInstaller(root, settings, options);
  const queue = [...requested];
  /** The source that each name was first asked from. */
  const settled = new Map<string, string>();
  for (const [index, role] of queue.entries()) {
    const { name, source, version = '', position } = role;
    const isRequested = index < requested.length;
    // The first to ask for a dependency decides, which also ends a cycle.
    const replaces = isRequested ? options.force || options.forceWithDeps : options.forceWithDeps && !settled.has(name);
    const first = settled.get(name) ?? source;
    if (shownUrl(first) !== shownUrl(source)) {
      const sources = `${shownUrl(first)} and from ${shownUrl(source)}`;
      options.warn?.(`${name} is asked for from ${sources}. The ${replaces ? 'second' : 'first'} is kept.`);
    }
    try {
      const { outcome, dependencies } = await installer.install(role, Boolean(replaces), isRequested);
      if (!settled.has(name) || outcome.kind === 'installed') queue.push(...dependencies);
      if (isRequested || !settled.has(name) || outcome.kind !== 'present') report(outcome);
    } catch (cause) {
      const isSystemError = cause instanceof Error && 'syscall' in cause;
      const error = isSystemError ? new UserError(`${name} cannot be installed: ${messageOf(cause)}`) : cause;
      if (!options.ignoreErrors || !(error instanceof UserError)) throw locate(error, position);
      report({ kind: 'failed', name, version, path: join(root, name), error });
    }
    settled.set(name, first);
  }
}

class RoleInstaller {
  private servers: readonly GalaxyServer[] | undefined;

  constructor(
    private readonly root: string,
    private readonly settings: Settings,
    private readonly options: RoleInstallOptions,
  ) {}

  async install(
    role: RoleRequirement,
    replaces: boolean,
    isRequested: boolean,
  ): Promise<{ outcome: RoleOutcome; dependencies: RoleRequirement[] }> {
    const { name, version: wanted } = role;
    checkRoleName(name);
    const path = join(this.root, name);
    const existing = await statIfReachable(path, false);
    if (existing && !existing.isSymbolicLink()) await refuseOwnWork(path);
    if (existing && !replaces) {
      const version = await installedVersion(path);
      if (version === undefined) {
        throw new UserError(`${path} exists, and was not installed from a requirement.`, {
          hint: `Move it away, or replace it with ${isRequested ? '--force' : '--force-with-deps'}.`,
        });
      }
      const kept = { name, version, path };
      if (wanted && wanted !== version)
        return { outcome: { ...kept, kind: 'other-version', wanted }, dependencies: [] };
      // An earlier install may have stopped before it came to them.
      return { outcome: { ...kept, kind: 'present' }, dependencies: await this.missingDependencies(path) };
    }
    return withStagingArea(this.root, async (area) => {
      const { folder, version, origin } = await fetchRole(role, area, this.settings, () => this.galaxyServers());
      const dependencies = await this.dependencies(folder);
      await writeInstallInfo(folder, version);
      moveIntoPlace(folder, path, area);
      return { outcome: { kind: 'installed', name, version, path, origin }, dependencies };
    });
  }

  private galaxyServers(): readonly GalaxyServer[] {
    this.servers ??= galaxyServers(this.settings, this.options.server);
    return this.servers;
  }

  private async dependencies(role: string): Promise<RoleRequirement[]> {
    if (!this.options.deps) return [];
    const files = [await metaFile(role, 'main'), await metaFile(role, 'requirements')];
    return (await Promise.all(files.map((file) => (file ? readRoleDependencies(file, this.options) : [])))).flat();
  }

  private async missingDependencies(role: string): Promise<RoleRequirement[]> {
    const all = await this.dependencies(role);
    const present = await Promise.all(all.map(({ name }) => metaFile(join(this.root, name), 'main')));
    return all.filter((_, index) => !present[index]);
  }
}
