import { isIP } from 'node:net';
import { type Inherited, type PlayHeader, qualifiedName, type RoleUse } from '../playbook/model.ts';
import { dependenciesOf, lineage, searchPathOf } from '../playbook/precedence.ts';
import { findAnsible } from '../python/installation.ts';
import type { Data } from '../values/data.ts';
import type { Dict } from '../values/value.ts';
import { versionVariable } from './ansible-version.ts';
import type { Batch } from './batch.ts';
import type { Run } from './run.ts';

/** Where variables are being read. Less is known while loading, and through `hostvars`. */
export interface Viewpoint {
  readonly run: Run;
  readonly playbookFolder: string;
  readonly host?: string;
  readonly play?: PlayHeader;
  readonly batch?: Batch;
  readonly inherited?: Inherited;
  readonly hostvars?: () => Dict;
}

type Table = ReadonlyMap<string, (at: Viewpoint) => Data | undefined>;

function playRoles({ batch }: Viewpoint): RoleUse[] | undefined {
  return batch?.contributions.roles;
}

function names(roles: readonly RoleUse[] | undefined): string[] | undefined {
  return roles && [...new Set(roles.map(qualifiedName))];
}

/** The roles that included the current one, nearest first. */
function includingRoles({ inherited }: Viewpoint): RoleUse[] | undefined {
  const parents = lineage(inherited?.role).flatMap((role) => (role.included && role.parent ? [role.parent] : []));
  return parents.length > 0 ? parents.reverse() : undefined;
}

/** Ansible's magic variables, which no definition can override. */
export const RESERVED_VARIABLES: Table = new Map<string, (at: Viewpoint) => Data | undefined>([
  ['inventory_hostname', ({ host }) => host],
  ['inventory_hostname_short', ({ host }) => host && (isIP(host) ? host : host.split('.')[0])],
  ['group_names', ({ run, host }) => (host === undefined ? undefined : [...run.inventory.groupNames(host)])],
  ['groups', ({ run }) => run.inventory.groups()],
  ['hostvars', (at) => at.hostvars?.()],
  ['playbook_dir', (at) => at.playbookFolder],
  ['ansible_playbook_python', () => findAnsible()?.python ?? 'python3'],
  ['ansible_config_file', ({ run }) => run.settings.file ?? null],
  ['ansible_version', ({ run }) => versionVariable(run.setup.ansibleVersion)],
  ['ansible_check_mode', ({ run }) => run.setup.checkMode],
  ['ansible_diff_mode', ({ run }) => run.settings.diffAlways],
  ['ansible_forks', ({ run }) => BigInt(run.forks)],
  ['ansible_verbosity', ({ run }) => BigInt(run.settings.verbosity)],
  ['ansible_inventory_sources', ({ run }) => [...run.inventory.sources]],
  ['ansible_limit', ({ run }) => run.setup.limit.pattern],
  ['ansible_run_tags', ({ run }) => (run.settings.tagsRun.length > 0 ? [...run.settings.tagsRun] : ['all'])],
  ['ansible_skip_tags', ({ run }) => [...run.settings.tagsSkip]],
  ['ansible_play_name', ({ batch, play }) => batch?.options.name ?? play?.written.get('name')],
  ['ansible_play_hosts_all', ({ batch }) => batch?.playHosts as string[] | undefined],
  ['ansible_play_hosts', ({ batch }) => batch?.hostsInPlay('playHosts')],
  ['ansible_play_batch', ({ batch }) => batch?.hostsInPlay('hosts')],
  ['play_hosts', ({ batch }) => batch?.hostsInPlay('hosts')],
  ['role_names', (at) => playRoles(at)?.map(qualifiedName)],
  ['ansible_play_role_names', (at) => playRoles(at)?.map(qualifiedName)],
  ['ansible_dependent_role_names', (at) => names(playRoles(at)?.flatMap(dependenciesOf))],
  ['ansible_role_names', (at) => names(playRoles(at)?.flatMap((role) => [role, ...dependenciesOf(role)]))],
  ['role_name', ({ inherited }) => inherited?.role?.name],
  ['role_path', ({ inherited }) => inherited?.role?.path],
  ['ansible_role_name', ({ inherited }) => inherited?.role && qualifiedName(inherited.role)],
  ['ansible_collection_name', ({ inherited }) => inherited?.role && (inherited.role.collection ?? null)],
  ['ansible_parent_role_names', (at) => includingRoles(at)?.map(qualifiedName)],
  ['ansible_parent_role_paths', (at) => includingRoles(at)?.map(({ path }) => path)],
  ['ansible_search_path', (at) => at.inherited && searchPathOf(at.inherited, at.playbookFolder)],
]);
