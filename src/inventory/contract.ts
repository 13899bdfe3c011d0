import type { DataMap } from '../values/data.ts';
import type { Dict } from '../values/value.ts';
import type { VariableLayer } from '../vars/layer.ts';

/** A host or a group, as a vars plugin is told of it. */
export interface Entity {
  readonly kind: 'host' | 'group';
  readonly name: string;
  /** A host's groups, or a group's hosts. */
  readonly related: readonly string[];
  /** Those that the inventory's sources give it. */
  readonly variables: DataMap;
}

/** Sources of variables besides `group_vars` and `host_vars`. */
export interface VariablePlugins {
  /** Whether those two folders count. */
  readonly readsFiles: boolean;
  /** Zero while there are no plugins. It grows as more are found. */
  readonly version: number;
  /** Throws for a plugin that cannot run: in the playbook's or role's folder, or in the settings. */
  check(home: string): Promise<unknown>;
  /** As `check`, and uses the plugins from now on. */
  addHome(home: string | undefined): Promise<unknown>;
  /** Ends the helpers. A later use starts them again. */
  close(): void;
  /** Weakest first, with a gap where the two folders come. */
  layers(
    folder: string,
    entities: readonly Entity[],
    stage: 'inventory' | 'task',
  ): Promise<(VariableLayer | undefined)[]>;
}

/** Hosts, groups and their variables. Everything is worked out on demand and kept until the inventory changes. */
export interface Inventory {
  /** Absolute paths and host lists, for `ansible_inventory_sources`. */
  readonly sources: readonly string[];
  /** True for the implicit localhost too. */
  hasHost(name: string): boolean;
  /** Whether the name is from the user's inventory, and not from `add_host`, which a host may have fed. */
  isListed(name: string): boolean;
  isListedGroup(name: string): boolean;
  /** The hosts that a pattern selects, in Ansible's order. `localhost` is implicit when it is named. */
  match(pattern: string | readonly string[]): readonly string[];
  /** Like `match`, but a name that matches nothing draws no warning. */
  matchQuietly(pattern: readonly string[]): readonly string[];
  /** The `groups` variable. The same object is returned until the inventory changes. */
  groups(): Dict;
  /** The `group_names` variable. */
  groupNames(host: string): readonly string[];
  /**
   * The host's layers from weakest to strongest: its groups' variables, then its own, with `inventory_file` and
   * `inventory_dir`. `playbookFolders` are searched for group_vars and host_vars beside the inventory's own.
   * An unknown host has only the variables of `all`.
   */
  loadLayers(host: string, playbookFolders: readonly string[]): Promise<readonly VariableLayer[]>;
  /** As `loadLayers`, for code within `evaluateSuspending`, such as `hostvars`, or straight after `loadLayers`. */
  layers(host: string, playbookFolders: readonly string[]): readonly VariableLayer[];
  /** Whether the host has these values of its own, not counting its groups' and those in host_vars. */
  hasVariables(host: string, variables: Dict): boolean;
  /** Returns whether anything changed. */
  addHost(name: string, groups: readonly string[], variables: Dict): boolean;
  /** Returns whether anything changed. */
  addToGroup(host: string, group: string, parents: readonly string[]): boolean;
  /** Uses the vars plugins of a playbook's or role's folder. Both throw for one that cannot run. */
  addPluginHome(folder: string): Promise<void>;
  checkPluginHome(folder: string): Promise<void>;
  closePlugins(): void;
  /** Reads the sources again, keeping what `addHost` and `addToGroup` added. */
  refresh(): Promise<void>;
}
