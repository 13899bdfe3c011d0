import { posix } from 'node:path';
import { isCommand } from '../engine/mode.ts';
import type { Observer, PathState } from '../host/contract.ts';
import { at, nameOf, textAt } from '../kube/fields.ts';
import type { Change } from '../modules/changes/executors.ts';
import type { Module } from '../modules/contract.ts';
import { str } from '../values/python.ts';
import { type Dict, isDict, type Value } from '../values/value.ts';
import { isReader, shortName } from './task-traits.ts';

/** Their arguments name paths that they look at with code of their own. */
const PATH_ARGUMENTS = ['creates', 'removes', 'path', 'paths', 'dest'];
const TREE_READERS = ['find', 'archive', 'assemble', 'synchronize', 'unarchive'];
/** What they find by their own code does not follow from the changes that a playbook usually makes. */
const SETTLED_READERS = ['setup', 'gather_facts', 'ping', 'stat', 'slurp', 'find'];

const ABSOLUTE_PATH = /(?<![\w.:/~$}-])(?:\/[\w.@+-]+)+/g;
/** Programs that may alter all below a path that they are given. */
const TREE_WRITERS = /(?:^|[\s;&|(/])(?:mv|rm|cp|ln|tar|rsync|unzip|chmod|chown)\s/;

export function normalPath(path: string): string {
  return posix.normalize(path).replace(/(?<=.)\/$/, '');
}

export function ancestorsOf(path: string): string[] {
  const parent = posix.dirname(path);
  return parent === path ? [] : [parent, ...ancestorsOf(parent)];
}

/** The absolute paths that a change alters. */
export function pathsOf(change: Change): string[] {
  if (change.type === 'command' || change.type === 'opaque' || change.type === 'object') return [];
  if (change.type === 'mount') return [normalPath(change.path)];
  if (change.type === 'unpack') return [normalPath(change.dest.absolutePath)];
  const states = change.type === 'attributes' ? change.adjustments.map(({ state }) => state) : [change.expects];
  return states.map(({ absolutePath }) => normalPath(absolutePath));
}

/** Whether it may alter paths that it does not name. */
export function hasHiddenReach({ kind, type }: Change): boolean {
  return kind === 'command' || kind === 'system' || kind === 'mount' || type === 'unpack';
}

function objectNames(value: Value | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(objectNames);
  if (!isDict(value)) return [];
  const own = textAt(value, 'kind') && nameOf(value) ? [`${textAt(value, 'kind')}/${nameOf(value)}`] : [];
  return [...own, ...['result', 'results'].flatMap((key) => objectNames(value.get(key)))];
}

/** What one call of a module has looked at, and would change. */
export class Sighting {
  readonly changes: Change[] = [];
  /** Stands for the machine, once the module has asked for it. */
  machine: object | undefined;
  /** It has looked by running code or calling a server, which may have seen anything. */
  hasAsked = false;
  readonly paths: { readonly path: string; readonly exists: boolean; readonly asFolder: boolean }[] = [];
  /** Services, packages, accounts and objects. */
  readonly names = new Set<string>();

  constructor(
    readonly module: Module,
    readonly args: Dict,
  ) {
    const words = (name: string): string[] => [args.get(name) ?? []].flat().map(str);
    for (const path of PATH_ARGUMENTS.flatMap(words))
      if (path.startsWith('/')) this.paths.push({ path: normalPath(path), exists: true, asFolder: false });
    const kind = textAt(args, 'kind');
    for (const name of ['name', 'pkg', 'unit'].flatMap(words))
      this.names.add(kind ? `${kind}/${name}` : name.replace(/\.service$/, ''));
    this.noteObjects(at(args, 'definition') ?? at(args, 'resource_definition'));
  }

  get commandLine(): string {
    const { module, args } = this;
    return isCommand(module) ? [args.get('cmd') ?? args.get('argv') ?? ''].flat().map(str).join(' ') : '';
  }

  get readsTrees(): boolean {
    return TREE_READERS.includes(shortName(this.module)) || this.args.has('recurse') || this.args.has('remote_src');
  }

  noteObjects(value: Value | undefined): void {
    for (const name of objectNames(value)) this.names.add(name);
  }

  watch(host: Observer): Observer {
    this.machine ??= host.connectionKey;
    const asking =
      <Args extends unknown[], Answer>(ask: (...args: Args) => Answer) =>
      (...args: Args): Answer => {
        this.hasAsked = true;
        return ask(...args);
      };
    return {
      ...host,
      observe: async (path, options) => this.saw(await host.observe(path, options), options?.below === '.'),
      query: asking(host.query),
      probe: asking(host.probe),
      dial: asking(host.dial),
      with: (variation) => this.watch(host.with(variation)),
    };
  }

  private saw(state: PathState, asFolder: boolean): PathState {
    this.paths.push({ path: normalPath(state.absolutePath), exists: state.facts !== undefined, asFolder });
    return state;
  }
}

/** The changes that a plan has found due on one machine, each under the call that would make it. */
export class Pending<Call> {
  private readonly byPath = new Map<string, Call>();
  /** Paths that come, go or are replaced with all below them. */
  private readonly byTree = new Map<string, Call>();
  private readonly byAncestor = new Map<string, Call>();
  private readonly byName = new Map<string, Call>();
  private latest: Call | undefined;
  /** The latest whose changes reach further than they say. */
  latestHidden: Call | undefined;

  add({ changes, names, paths, commandLine }: Sighting, call: Call): void {
    this.latest = call;
    for (const [path] of commandLine.matchAll(ABSOLUTE_PATH))
      (TREE_WRITERS.test(commandLine) ? this.byTree : this.byPath).set(normalPath(path), call);
    // A command without a dry run has no change to show.
    if (changes.length === 0 || changes.some(hasHiddenReach)) this.latestHidden = call;
    if (changes.some(({ kind }) => kind !== 'file')) for (const name of names) this.byName.set(name, call);
    for (const change of changes) {
      const isOpaque = change.type === 'command' || change.type === 'opaque';
      const named = isOpaque ? paths.filter(({ asFolder }) => !asFolder).map(({ path }) => path) : pathsOf(change);
      for (const path of named) {
        this.byPath.set(path, call);
        if (change.type !== 'attributes' && change.type !== 'times') this.byTree.set(path, call);
        for (const ancestor of ancestorsOf(path)) this.byAncestor.set(ancestor, call);
      }
    }
  }

  /** The earlier call whose change this one would see in a run. */
  seenBy(sighting: Sighting, onlyReads: boolean): Call | undefined {
    const { paths, names, module, readsTrees } = sighting;
    for (const { path, exists, asFolder } of paths) {
      const found =
        (asFolder ? undefined : this.byPath.get(path)) ??
        [path, ...ancestorsOf(path)].map((each) => this.byTree.get(each)).find(Boolean) ??
        (!exists || (readsTrees && !asFolder) ? this.byAncestor.get(path) : undefined);
      if (found) return found;
    }
    const named = [...names].map((name) => this.byName.get(name)).find(Boolean);
    if (named || !(onlyReads || isReader(module))) return named;
    if (!SETTLED_READERS.includes(shortName(module))) return this.latest;
    return paths.length > 0 ? this.latestHidden : undefined;
  }

  /** The earlier call that may supply what this one has failed for want of. */
  mayMend({ hasAsked, paths }: Sighting): Call | undefined {
    if (hasAsked) return this.latest;
    return paths.length > 0 ? this.latestHidden : undefined;
  }
}
