import { readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { UserError } from '../errors.ts';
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
import { asDict } from '../values/callable.ts';
import { globFiles } from '../values/paths.ts';
import { dictFromPlain, Exact, type PlainObject } from '../values/plain.ts';
import { str } from '../values/python.ts';
import type { Value } from '../values/value.ts';
import { compareVersions } from '../values/versions.ts';
import { statPath } from '../vars/files.ts';
import { findAnsible, requireAnsible } from './installation.ts';
import { HelperProcess } from './plugins-process.ts';
import { fromPython, RemoteVariables, toPython } from './plugins-values.ts';

/** A name may come from data, as in `map(name)`, and the helper writes it into a template. */
const PLUGIN_NAME = /^[A-Za-z_][\w-]*(?:\.[\w-]+)*$/;

const KINDS: readonly FunctionKind[] = ['filter', 'test', 'lookup'];

type PluginSettings = Pick<Settings, `${FunctionKind}Plugins`>;

/** The filters, tests and lookups that exist only in Python, run by the user's own Ansible. */
export class PythonPlugins implements PluginSource {
  /** The playbook's folder and those of its roles. As in Ansible, a role's plugins serve the whole run. */
  private readonly homes = new Set<string>();
  private readonly existing = new Map<string, boolean>();
  private readonly overriding = {
    filter: new Map<string, boolean>(),
    test: new Map<string, boolean>(),
    lookup: new Map<string, boolean>(),
  };
  private readonly ownFiles = new Map<FunctionKind, string[]>();
  /** One, and a further one for each plugin that runs while another waits for a variable. */
  private readonly idle: HelperProcess[] = [];

  constructor(
    private readonly collections: Collections,
    private readonly settings: PluginSettings,
    private readonly warn: (message: string) => void,
  ) {}

  addHome(folder: string): void {
    if (this.homes.has(folder)) return;
    this.homes.add(folder);
    if (!KINDS.some((kind) => statPath(join(folder, `${kind}_plugins`)))) return;
    for (const cache of [this.existing, this.ownFiles, ...Object.values(this.overriding)]) cache.clear();
  }

  /** Whether there may be plugins to run, but no Ansible to run them. */
  get lacksAnsible(): boolean {
    return (
      !findAnsible() && (this.collections.roots().length > 0 || KINDS.some((kind) => this.folders(kind).length > 0))
    );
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
    const key = `${kind} ${name}`;
    const exists = this.existing.get(key) ?? (PLUGIN_NAME.test(name) && this.search(kind, name));
    this.existing.set(key, exists);
    return exists;
  }

  /** As in Ansible, a plugin beside the playbook or in a role goes before a built-in one of its short name. */
  overrides(kind: FunctionKind, name: string): boolean {
    let overrides = this.overriding[kind].get(name);
    if (overrides === undefined) {
      const files = /^\w+$/.test(name) ? this.filesNaming(kind, name) : [];
      overrides = files.length > 0 && (kind === 'lookup' || files.includes(this.locate(kind, name) ?? ''));
      this.overriding[kind].set(name, overrides);
    }
    return overrides;
  }

  private applying(kind: 'filter' | 'test', name: string): TemplateFunction | undefined {
    if (!this.exists(kind, name)) return undefined;
    return (input, positional, named, context) => this.call(kind, name, [input, ...positional], named, context);
  }

  private folders(kind: FunctionKind): string[] {
    return [...[...this.homes].map((home) => join(home, `${kind}_plugins`)), ...this.settings[`${kind}Plugins`]].filter(
      statPath,
    );
  }

  /** The user's files that may define a name: a lookup's is called so, and a filter's or test's has it as a key. */
  private filesNaming(kind: FunctionKind, name: string): string[] {
    const files = this.ownFiles.get(kind) ?? this.folders(kind).flatMap((folder) => globFiles(join(folder, '*.py')));
    this.ownFiles.set(kind, files);
    if (kind === 'lookup') return files.filter((file) => file === join(dirname(file), `${name}.py`));
    const asKey = new RegExp(`(['"])${name}\\1\\s*[:\\]]|\\b${name}=`);
    return files.filter((file) => asKey.test(readFileSync(file, 'utf8')));
  }

  private search(kind: FunctionKind, name: string): boolean {
    const { collection = BUILTIN, rest = name } = splitQualified(name) ?? {};
    const isShort = collection === BUILTIN || collection === 'ansible.legacy';
    if (isShort ? !findAnsible() && this.filesNaming(kind, rest).length === 0 : !this.collections.folder(collection))
      return false;
    requireAnsible(`The Python ${kind} '${name}'`);
    const hasOwnFile = isShort
      ? kind === 'lookup' && this.overrides(kind, name)
      : this.collections.resolvePlugin(kind, name).path;
    return Boolean(hasOwnFile) || this.locate(kind, name) !== undefined;
  }

  private locate(kind: FunctionKind, name: string): string | undefined {
    const path = this.request(kind, name, { do: 'locate' });
    return path === null ? undefined : str(path);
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
    return fromPython(this.request(kind, name, { do: 'call', arguments: args, playbookFolder }, variables));
  }

  private request(kind: FunctionKind, name: string, details: PlainObject, variables?: RemoteVariables): Value {
    const helper = this.idle.pop() ?? this.start(`The Python ${kind} '${name}'`);
    return this.converse(helper, { ...details, kind, name, folders: this.folders(kind) }, variables);
  }

  private converse(helper: HelperProcess, request: PlainObject, variables?: RemoteVariables): Value {
    let reply = asDict(helper.exchange(dictFromPlain(request)));
    for (let question = reply.get('question'); question; question = reply.get('question')) {
      reply = asDict(helper.exchange(variables?.answer(asDict(question)) ?? []));
    }
    if (request.do !== 'start') this.idle.push(helper);
    for (const [, warning = ''] of str(reply.get('printed') ?? '').matchAll(/^\[WARNING\]: (.*(?:\n(?!\[).+)*)/gm))
      this.warn(warning);
    if (reply.has('error')) throw new UserError(str(reply.get('error') ?? ''));
    return reply.get('result') ?? null;
  }

  private start(need: string): HelperProcess {
    const { python, version } = requireAnsible(need);
    const helper = new HelperProcess(python, {
      ANSIBLE_COLLECTIONS_PATH: this.collections.roots().map(dirname).join(delimiter),
      ANSIBLE_DEPRECATION_WARNINGS: '0',
      ANSIBLE_NOCOLOR: '1',
      ANSIBLE_FORCE_COLOR: '0',
      // Without it, an older Ansible would hand the result back as text.
      ...(compareVersions(version, '2.19') < 0 && { ANSIBLE_JINJA2_NATIVE: '1' }),
    });
    this.converse(helper, { do: 'start' });
    return helper;
  }
}
