import { dirname, resolve } from 'node:path';
import { statPath } from '../controller/files.ts';
import { evaluateSuspending, step } from '../controller/suspension.ts';
import { UserError } from '../errors.ts';
import { didYouMean } from '../suggest.ts';
import { equal } from '../values/compare.ts';
import type { Data } from '../values/data.ts';
import { COMPOSED, copyOrigins, markEntries } from '../values/origin.ts';
import { dictFromPlain } from '../values/plain.ts';
import type { Dict, Key, Value } from '../values/value.ts';
import type { VariableLayer } from '../vars/layer.ts';
import type { Entity, Inventory, VariablePlugins } from './contract.ts';
import { ALL, type Group, type Host, HostGraph, membersOf, originLayer, withAncestors } from './graph.ts';
import { splitPort } from './host-names.ts';
import { type PatternScope, selectHosts, splitPattern } from './patterns.ts';
import { PluginLayers } from './plugin-layers.ts';
import { type SourceOptions, SourceReader } from './sources.ts';
import { VariableFolders } from './variable-folders.ts';

export interface InventoryOptions extends SourceOptions {
  readonly hostPatternMismatch: 'warning' | 'error' | 'ignore';
  /** The Python of the user's Ansible, which the implicit localhost runs Python modules with. */
  localPython(): string | undefined;
  readonly variablePlugins?: VariablePlugins;
}

const LOCALHOST_NAMES = ['localhost', '127.0.0.1', '::1'];

/** `sources` are files, folders and comma-separated host lists; later ones win. */
export async function loadInventory(sources: readonly string[], options: InventoryOptions): Promise<LoadedInventory> {
  const [located, folders]: [string[], string[]] = [[], []];
  for (const source of sources) {
    const stat = await statPath(source);
    located.push(source.includes(',') && !stat ? source : resolve(source));
    if (stat) folders.push(stat.isDirectory() ? resolve(source) : dirname(resolve(source)));
  }
  const inventory = new LoadedInventory(located, folders, options);
  await inventory.refresh();
  return inventory;
}

export class LoadedInventory implements Inventory {
  graph: HostGraph;
  private folders: VariableFolders;
  private plugins: PluginLayers;
  private pluginVersion = 0;
  /** What `addHost` and `addToGroup` did, to be done again after a refresh. */
  private readonly additions: (() => boolean)[] = [];
  private readonly warned = new Set<string>();
  private readonly members = new Map<string, string[]>();
  private readonly matches = new Map<string, readonly string[]>();
  private listed: ReadonlySet<string> = new Set();
  private listedGroups: ReadonlySet<string> = new Set();
  private groupsVariable: Dict | undefined;
  /** By host, then by the playbook folders. */
  private readonly hostLayers = new Map<string, Map<string, readonly VariableLayer[]>>();

  constructor(
    readonly sources: readonly string[],
    private readonly sourceFolders: readonly string[],
    private readonly options: InventoryOptions,
  ) {
    this.graph = new HostGraph(options);
    this.folders = new VariableFolders(options.files);
    this.plugins = new PluginLayers(options.variablePlugins);
  }

  async refresh(): Promise<void> {
    const graph = new HostGraph(this.options);
    const reader = new SourceReader(graph, this.options);
    for (const source of this.sources) await reader.read(source);
    graph.origin = originLayer(null, null);
    graph.adoptOrphans();
    this.graph = graph;
    this.listed = new Set([...graph.hosts.keys(), ...LOCALHOST_NAMES]);
    this.listedGroups = new Set(graph.groups.keys());
    this.folders = new VariableFolders(this.options.files);
    this.plugins = new PluginLayers(this.options.variablePlugins);
    this.forgetMembers();
    this.hostLayers.clear();
    for (const addition of this.additions) addition();
  }

  hasHost(name: string): boolean {
    return this.graph.hosts.has(name) || LOCALHOST_NAMES.includes(name);
  }

  isListed(name: string): boolean {
    return this.listed.has(name);
  }

  isListedGroup(name: string): boolean {
    return this.listedGroups.has(name);
  }

  match(pattern: string | readonly string[]): readonly string[] {
    const terms = splitPattern(pattern);
    const key = terms.join('\0');
    const hosts = this.matches.get(key) ?? selectHosts(terms, this.patternScope());
    this.matches.set(key, hosts);
    return hosts;
  }

  matchQuietly(pattern: readonly string[]): readonly string[] {
    return selectHosts(splitPattern(pattern), { ...this.patternScope(), unmatched() {} });
  }

  groups(): Dict {
    const marked = (hosts: string[]): string[] =>
      markEntries(hosts, hosts.every((host) => this.isListed(host)) ? COMPOSED : 0);
    this.groupsVariable ??= new Map([...this.graph.groups.keys()].map((name) => [name, marked(this.membersOf(name))]));
    return this.groupsVariable;
  }

  groupNames(host: string): readonly string[] {
    return this.groupsOf(this.findHost(host))
      .map((group) => group.name)
      .sort();
  }

  loadLayers(host: string, playbookFolders: readonly string[]): Promise<readonly VariableLayer[]> {
    return evaluateSuspending(() => this.layers(host, playbookFolders));
  }

  layers(host: string, playbookFolders: readonly string[]): readonly VariableLayer[] {
    return step(() => {
      // If the host changes during a wait, this map is dropped, and with it the outdated result.
      const known = step(() => this.knownLayers(host));
      const key = playbookFolders.join('\0');
      const layers = known.get(key) ?? this.collectLayers(host, playbookFolders);
      known.set(key, layers);
      return layers;
    });
  }

  /** The files of one group or host beside the sources and playbooks, weakest first. It waits, as `layers` does. */
  fileLayers(kind: 'group_vars' | 'host_vars', names: readonly string[], beside: readonly string[]): VariableLayer[] {
    const folders = [...this.sourceFolders, ...beside];
    const plugins = step(() => this.plugins);
    plugins.prepare(beside);
    const entities = (): Entity[] => names.map((name) => this.entityOf(kind === 'host_vars' ? 'host' : 'group', name));
    return folders
      .filter((folder, index) => folders.lastIndexOf(folder) === index)
      .flatMap((folder) =>
        plugins.around(folder, entities, () => names.flatMap((name) => this.folders.layers(folder, kind, name))),
      );
  }

  async addPluginHome(folder: string): Promise<void> {
    const { variablePlugins } = this.options;
    await variablePlugins?.addHome(folder);
    if (!variablePlugins || variablePlugins.version === this.pluginVersion) return;
    this.pluginVersion = variablePlugins.version;
    this.hostLayers.clear();
  }

  async checkPluginHome(folder: string): Promise<void> {
    await this.options.variablePlugins?.check(folder);
  }

  closePlugins(): void {
    this.options.variablePlugins?.close();
  }

  hasVariables(name: string, variables: Dict): boolean {
    const host = this.graph.hosts.get(name);
    return [...variables].every(([key, value]) => isSame(host && ownVariable(host, key), value));
  }

  addHost(written: string, groups: readonly string[], variables: Dict): boolean {
    const { name, port } = splitPort(written);
    const values: Dict =
      port === undefined ? variables : copyOrigins(variables, new Map(variables)).set('ansible_ssh_port', port);
    return this.add(() => {
      const isNew = !this.graph.hosts.has(name);
      const host = this.graph.addHost(name, isNew ? this.graph.all : undefined);
      const changed = !this.hasVariables(name, values);
      if (changed) this.graph.setHostVariables(host, values, `add_host of ${name}`);
      return this.join(host, groups, []) || isNew || changed;
    }, name);
  }

  addToGroup(name: string, group: string, parents: readonly string[]): boolean {
    return this.add(() => {
      const host = this.findHost(name) ?? this.adoptLocalhost(name);
      return host !== undefined && this.join(host, [group], parents);
    }, name);
  }

  private add(addition: () => boolean, host: string): boolean {
    this.additions.push(addition);
    const changed = addition();
    if (changed) {
      this.forgetMembers();
      this.hostLayers.delete(host);
    }
    return changed;
  }

  private join(host: Host, groupNames: readonly string[], parentNames: readonly string[]): boolean {
    const groups = groupNames.map((name) => this.graph.addGroup(name));
    const parents = parentNames.map((name) => this.graph.addGroup(name));
    const joined = groups.some((group) => !host.groups.has(group));
    const linked = groups.some((group) => parents.some((parent) => !parent.children.has(group)));
    for (const group of groups) {
      for (const parent of parents) this.graph.addChild(parent, group);
      this.graph.addHost(host.name, group);
    }
    this.graph.adoptOrphans([...parents, ...groups], [host]);
    if (linked) this.hostLayers.clear();
    return joined || linked;
  }

  /** The implicit localhost becomes an ordinary host once it is put in a group. */
  private adoptLocalhost(name: string): Host | undefined {
    if (!LOCALHOST_NAMES.includes(name)) return undefined;
    const host = this.graph.addHost(name, undefined);
    host.layers.push(this.implicitLayer());
    return host;
  }

  private implicitLayer(): VariableLayer {
    const values = dictFromPlain({
      ansible_connection: 'local',
      ansible_python_interpreter: this.options.localPython(),
    });
    return { label: 'implicit localhost', values };
  }

  private forgetMembers(): void {
    this.members.clear();
    this.matches.clear();
    this.groupsVariable = undefined;
  }

  private membersOf(name: string): string[] {
    const group = this.graph.groups.get(name);
    const members = this.members.get(name) ?? (group ? membersOf(group) : []);
    this.members.set(name, members);
    return members;
  }

  /** One of the controller's names that is in the inventory stands for the others too. */
  private findHost(name: string): Host | undefined {
    const { hosts } = this.graph;
    if (hosts.has(name) || !LOCALHOST_NAMES.includes(name)) return hosts.get(name);
    return LOCALHOST_NAMES.map((alias) => hosts.get(alias)).find(Boolean);
  }

  /** Without `all`, and weakest first. */
  private groupsOf(host: Host | undefined): Group[] {
    return [...withAncestors(host?.groups ?? [])]
      .filter((group) => group.name !== ALL)
      .sort((a, b) => a.depth - b.depth || a.priority - b.priority || (a.name < b.name ? -1 : 1));
  }

  private knownLayers(host: string): Map<string, readonly VariableLayer[]> {
    const known = this.hostLayers.get(host) ?? new Map<string, readonly VariableLayer[]>();
    this.hostLayers.set(host, known);
    return known;
  }

  private collectLayers(name: string, playbookFolders: readonly string[]): VariableLayer[] {
    // Another host may change the inventory during a wait, and each attempt must ask for the same files.
    const host = step(() => this.findHost(name));
    const groups = step(() => this.groupsOf(host));
    const groupNames = groups.map((group) => group.name);
    const plugins = step(() => this.plugins);
    plugins.prepare(playbookFolders);
    const early = (kind: Entity['kind'], entity: string): VariableLayer[] =>
      plugins.ofInventoryStage(this.sourceFolders, () => [this.entityOf(kind, entity)]);
    const shared = [
      ...[this.graph.all, ...groups].flatMap((group) => [...group.layers, ...early('group', group.name)]),
      ...this.fileLayers('group_vars', [ALL], playbookFolders),
      ...this.fileLayers('group_vars', groupNames, playbookFolders),
    ];
    if (!this.hasHost(name)) return shared;
    const own = host ? [host.origin, ...host.layers, ...early('host', host.name)] : [this.implicitLayer()];
    return [...shared, ...own, ...this.fileLayers('host_vars', [host?.name ?? name], playbookFolders)];
  }

  private entityOf(kind: Entity['kind'], name: string): Entity {
    const isHost = kind === 'host';
    const { layers = [] } = (isHost ? this.findHost(name) : this.graph.groups.get(name)) ?? {};
    const related = isHost ? [ALL, ...this.groupNames(name)] : this.membersOf(name);
    return { kind, name, related, variables: new Map(layers.flatMap(({ values }) => [...values])) };
  }

  private patternScope(): PatternScope {
    const { hosts, groups } = this.graph;
    return {
      hosts,
      groups,
      members: (group) => this.membersOf(group),
      localhost: (name) => (LOCALHOST_NAMES.includes(name) ? (this.findHost(name)?.name ?? name) : undefined),
      unmatched: (term) => {
        const { hostPatternMismatch, warn } = this.options;
        if (hostPatternMismatch === 'ignore' || this.warned.has(term)) return;
        const hint = didYouMean(term, [...groups.keys(), ...hosts.keys()]);
        if (hostPatternMismatch === 'error') throw new UserError(`No host or group matches '${term}'.`, { hint });
        this.warned.add(term);
        warn(`Could not match supplied host pattern, ignoring: ${term}${hint ? `. ${hint}` : ''}`);
      },
    };
  }
}

function ownVariable(host: Host, name: Key): Data | undefined {
  return host.layers.findLast((layer) => layer.values.has(name))?.values.get(name);
}

function isSame(written: Data | undefined, value: Value): boolean {
  // A template or an encrypted text is equal to no value.
  return written !== undefined && equal(value, written as Value);
}
