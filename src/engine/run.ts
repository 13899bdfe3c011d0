import type { Position } from '../errors.ts';
import type { Inventory } from '../inventory/contract.ts';
import type { Limit } from '../inventory/limit.ts';
import { ExtensionFilters } from '../modules/extensions/filters.ts';
import { ModuleResolver } from '../modules/foreign.ts';
import { kubernetesLookups } from '../modules/kubernetes/lookup.ts';
import type { Collections } from '../playbook/collections.ts';
import type { Settings } from '../playbook/settings.ts';
import { configLookup } from '../playbook/settings-lookup.ts';
import { PythonPlugins } from '../python/plugins.ts';
import type { PluginSource, TemplateEnvironment } from '../template/contract.ts';
import { ConnectionPool } from '../transport/pool.ts';
import { str } from '../values/python.ts';
import { openFactCache } from '../vars/fact-cache.ts';
import type { UserFiles } from '../vars/files.ts';
import { HostState } from '../vars/host-state.ts';
import type { VariableLayer } from '../vars/layer.ts';
import { isClassic } from './ansible-version.ts';
import type { Listener, RunEvent } from './events.ts';
import { maskEvent } from './masking.ts';
import type { Memory } from './memory.ts';
import { Recap } from './recap.ts';
import type { Secrets } from './secrets.ts';

/** How many hosts work at once unless `--forks` says otherwise. */
export const DEFAULT_FORKS = 500;

/** The person at the terminal, if there is one. */
export interface Operator {
  ask(question: string, options: { readonly echo: boolean; readonly signal?: AbortSignal }): Promise<string>;
}

export interface RunSetup {
  /** With the command's flags laid over them. */
  readonly settings: Settings;
  readonly files: UserFiles;
  readonly inventory: Inventory;
  readonly limit: Limit;
  /** For the folder of the first playbook. */
  readonly collections: Collections;
  readonly extraVariables: readonly VariableLayer[];
  readonly secrets: Secrets;
  readonly ansibleVersion: string;
  readonly checkMode: boolean;
  /** A check that not even `check_mode: false` lets a task change anything in. */
  readonly planning?: boolean;
  readonly connectionPassword?: string;
  readonly startAtTask?: string;
  /** Asks before each task. */
  readonly step?: boolean;
  readonly operator?: Operator;
  /** Lets the running task finish, and starts no other. */
  readonly stop?: AbortSignal;
  /** Ends the running task too. */
  readonly abort?: AbortSignal;
  /** Whether running commands' output is wanted, as `progress` events. */
  readonly followsOutput?: boolean;
  readonly memory?: Memory;
  readonly listener: Listener;
}

/** What lasts from the first play of a run to the last. */
export class Run {
  readonly settings: Settings;
  readonly inventory: Inventory;
  readonly templates: TemplateEnvironment;
  readonly connections: ConnectionPool;
  readonly modules: ModuleResolver;
  readonly pythonPlugins: PythonPlugins;
  readonly recap = new Recap();
  /** Hosts that no later play uses. */
  readonly failed = new Set<string>();
  readonly unreachable = new Set<string>();
  /** Counts up whenever a variable may have changed, so that rendered values can be kept until then. */
  variablesVersion = 0;
  private tasksStarted = 0;
  private readonly ownFilters: ExtensionFilters;
  private readonly states = new Map<string, HostState>();
  private readonly warnings = new Set<string>();
  private readonly factCache: ReturnType<typeof openFactCache>;

  constructor(readonly setup: RunSetup) {
    const { settings, files, inventory, secrets, operator } = setup;
    const warn = (message: string, position?: Position): void => this.warn(message, position);
    const classic = isClassic(setup.ansibleVersion);
    this.settings = settings;
    this.inventory = inventory;
    this.modules = new ModuleResolver(setup.collections, settings);
    this.ownFilters = new ExtensionFilters(setup.collections, settings.filterPlugins);
    this.factCache = openFactCache(settings, { classic, warn });
    this.pythonPlugins = new PythonPlugins(setup.collections, settings, warn);
    this.templates = {
      classic,
      native: settings.jinja2Native,
      allowsBrokenConditions: settings.allowBrokenConditionals,
      extensions: settings.jinja2Extensions,
      plugins: [
        configLookup(settings),
        inventoryLookup(inventory),
        kubernetesLookups,
        this.ownFilters,
        this.pythonPlugins,
      ],
      managedText: settings.ansibleManaged,
      decrypt: (value) => files.decrypt(value),
      readFile: (path) => files.read(path),
      markSecret: (text) => secrets.add(text),
      warn,
    };
    this.connections = new ConnectionPool({
      warn,
      confirm:
        operator &&
        (async (question) => /^y(es)?$/i.test(await operator.ask(`${question.trimEnd()} [y/N] `, { echo: true }))),
      askSecret: operator && ((question) => operator.ask(question, { echo: false })),
    });
  }

  get forks(): number {
    return this.settings.forks ?? DEFAULT_FORKS;
  }

  get isStopping(): boolean {
    return Boolean(this.setup.stop?.aborted || this.setup.abort?.aborted);
  }

  /** Makes the modules and plugins beside a playbook or in a role usable. */
  addHome(folder: string): void {
    this.modules.addHome(folder);
    this.ownFilters.addHome(folder);
    this.pythonPlugins.addHome(folder);
  }

  stateOf(host: string): HostState {
    let state = this.states.get(host);
    if (!state) {
      state = new HostState(host, this.settings.injectFactsAsVars, this.factCache);
      this.states.set(host, state);
    }
    return state;
  }

  nextTaskId(): number {
    return ++this.tasksStarted;
  }

  emit(event: RunEvent): void {
    this.setup.listener(maskEvent(event, this.setup.secrets));
  }

  /** Each warning is given once, however many hosts and tasks meet it. */
  warn(message: string, position?: Position): void {
    const key = `${message} ${position?.file} ${position?.line}`;
    if (this.warnings.has(key)) return;
    this.warnings.add(key);
    this.emit({ type: 'warning', message, position });
  }
}

function inventoryLookup(inventory: Inventory): PluginSource {
  return {
    lookup: (name) =>
      /^(ansible\.(builtin|legacy)\.)?inventory_hostnames$/.test(name)
        ? (terms) => [...inventory.match(terms.flat().map(str))]
        : undefined,
  };
}
