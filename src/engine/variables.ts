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
import { createTemplar } from '../template/templar.ts';
import type { Data, DataMap } from '../values/data.ts';
import type { Dict, Value } from '../values/value.ts';
import type { VariableLayer } from '../vars/layer.ts';
import { computedSource, VariableScope } from '../vars/scope.ts';
import type { Batch } from './batch.ts';
import { fallbackVariables, isConnectionVariable } from './fallback-variables.ts';
import { RESERVED_VARIABLES, type Viewpoint } from './magic-variables.ts';
import type { ReadWatcher } from './memory.ts';
import type { Run } from './run.ts';

/** One set of variables, and the means to render with them. */
export class Variables {
  private made: Templar | undefined;

  constructor(
    readonly scope: VariableScope,
    private readonly at: Viewpoint,
    private readonly watcher?: ReadWatcher,
  ) {}

  get templar(): Templar {
    this.made ??= this.makeTemplar();
    return this.made;
  }

  /** The run's template environment, which tells the watcher of each file that is read. */
  get environment(): TemplateEnvironment {
    const { watcher } = this;
    const { templates } = this.at.run;
    if (!watcher) return templates;
    const readFile: TemplateEnvironment['readFile'] = (path) => {
      watcher.readFile(path);
      return templates.readFile(path);
    };
    return { ...templates, readFile, noteFile: (path) => watcher.readFile(path) };
  }

  with(values: DataMap): Variables {
    return new Variables(this.scope.with(values), this.at, this.watcher);
  }

  /** The connection variables that this host does not define are then the delegate's, as in Ansible. */
  delegatedTo(delegate: () => Variables): Variables {
    const scope = this.scope.withFallback((own) => ({
      lookup: (name) => (isConnectionVariable(name) ? delegate().templar.view().get(name) : own?.lookup(name)),
      names: () => own?.names() ?? [],
    }));
    return new Variables(scope, this.at, this.watcher);
  }

  watchedBy(watcher: ReadWatcher | undefined): Variables {
    return new Variables(this.scope, this.at, watcher);
  }

  private makeTemplar(): Templar {
    const { scope, watcher } = this;
    const { inherited, playbookFolder } = this.at;
    const lookup = (name: string): Data | undefined => {
      watcher?.readVariable(name);
      return scope.lookup(name);
    };
    const searchPath = inherited ? searchPathOf(inherited, playbookFolder) : [playbookFolder];
    return createTemplar(this.environment, { lookup, names: () => scope.names() }, searchPath);
  }
}

const NO_STRUCTURE: StructureLayers = { defaults: [], variables: [], parameters: [] };

/** Ansible's order of precedence, weakest first. */
function assemble(at: Viewpoint, structure: StructureLayers, variableFiles: readonly VariableLayer[]): Variables {
  const { run, host, play } = at;
  const state = host === undefined ? undefined : run.stateOf(host);
  const layers = [
    structure.defaults,
    host === undefined ? [] : run.inventory.layers(host, [at.playbookFolder]),
    state?.factLayers ?? [],
    play?.variables ?? [],
    variableFiles,
    structure.variables,
    state?.includedLayers ?? [],
    state?.setLayers ?? [],
    structure.parameters,
    run.setup.extraVariables,
  ];
  const scope: VariableScope = new VariableScope({
    layers,
    reserved: computedSource(RESERVED_VARIABLES, at),
    fallback: fallbackVariables({ at, defined: (name) => scope.defined(name) }),
    mergeMappings: run.settings.hashBehaviour === 'merge',
  });
  return new Variables(scope, at);
}

/** A host's variables outside any play, as `hostvars` shows them. */
export function hostVariables(run: Run, host: string, playbookFolder: string): Variables {
  return assemble({ run, host, playbookFolder, hostvars: () => hostvarsOf(run, playbookFolder) }, NO_STRUCTURE, []);
}

/** A host's entry leaves out `hostvars` itself, or printing one would never end. */
function hostvarsEntry(run: Run, host: string, playbookFolder: string): Dict {
  const view = hostVariables(run, host, playbookFolder).templar.view();
  const keys = (): string[] => [...view.keys()].map(String).filter((name) => name !== 'hostvars' && name !== 'vars');
  return new LazyDict(keys, (name) => view.get(name));
}

const knownHostvars = new WeakMap<Run, { readonly version: string; readonly hostvars: Dict }>();

function hostvarsOf(run: Run, playbookFolder: string): Dict {
  const version = `${run.variablesVersion} ${playbookFolder}`;
  const known = knownHostvars.get(run);
  if (known?.version === version) return known.hostvars;
  const holds = (name: Value): name is string => typeof name === 'string' && run.inventory.hasHost(name);
  const hostvars = new LazyDict(
    () => run.inventory.match('all'),
    (name) => (holds(name) ? hostvarsEntry(run, name, playbookFolder) : undefined),
    holds,
  );
  knownHostvars.set(run, { version, hostvars });
  return hostvars;
}

const fixedVariableFiles = new WeakMap<DataMap, readonly VariableLayer[]>();

/** Goes on at once with a value, and later with a promise. */
function andThen<T, R>(value: T, next: (value: Awaited<T>) => R): R | Promise<R> {
  return value instanceof Promise ? value.then(next) : next(value as Awaited<T>);
}

function withVariableFiles(
  at: Viewpoint,
  play: PlayHeader,
  structure: StructureLayers,
): Variables | Promise<Variables> {
  const { run, host } = at;
  const fixed = fixedVariableFiles.get(play.written);
  if (fixed) return assemble(at, structure, fixed);
  const running = host !== undefined && run.stateOf(host).hasGatheredFacts ? 'gathered' : 'running';
  const stage = host === undefined ? 'loading' : running;
  const templarWith = (earlier: readonly VariableLayer[]): Templar => assemble(at, structure, earlier).templar;
  return andThen(loadVariableFiles(play, run.setup.files, templarWith, stage), (layers) => {
    if (stage !== 'loading' && !hasComputedVariableFiles(play)) fixedVariableFiles.set(play.written, layers);
    return assemble(at, structure, layers);
  });
}

/** What is known of a play without any host. */
export function playVariables(
  run: Run,
  play: PlayHeader,
  inherited: Inherited,
  roles: readonly RoleUse[],
): Variables | Promise<Variables> {
  const hostvars = (): Dict => hostvarsOf(run, play.folder);
  return withVariableFiles(
    { run, play, inherited, playbookFolder: play.folder, hostvars },
    play,
    structureLayers(inherited, roles),
  );
}

export function earlyRenderer(run: Run, play: PlayHeader, roles: readonly RoleUse[]): RenderEarly {
  const render = (data: Data, inherited: Inherited): unknown => {
    // Most names and tags are plain, and gathering the variables for each would slow loading down.
    if (typeof data !== 'object') return data;
    const isPlain = data instanceof Map && [...data.values()].every((item) => typeof item !== 'object');
    if (isPlain) return new Map(data) as Dict;
    return andThen(playVariables(run, play, inherited, roles), ({ templar }) => templar.render(data));
  };
  return render as RenderEarly;
}

const knownStructures = new WeakMap<Inherited, { readonly roles: number; readonly layers: StructureLayers }>();

export async function taskVariables(batch: Batch, inherited: Inherited, host: string): Promise<Variables> {
  const { run, play } = batch;
  const { publicRoles } = batch.contributions;
  let known = knownStructures.get(inherited);
  if (known?.roles !== publicRoles.length) {
    known = { roles: publicRoles.length, layers: structureLayers(inherited, publicRoles) };
    knownStructures.set(inherited, known);
  }
  const hostvars = (): Dict => hostvarsOf(run, play.folder);
  return withVariableFiles(
    { run, play, batch, host, inherited, playbookFolder: play.folder, hostvars },
    play,
    known.layers,
  );
}
