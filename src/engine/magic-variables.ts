import { isIP } from 'node:net';
import { type Inherited, type PlayHeader, qualifiedName, type RoleUse } from '../playbook/model.ts';
import { dependenciesOf, lineage, searchPathOf } from '../playbook/precedence.ts';
import type { Data } from '../values/data.ts';
import { type Dict, tuple } from '../values/value.ts';
import { isClassic, versionVariable } from './ansible-version.ts';
import type { PlayBatch } from './play-batch.ts';
import { forksOf, type RunSetup } from './setup.ts';

export type BatchProgress = Pick<PlayBatch, 'play' | 'options' | 'hosts' | 'namedHosts' | 'contributions' | 'roster'>;

/** Where variables are being read. Less is known while loading, and through `hostvars`. */
export interface VariableContext {
  readonly setup: RunSetup;
  readonly playbookFolder: string;
  readonly host?: string;
  readonly play?: PlayHeader;
  readonly batch?: BatchProgress;
  readonly inherited?: Inherited;
  readonly hostvars: () => Dict;
}

type Table = ReadonlyMap<string, (at: VariableContext) => Data | undefined>;

function playRoles({ batch }: VariableContext): RoleUse[] | undefined {
  return batch?.contributions.roles;
}

function names(roles: readonly RoleUse[] | undefined): string[] | undefined {
  return roles && [...new Set(roles.map(qualifiedName))];
}

/** The roles that included the current one, nearest first. */
function includingRoles({ inherited }: VariableContext): RoleUse[] | undefined {
  const parents = lineage(inherited?.role).flatMap((role) => (role.included && role.parent ? [role.parent] : []));
  return parents.length > 0 ? parents.reverse() : undefined;
}

/** Since ansible-core 2.19 the values of a flag are a tuple, which equals no list. */
function fromFlags({ ansibleVersion }: RunSetup, values: readonly string[]): Data {
  return isClassic(ansibleVersion) ? [...values] : tuple(values);
}

/** Ansible's magic variables, which no definition can override. */
export const RESERVED_VARIABLES: Table = new Map<string, (at: VariableContext) => Data | undefined>([
  ['inventory_hostname', ({ host }) => host],
  ['inventory_hostname_short', ({ host }) => host && (isIP(host) ? host : host.split('.')[0])],
  ['group_names', ({ setup, host }) => (host === undefined ? undefined : [...setup.inventory.groupNames(host)])],
  ['groups', ({ setup }) => setup.inventory.groups()],
  ['hostvars', (at) => at.hostvars()],
  ['playbook_dir', (at) => at.playbookFolder],
  ['ansible_playbook_python', ({ setup }) => setup.ansible?.python ?? 'python3'],
  ['ansible_config_file', ({ setup }) => setup.settings.file ?? null],
  ['ansible_version', ({ setup }) => versionVariable(setup.ansibleVersion)],
  ['ansible_check_mode', ({ setup }) => setup.mode !== 'run'],
  ['ansible_diff_mode', ({ setup }) => setup.settings.diffAlways],
  ['ansible_forks', ({ setup }) => BigInt(forksOf(setup.settings))],
  ['ansible_verbosity', ({ setup }) => BigInt(setup.settings.verbosity)],
  ['ansible_inventory_sources', ({ setup }) => fromFlags(setup, setup.inventory.sources)],
  ['ansible_limit', ({ setup }) => setup.limit.pattern],
  [
    'ansible_run_tags',
    ({ setup }) => fromFlags(setup, setup.settings.tagsRun.length > 0 ? setup.settings.tagsRun : ['all']),
  ],
  ['ansible_skip_tags', ({ setup }) => fromFlags(setup, setup.settings.tagsSkip)],
  ['ansible_play_name', ({ batch, play }) => batch?.options.name ?? play?.written.get('name')],
  ['ansible_play_hosts_all', ({ batch }) => batch?.namedHosts as string[] | undefined],
  ['ansible_play_hosts', ({ batch }) => batch?.roster.stillInPlay(batch.namedHosts)],
  ['ansible_play_batch', ({ batch }) => batch?.roster.stillInPlay(batch.hosts)],
  ['play_hosts', ({ batch }) => batch?.roster.stillInPlay(batch.hosts)],
  ['ansible_current_hosts', ({ batch }) => batch?.hosts.filter((host) => !batch.roster.isLost(host))],
  ['ansible_failed_hosts', ({ batch }) => batch?.hosts.filter((host) => batch.roster.hasFailed(host))],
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
