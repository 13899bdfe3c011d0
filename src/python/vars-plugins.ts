import { join } from 'node:path';
import { readControllerFile } from '../controller/files.ts';
import { messageOf, UserError } from '../errors.ts';
import type { Entity, VariablePlugins } from '../inventory/contract.ts';
import type { Collections } from '../playbook/collections.ts';
import type { Settings } from '../playbook/settings.ts';
import { visitParts } from '../template/secrecy.ts';
import { asList } from '../values/callable.ts';
import { type Data, type DataMap, EncryptedText, TemplateText } from '../values/data.ts';
import { markThroughout, SECRET, untraced } from '../values/origin.ts';
import { Exact } from '../values/plain.ts';
import { str } from '../values/python.ts';
import type { Dict, Value } from '../values/value.ts';
import type { UserFiles } from '../vars/files.ts';
import type { VariableLayer } from '../vars/layer.ts';
import { PluginRefusal, PythonHelper, requireAnsibleForPlugin } from './helper.ts';
import type { AnsibleInstallation } from './installation.ts';
import { pluginsIn } from './plugin-folders.ts';
import { tagged, toPython } from './plugins-values.ts';
import { TextTrust } from './text-trust.ts';

const VARIABLE_FILES = /^(ansible\.(builtin|legacy)\.)?host_group_vars$/;
/** All that it gives was encrypted. */
const DECRYPTING = 'community.sops.sops';

export interface VarsPluginSetting {
  readonly settings: Pick<Settings, 'varsPlugins' | 'varsPluginsEnabled'>;
  readonly ansible: AnsibleInstallation | undefined;
  readonly files: UserFiles;
  collections(playbookFolder: string): Collections;
  markSecret(text: string): void;
  warn(message: string): void;
}

function unrendered(data: Data): Value {
  if (data instanceof TemplateText) return tagged('template', data.source);
  if (data instanceof EncryptedText) return data.ciphertext;
  if (Array.isArray(data)) return data.map(unrendered);
  if (!(data instanceof Map)) return toPython(data);
  return tagged(
    'dict',
    [...data].map(([key, item]) => [key, unrendered(item)]),
  );
}

/** The vars plugins that the settings enable, and those in `vars_plugins` folders. */
export class PythonVarsPlugins implements VariablePlugins {
  readonly readsFiles: boolean;
  /** The run has the rules of 2.18, whichever Ansible is installed. */
  isClassic = false;
  private readonly enabled: readonly string[];
  private readonly checked = new Map<string, Promise<string[]>>();
  private readonly folders: string[] = [];
  private readonly helper: PythonHelper;
  private readonly decrypted = new Set<string>();
  private configured: Promise<string[]> | undefined;
  private playbookFolder: string | undefined;

  constructor(private readonly setting: VarsPluginSetting) {
    const { varsPluginsEnabled } = setting.settings;
    this.readsFiles = varsPluginsEnabled.some((name) => VARIABLE_FILES.test(name));
    this.enabled = varsPluginsEnabled.filter((name) => !VARIABLE_FILES.test(name));
    const roots = (): string[] => setting.collections(this.playbookFolder ?? process.cwd()).roots();
    this.helper = new PythonHelper({ roots }, setting.ansible, setting.warn);
  }

  check(home: string): Promise<string[]> {
    this.playbookFolder ??= home;
    const checked = this.checked.get(home) ?? this.usable([join(home, 'vars_plugins')], []);
    this.checked.set(home, checked);
    return checked;
  }

  async addHome(home: string | undefined): Promise<void> {
    const use = (folders: readonly string[]): void =>
      void this.folders.push(...folders.filter((folder) => !this.folders.includes(folder)));
    if (home !== undefined) use(await this.check(home));
    this.configured ??= this.usable(this.setting.settings.varsPlugins, this.enabled);
    use(await this.configured);
  }

  close(): void {
    this.helper.close();
  }

  get version(): number {
    return this.folders.length + this.enabled.length;
  }

  async layers(path: string, entities: readonly Entity[], stage: string): Promise<(VariableLayer | undefined)[]> {
    const { playbookFolder, folders, helper, setting } = this;
    let hasDecrypted = false;
    const decrypt = async (question: Dict): Promise<Value> => {
      const content = await setting.files.vault.decrypt(str(question.get('text') ?? ''));
      this.decrypted.add(content.toString());
      hasDecrypted = true;
      return new Map([['value', content.toString('base64')]]);
    };
    const described = entities.map((entity) => ({ ...entity, variables: new Exact(unrendered(entity.variables)) }));
    const request = { do: 'vars_plugins.get', path, entities: described, stage, folders, playbookFolder };
    const names = entities.map(({ name }) => name).join(', ');
    const answers = await helper.request(request, undefined, decrypt).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      throw new UserError(`A vars plugin failed for ${names} in ${path}: ${messageOf(error)}`, { hint: error.hint });
    });
    const trust = new TextTrust(helper.trustsUnmarkedText || this.isClassic);
    // `add_host` may have made them of what a host returned.
    for (const { variables } of entities) trust.noteSent(variables as Dict);
    return asList(answers).map((answer) => {
      if (answer === null) return undefined;
      const values = untraced(trust.toData(answer));
      if (!(values instanceof Map)) throw new UserError(`A vars plugin gave no dictionary for ${names}.`);
      if (hasDecrypted || this.enabled.includes(DECRYPTING) || this.quotesVault(values)) this.markSecret(values);
      return { label: `a vars plugin, for ${names}`, values };
    });
  }

  /** A plugin may keep what it has decrypted for one host, and answer for the next from that. */
  private quotesVault(values: DataMap): boolean {
    let quotes = false;
    visitParts(values as Dict, (part, _isSecret, isKey) => {
      const isText = typeof part === 'string' || (typeof part === 'bigint' && part > 999n);
      // Quotes and line breaks are written in other ways in the file.
      const words = isText && !isKey && String(part).length >= 4 && String(part).match(/[\p{L}\d]+/gu);
      if (words) quotes ||= [...this.decrypted].some((text) => words.every((word) => text.includes(word)));
    });
    return quotes;
  }

  private markSecret(values: DataMap): void {
    markThroughout(values, SECRET);
    visitParts(values as Dict, (part, _isSecret, isKey) => {
      if (!isKey) this.setting.markSecret(typeof part === 'string' ? part : '');
    });
  }

  /** A file that is no plugin, or one that runs only where it is enabled, needs neither Python nor its libraries. */
  private async isDormant(name: string, path: string): Promise<boolean> {
    if (this.enabled.some((each) => each.replace(/^ansible\.legacy\./, '') === name)) return false;
    const source = (await readControllerFile(path)).toString();
    return !/VarsModule|import \*/.test(source) || /^\s+REQUIRES_ENABLED\s*=\s*True\b/m.test(source);
  }

  /** The folders, if there are plugins. One that cannot run is refused, since hosts would get other variables without it. */
  private async usable(folders: readonly string[], named: readonly string[]): Promise<string[]> {
    const files = await pluginsIn(folders);
    for (const [name, path] of files) if (await this.isDormant(name, path)) files.delete(name);
    const names = [...files.keys(), ...named];
    if (names.length === 0) return [];
    requireAnsibleForPlugin(this.helper.ansible, `The vars plugin ${names[0]}`);
    for (const name of names) {
      // By its path, since Ansible would go on using a folder that was only to be checked.
      const path = files.get(name);
      const how = path
        ? { do: 'functions.fault', kind: 'vars', path }
        : { do: 'vars_plugins.fault', folders: this.folders };
      const fault = await this.helper.request({ ...how, name });
      if (fault === null) continue;
      throw new PluginRefusal(`The vars plugin ${name} cannot run: ${str(fault)}`, {
        hint: "Mend or install it, or take it out of 'vars_plugins' and the vars_plugins_enabled setting.",
      });
    }
    return [...folders];
  }
}
