import { setMaxListeners } from 'node:events';
import { basename, join } from 'node:path';
import { filterPaths, globFiles, readControllerFile } from '../controller/files.ts';
import { BUILTIN, type Collections, splitQualified } from '../playbook/collections.ts';
import type { Settings } from '../playbook/settings.ts';
import type {
  CallContext,
  FunctionKind,
  Lookup,
  NamedArguments,
  PluginSource,
  TemplateFunction,
} from '../template/contract.ts';
import { listed } from '../template/lookups/lookup.ts';
import { Exact, type PlainObject } from '../values/plain.ts';
import { str } from '../values/python.ts';
import type { Dict, Value } from '../values/value.ts';
import { Discovery, discoveryIn } from './discovery.ts';
import { PluginRefusal, PythonHelper, requireAnsibleForPlugin } from './helper.ts';
import { type AnsibleInstallation, requireAnsible } from './installation.ts';
import type { Answerer } from './plugins-process.ts';
import { fromPython, RemoteVariables, toPython } from './plugins-values.ts';

/** A name may come from data, as in `map(name)`, and the helper writes it into a template. */
const PLUGIN_NAME = /^[A-Za-z_][\w-]*(?:\.[\w-]+)*$/;

type PluginSettings = Pick<Settings, `${FunctionKind}Plugins`>;

/** The user's own plugins of one kind. */
interface OwnPlugins {
  readonly folders: readonly string[];
  /** Sources by path. */
  readonly files: ReadonlyMap<string, string>;
}

/** The filters, tests and lookups that exist only in Python, run by the user's own Ansible. */
export class PythonPlugins implements PluginSource {
  /** The playbook's folder and those of its roles. As in Ansible, a role's plugins serve the whole run. */
  private readonly homes = new Set<string>();
  private own = this.discoverOwn();
  private readonly existing = new Map<string, Discovery<boolean>>();
  private readonly overriding = new Map<string, Discovery<boolean>>();
  /** By the folders too, so that Python is asked again only when there are new ones. */
  private readonly located = new Map<string, Discovery<string | undefined>>();
  private readonly faults = new Map<string, Discovery<string | undefined>>();
  private readonly closing = new AbortController();
  readonly helper: PythonHelper;

  constructor(
    private readonly collections: Collections,
    private readonly settings: PluginSettings,
    private readonly ansible: AnsibleInstallation | undefined,
    warn: (message: string) => void,
  ) {
    this.helper = new PythonHelper(collections, ansible, warn);
    setMaxListeners(0, this.closing.signal);
  }

  addHome(folder: string): void {
    if (this.homes.has(folder)) return;
    this.homes.add(folder);
    this.own = this.discoverOwn();
    this.existing.clear();
    this.overriding.clear();
  }

  /** Whether there may be plugins to run, but no Ansible to run them. */
  async lacksAnsible(): Promise<boolean> {
    if (this.ansible) return false;
    return (
      this.collections.roots().length > 0 ||
      Object.values(await this.own.load()).some(({ folders }) => folders.length > 0)
    );
  }

  /** Whether any of the user's own plugin files cannot be imported. */
  async hasFaultyFile(): Promise<boolean> {
    if (!this.ansible) return false;
    for (const [kind, { files }] of Object.entries(await this.own.load()))
      for (const path of files.keys()) if ((await this.faultOf(kind as FunctionKind, path)) !== undefined) return true;
    return false;
  }

  filter(name: string): TemplateFunction | undefined {
    return this.applying('filter', name);
  }

  test(name: string): TemplateFunction | undefined {
    return this.applying('test', name);
  }

  lookup(name: string): Lookup | undefined {
    if (!this.exists('lookup', name)) return undefined;
    return (terms, named, context) => listed(this.call('lookup', name, terms, named, context) ?? []);
  }

  /** Starts Python only if the files do not tell. Throws if the plugin may well exist, but Ansible is not installed. */
  exists(kind: FunctionKind, name: string): boolean {
    return PLUGIN_NAME.test(name) && discoveryIn(this.existing, `${kind} ${name}`, () => this.search(kind, name)).get();
  }

  /** As in Ansible, a plugin beside the playbook or in a role goes before a built-in one of its short name. */
  overrides(kind: FunctionKind, name: string): boolean {
    if (this.own.get()[kind].files.size === 0 || !/^\w+$/.test(name)) return false;
    return discoveryIn(this.overriding, `${kind} ${name}`, () => this.isOwn(kind, name)).get();
  }

  /** Ends the helpers. */
  close(): void {
    this.closing.abort();
    this.helper.close();
  }

  private applying(kind: 'filter' | 'test', name: string): TemplateFunction | undefined {
    if (!this.exists(kind, name)) return undefined;
    return (input, positional, named, context) => this.call(kind, name, [input, ...positional], named, context);
  }

  private discoverOwn(): Discovery<Record<FunctionKind, OwnPlugins>> {
    const read = async (kind: FunctionKind): Promise<OwnPlugins> => {
      const beside = [...this.homes].map((home) => join(home, `${kind}_plugins`));
      const folders = await filterPaths([...beside, ...this.settings[`${kind}Plugins`]]);
      const paths = (await Promise.all(folders.map((folder) => globFiles(join(folder, '*.py'))))).flat();
      const files = await Promise.all(
        paths.map(async (path) => [path, (await readControllerFile(path)).toString()] as const),
      );
      return { folders, files: new Map(files) };
    };
    return new Discovery(async () => {
      const [filter, test, lookup] = await Promise.all([read('filter'), read('test'), read('lookup')]);
      return { filter, test, lookup };
    });
  }

  /** The user's files that may define a name: a lookup's is called so, and a filter's or test's has it as a key. */
  private async filesNaming(kind: FunctionKind, name: string): Promise<string[]> {
    const asKey = new RegExp(`(['"])${name}\\1\\s*[:\\]]|\\b${name}=`);
    return [...(await this.own.load())[kind].files]
      .filter(([path, source]) => (kind === 'lookup' ? basename(path) === `${name}.py` : asKey.test(source)))
      .map(([path]) => path);
  }

  private async isOwn(kind: FunctionKind, name: string): Promise<boolean> {
    const files = await this.filesNaming(kind, name);
    return files.length > 0 && (kind === 'lookup' || files.includes((await this.locate(kind, name)) ?? ''));
  }

  private async search(kind: FunctionKind, name: string): Promise<boolean> {
    const { collection = BUILTIN, rest = name } = splitQualified(name) ?? {};
    const isShort = collection === BUILTIN || collection === 'ansible.legacy';
    const isPossible = isShort
      ? this.ansible || (await this.filesNaming(kind, rest)).length > 0
      : this.collections.folder(collection);
    if (!isPossible) return false;
    requireAnsibleForPlugin(this.ansible, `The Python ${kind} '${name}'`);
    const hasOwnFile = isShort
      ? kind === 'lookup' && (await this.isOwn(kind, name))
      : (await this.collections.resolvePlugin(kind, name)).path;
    const isFound = Boolean(hasOwnFile) || (await this.locate(kind, name)) !== undefined;
    const suspects = isShort && (kind === 'lookup' || !isFound) ? await this.filesNaming(kind, rest) : [];
    for (const path of suspects) {
      const fault = await this.faultOf(kind, path);
      if (fault === undefined) continue;
      throw new PluginRefusal(`The Python ${kind} '${name}' cannot run: ${fault}`, {
        hint: `Mend ${path}, or install what it imports.`,
      });
    }
    return isFound;
  }

  private faultOf(kind: FunctionKind, path: string): Promise<string | undefined> {
    return discoveryIn(this.faults, path, async () => {
      const fault = await this.request(
        kind,
        basename(path, '.py'),
        { do: 'functions.fault', path },
        this.closing.signal,
      );
      return fault === null ? undefined : str(fault);
    }).load();
  }

  private async locate(kind: FunctionKind, name: string): Promise<string | undefined> {
    const { folders } = (await this.own.load())[kind];
    return discoveryIn(this.located, JSON.stringify([kind, name, folders]), async () => {
      // Every host shares the answer, so no one task's timeout may end the search.
      const path = await this.request(kind, name, { do: 'functions.locate' }, this.closing.signal);
      return path === null ? undefined : str(path);
    }).load();
  }

  private call(
    kind: FunctionKind,
    name: string,
    positional: Value[],
    named: NamedArguments,
    context: CallContext,
  ): Value {
    const args = new Exact(toPython(new Map<string, Value>().set('positional', positional).set('named', named)));
    const playbookFolder = str(context.variable('playbook_dir') ?? process.cwd());
    const variables = new RemoteVariables(context.view());
    return context.wait(async ({ signal, evaluate }) => {
      const answer = (question: Dict): Promise<Value> => evaluate(() => variables.answer(question));
      return fromPython(
        await this.request(kind, name, { do: 'functions.call', arguments: args, playbookFolder }, signal, answer),
      );
    });
  }

  private async request(
    kind: FunctionKind,
    name: string,
    details: PlainObject,
    signal: AbortSignal,
    answer?: Answerer,
  ): Promise<Value> {
    requireAnsible(this.ansible, `The Python ${kind} '${name}'`);
    const { folders } = (await this.own.load())[kind];
    return this.helper.request({ ...details, kind, name, folders }, signal, answer);
  }
}
