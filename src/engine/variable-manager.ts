import { evaluateSuspending, step } from '../controller/suspension.ts';
import type { RenderEarly } from '../playbook/inheritance.ts';
import type { Inherited, PlayHeader, RoleUse } from '../playbook/model.ts';
import {
  hasComputedVariableFiles,
  loadVariableFiles,
  type StructureLayers,
  searchPathOf,
  structureLayers,
} from '../playbook/precedence.ts';
import type { Templar, TemplateEnvironment } from '../template/contract.ts';
import { LazyDict } from '../template/lazy.ts';
import type { Data, DataMap } from '../values/data.ts';
import { COMPOSED, getTraced, traced, traceEntries } from '../values/origin.ts';
import type { Dict, Value } from '../values/value.ts';
import { type FactCache, type FactStore, openFactCache } from '../vars/fact-cache.ts';
import { HostState } from '../vars/host-state.ts';
import type { VariableLayer } from '../vars/layer.ts';
import { computedSource, VariableScope } from '../vars/scope.ts';
import { fallbackVariables } from './fallback-variables.ts';
import { type BatchProgress, RESERVED_VARIABLES, type VariableContext } from './magic-variables.ts';
import type { TaskEffect } from './outcome.ts';
import type { RunSetup } from './setup.ts';
import { Statistics } from './statistics.ts';
import { type Oversight, type RenderWatcher, Variables } from './variables.ts';

const NO_STRUCTURE: StructureLayers = { defaults: [], variables: [], parameters: [] };

const HOST_NAMES = ['inventory_hostname', 'inventory_hostname_short'];
const HOST_LISTS = [
  'ansible_play_hosts_all',
  'ansible_play_hosts',
  'ansible_play_batch',
  'play_hosts',
  'ansible_current_hosts',
  'ansible_failed_hosts',
];
const PLACES = ['playbook_dir', 'role_name', 'role_path', 'ansible_role_name'];

type Where = Omit<VariableContext, 'setup' | 'hostvars'>;

/** Owns all that a run learns about its hosts, and lays it among the user's variables in Ansible's order of precedence. */
export class VariableManager {
  readonly statistics = new Statistics();
  private readonly states = new Map<string, HostState>();
  private readonly factCache: FactCache | undefined;
  /** By playbook folder. It remembers what it has rendered, so every change here drops it. */
  private readonly hostvars = new Map<string, Dict>();
  private readonly fixedVariableFiles = new WeakMap<DataMap, readonly VariableLayer[]>();
  private readonly structures = new WeakMap<Inherited, { readonly roles: number; readonly layers: StructureLayers }>();
  private readonly listedHosts = new WeakMap<string[], boolean>();
  private readonly unwatched: Oversight;
  /** They hear what any task reads of a host through `hostvars`. */
  hostvarsWatchers: (host: string) => RenderWatcher[] = () => [];

  constructor(
    private readonly setup: RunSetup,
    private readonly templates: TemplateEnvironment,
    cachePlugin?: (name: string) => FactStore,
  ) {
    this.factCache = openFactCache(setup.settings, templates, cachePlugin);
    this.unwatched = { signal: setup.abort, watchers: [] };
  }

  /** A host's variables outside any play, as `hostvars` shows them. */
  forHost(host: string, playbookFolder: string): Promise<Variables> {
    return evaluateSuspending(() => this.outsidePlays(host, playbookFolder));
  }

  /** Reads the cached facts of these hosts. That must come before `hasGatheredFacts`. */
  async loadFacts(hosts: readonly string[]): Promise<void> {
    await this.factCache?.load(hosts);
  }

  /** Warns of a cache plugin that cannot run. */
  async openFactCache(): Promise<void> {
    await this.factCache?.open();
  }

  /** Throws for a cache plugin that cannot run. */
  async checkFactCache(): Promise<void> {
    await this.factCache?.check();
  }

  /** Resolves when the fact cache is on the disk. */
  async flush(): Promise<void> {
    await this.factCache?.flush();
  }

  /** What is known of a play without any host. */
  forPlay(play: PlayHeader, roles: readonly RoleUse[], inherited: Inherited = play.inherited): Promise<Variables> {
    const where = { play, inherited, playbookFolder: play.folder };
    return this.withVariableFiles(where, structureLayers(inherited, roles), this.unwatched);
  }

  forTask(
    batch: BatchProgress,
    inherited: Inherited,
    host: string,
    oversight: Oversight = this.unwatched,
  ): Promise<Variables> {
    const { play } = batch;
    const { publicRoles } = batch.contributions;
    let known = this.structures.get(inherited);
    if (known?.roles !== publicRoles.length) {
      known = { roles: publicRoles.length, layers: structureLayers(inherited, publicRoles) };
      this.structures.set(inherited, known);
    }
    return this.withVariableFiles(
      { play, batch, host, inherited, playbookFolder: play.folder },
      known.layers,
      oversight,
    );
  }

  earlyRenderer(play: PlayHeader, roles: readonly RoleUse[]): RenderEarly {
    return async (data, inherited) => {
      // Most names and tags are plain, and gathering the variables for each would slow loading down.
      if (typeof data !== 'object') return data;
      const isPlain = data instanceof Map && [...data.values()].every((item) => typeof item !== 'object');
      if (isPlain) return new Map(data) as Dict;
      return (await this.forPlay(play, roles, inherited)).templar.render(data);
    };
  }

  hasGatheredFacts(host: string): boolean {
    return this.stateOf(host).hasGatheredFacts;
  }

  /** The variables that an effect would give the host, without giving them. */
  preview(host: string, { effect, recipient }: TaskEffect): DataMap {
    if (recipient || !('values' in effect)) return new Map();
    return effect.kind === 'facts' ? this.stateOf(host).previewFacts(effect.values) : effect.values;
  }

  /** As in Ansible, each task runs the lookups in other hosts' variables afresh. */
  startTask(): void {
    this.hostvars.clear();
  }

  async set(hosts: readonly string[], name: string, value: Value): Promise<void> {
    await this.change(hosts, (state) => state.setVariable(name, value));
  }

  /** Applies what a task on `host` asked for. Variables go to all of `sharedWith`, unless they have a recipient. */
  async apply(
    host: string,
    { effect, recipient }: TaskEffect,
    sharedWith: readonly string[],
    isGathering: boolean,
  ): Promise<void> {
    const { inventory } = this.setup;
    this.hostvars.clear();
    if (effect.kind === 'add-host') inventory.addHost(effect.name, effect.groups, effect.variables);
    else if (effect.kind === 'group-by') inventory.addToGroup(host, effect.group, effect.parents);
    else if (effect.kind === 'set-stats') this.statistics.add(sharedWith, effect);
    else {
      await this.change(recipient ? [recipient] : sharedWith, (state) => {
        if (isGathering) state.noteFactsGathered();
        if (effect.kind === 'include-variables') state.include(effect.values);
        else if (effect.kind === 'facts' || effect.cacheable) state.addFacts(effect.values);
        if (effect.kind === 'set-facts')
          for (const [name, value] of traceEntries(effect.values)) state.setVariable(name, value);
      });
    }
  }

  async clearFacts(hosts: readonly string[]): Promise<void> {
    await this.change(hosts, (state) => state.clearFacts());
  }

  async refreshInventory(): Promise<void> {
    await this.setup.inventory.refresh();
    this.hostvars.clear();
  }

  private outsidePlays(host: string, playbookFolder: string): Variables {
    return this.assemble({ host, playbookFolder }, NO_STRUCTURE, [], this.unwatched);
  }

  private async change(hosts: readonly string[], edit: (state: HostState) => void): Promise<void> {
    await this.loadFacts(hosts);
    for (const host of hosts) edit(this.stateOf(host));
    this.hostvars.clear();
  }

  private stateOf(host: string): HostState {
    const state = this.states.get(host) ?? new HostState(host, this.setup.settings.injectFactsAsVars, this.factCache);
    this.states.set(host, state);
    return state;
  }

  private async withVariableFiles(
    where: Where & { readonly play: PlayHeader },
    structure: StructureLayers,
    oversight: Oversight,
  ): Promise<Variables> {
    const { play, host } = where;
    if (host !== undefined) await this.loadFacts([host]);
    // Another host may change the inventory meanwhile, so its files may have to be read at any time.
    const assemble = (files: readonly VariableLayer[]): Promise<Variables> =>
      evaluateSuspending(() => this.assemble(where, structure, files, oversight), { signal: oversight.signal });
    let layers = this.fixedVariableFiles.get(play.written);
    if (!layers) {
      const running = host !== undefined && this.hasGatheredFacts(host) ? 'gathered' : 'running';
      const stage = host === undefined ? 'loading' : running;
      const templarWith = async (earlier: readonly VariableLayer[]): Promise<Templar> =>
        (await assemble(earlier)).templar;
      layers = await loadVariableFiles(play, this.setup.files, templarWith, stage);
      if (stage !== 'loading' && !hasComputedVariableFiles(play)) this.fixedVariableFiles.set(play.written, layers);
    }
    return assemble(layers);
  }

  /** Ansible's order of precedence, weakest first. It may wait for the host's files. */
  private assemble(
    where: Where,
    structure: StructureLayers,
    variableFiles: readonly VariableLayer[],
    oversight: Oversight,
  ): Variables {
    const { setup } = this;
    const { host, play, inherited, playbookFolder } = where;
    const state = host === undefined ? undefined : step(() => this.stateOf(host));
    const layers = [
      structure.defaults,
      host === undefined ? [] : setup.inventory.layers(host, this.variableFolders(where)),
      state?.factLayers ?? [],
      play?.variables ?? [],
      variableFiles,
      structure.variables,
      state?.includedLayers ?? [],
      state?.setLayers ?? [],
      structure.parameters,
      setup.extraVariables,
    ];
    const at: VariableContext = { setup, hostvars: () => this.hostvarsIn(playbookFolder), ...where };
    const reserved = computedSource(RESERVED_VARIABLES, at);
    const scope: VariableScope = new VariableScope({
      layers,
      reserved: {
        lookup: reserved.lookup,
        names: reserved.names,
        trace: (name) => {
          const value = reserved.lookup(name);
          return value !== undefined && this.isUsersOwn(name, value, host) ? traced(value, COMPOSED) : value;
        },
      },
      fallback: fallbackVariables({ at, defined: (name) => scope.traceLayers(name) }),
      mergeMappings: setup.settings.hashBehaviour === 'merge',
    });
    const searchPath = (): string[] => (inherited ? searchPathOf(inherited, playbookFolder) : [playbookFolder]);
    return new Variables(scope, this.templates, searchPath, oversight);
  }

  /** Where `group_vars` and `host_vars` are looked for, besides the inventory's folders. */
  private variableFolders({ inherited, playbookFolder }: Where): string[] {
    const root = this.setup.settings.playbookVarsRoot;
    if (root === 'top' || !inherited) return [playbookFolder];
    const nearestFirst = searchPathOf(inherited, playbookFolder);
    return root === 'bottom' ? nearestFirst.slice(0, 1) : nearestFirst;
  }

  /** Whether a magic variable holds only names that the user gave, and none that a task made of a host's text. */
  private isUsersOwn(name: string, value: Data, host: string | undefined): boolean {
    const { inventory } = this.setup;
    if (HOST_NAMES.includes(name)) return host !== undefined && inventory.isListed(host);
    if (name === 'group_names') return (value as string[]).every((group) => inventory.isListedGroup(group));
    if (!HOST_LISTS.includes(name)) return PLACES.includes(name);
    const hosts = value as string[];
    const areListed = this.listedHosts.get(hosts) ?? hosts.every((each) => inventory.isListed(each));
    this.listedHosts.set(hosts, areListed);
    return areListed;
  }

  private hostvarsIn(playbookFolder: string): Dict {
    const hostvars = this.hostvars.get(playbookFolder) ?? this.newHostvars(playbookFolder, this.hostvarsWatchers);
    this.hostvars.set(playbookFolder, hostvars);
    return hostvars;
  }

  /** A `hostvars` that shares nothing with any other, so that watchers hear of all that is read through it. */
  newHostvars(playbookFolder: string, watchersOf: (host: string) => RenderWatcher[]): Dict {
    const { inventory } = this.setup;
    const holds = (name: Value): name is string => typeof name === 'string' && inventory.hasHost(name);
    return new LazyDict(
      () => inventory.match('all'),
      (name) => (holds(name) ? this.hostvarsEntry(name, playbookFolder, watchersOf(name)) : undefined),
      holds,
    );
  }

  /** A host's entry leaves out `hostvars` itself, or printing one would never end. */
  private hostvarsEntry(host: string, playbookFolder: string, watchers: readonly RenderWatcher[]): Dict {
    const view = this.outsidePlays(host, playbookFolder)
      .watchedBy(...watchers)
      .templar.view();
    const keys = (): string[] => [...view.keys()].map(String).filter((name) => name !== 'hostvars' && name !== 'vars');
    return new LazyDict(keys, (name) => getTraced(view, name));
  }
}
