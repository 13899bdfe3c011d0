import { dirname, extname, join } from 'node:path';
import { readControllerFile, statPath, visibleEntries } from '../controller/files.ts';
import { ParseError, UserError } from '../errors.ts';
import { isVaultFile } from '../formats/vault.ts';
import { loadYaml } from '../formats/yaml-load.ts';
import { compileRegex } from '../regex/regex.ts';
import { type Data, type DataMap, dig, positionOf } from '../values/data.ts';
import type { Key } from '../values/value.ts';
import type { UserFiles } from '../vars/files.ts';
import { type GraphOptions, type HostGraph, originLayer } from './graph.ts';
import { expandHosts, splitPort } from './host-names.ts';
import { readIni } from './ini.ts';
import { readGroups } from './yaml.ts';

export interface SourceOptions extends GraphOptions {
  readonly files: UserFiles;
  readonly inventoryIgnoreExtensions: readonly string[];
  readonly inventoryEnabled: readonly string[];
  readonly inventoryIgnorePatterns: readonly string[];
  /** What `ansible-inventory --list --export` prints for a source that needs a plugin, after the earlier ones. */
  exportWithAnsible(source: string, earlier: readonly string[]): Promise<string>;
  tomlAsJson(text: string, file: string): Promise<string>;
}

const NOT_SOURCES = ['group_vars', 'host_vars', 'vars_plugins'];
const YAML_EXTENSIONS = ['.yml', '.yaml', '.json'];
const EXECUTABLE = 0o111;

/** Reads sources, one after the other, into a graph. */
export class SourceReader {
  private readonly done: string[] = [];

  constructor(
    private readonly graph: HostGraph,
    private readonly options: SourceOptions,
  ) {}

  async read(source: string): Promise<void> {
    const stat = await statPath(source);
    if (stat?.isDirectory()) {
      for (const name of await visibleEntries(source)) if (!this.isIgnored(name)) await this.read(join(source, name));
      return;
    }
    this.graph.origin = originLayer(source, stat ? dirname(source) : null);
    if (stat) await this.readFile(source, stat.isFile() && (stat.mode & EXECUTABLE) !== 0);
    else this.readHostList(source);
    this.done.push(source);
  }

  private isIgnored(name: string): boolean {
    return (
      NOT_SOURCES.includes(name) ||
      this.options.inventoryIgnoreExtensions.some((ending) => name.endsWith(ending)) ||
      this.options.inventoryIgnorePatterns.some((pattern) => compileRegex(pattern).search(name))
    );
  }

  private readHostList(source: string): void {
    if (!source.includes(',')) {
      throw new UserError(`The inventory ${source} does not exist.`, {
        hint: "Give a file, a folder, or hosts with a comma after them, as in -i 'node1,'.",
      });
    }
    const reader = this.options.inventoryEnabled.find((plugin) => plugin.endsWith('host_list'));
    for (const written of source.split(',').map((item) => item.trim())) {
      const { name, port } = splitPort(written);
      for (const host of reader?.endsWith('advanced_host_list') ? expandHosts(written).names : [name])
        if (host && !this.graph.hosts.has(host)) this.graph.addHost(host, this.graph.ungrouped, port);
    }
  }

  private async readFile(path: string, executable: boolean): Promise<void> {
    // Shared folders of virtual machines mark every file as executable, so the mode alone does not make a script.
    if (executable && isProgram(await readControllerFile(path))) {
      await (await import('./script.ts')).readScript(path, this.graph, this.options.warn);
    } else if (extname(path) === '.toml' && isVaultFile(await readControllerFile(path))) {
      await this.readEncryptedToml(path);
    } else if (
      extname(path) === '.toml' ||
      namesPlugin(await this.options.files.parse(path, (text) => this.readText(text, path)))
    ) {
      const output = await this.options.exportWithAnsible(path, this.done);
      (await import('./script.ts')).readExport(output, path, this.graph);
    }
  }

  /** `ansible-inventory` gets no vault password, so this one is read as the YAML inventory that it resembles. */
  private async readEncryptedToml(path: string): Promise<void> {
    const { files, tomlAsJson, warn } = this.options;
    const json = await tomlAsJson((await files.read(path)).toString(), path);
    await files.parse(path, () => {
      const groups = loadYaml(json, path) as DataMap;
      for (const group of groups.values()) {
        const children = dig(group, 'children');
        if (Array.isArray(children))
          (group as DataMap).set('children', new Map(children.map((name) => [name as Key, null])));
      }
      readGroups(groups, this.graph, warn);
      return groups;
    });
  }

  /** Returns what the text holds. The configuration of a plugin adds nothing to the graph. */
  private readText(text: string, path: string): Data {
    if (isYaml(text, path)) {
      const data = loadYaml(text, path, this.options.warn) ?? new Map();
      if (!(data instanceof Map)) throw notGroups(data, path);
      if (!namesPlugin(data)) readGroups(data, this.graph, this.options.warn);
      return data;
    }
    if (!text.startsWith('#!')) return readIni(text, path, this.graph);
    throw new ParseError(`${path} looks like an inventory script, but is not executable.`, {
      hint: `Run: chmod +x ${path}`,
    });
  }
}

function namesPlugin(data: Data): boolean {
  return typeof dig(data, 'plugin') === 'string';
}

function isProgram(content: Buffer): boolean {
  return content.toString('latin1', 0, 2) === '#!' || content.includes(0);
}

/** As in Ansible, the content decides and not only the name: `hosts` may be YAML, and `hosts.yml` INI. */
function isYaml(text: string, path: string): boolean {
  const first = /^[ \t]*([^\s#;].*)/m.exec(text)?.[1] ?? '';
  if (/^(?:---|%YAML|\{|- |["'].*["']\s*:(?:\s|$))/.test(first)) return true;
  const startsWithKey = /^[^\s=[]*[^\s=[:]\s*:(?:\s|$)/.test(first);
  return startsWithKey && (YAML_EXTENSIONS.includes(extname(path)) || !/^\[\S+\]\s*$/m.test(text));
}

function notGroups(data: Data, file: string): ParseError {
  return new ParseError('A YAML inventory must be a mapping of groups.', {
    position: (Array.isArray(data) && positionOf(data)) || { file, line: 1, column: 1 },
    hint: "Start with 'all:', and put 'hosts:' and 'children:' below it. Was a playbook given to -i?",
  });
}
