import { UserError } from '../errors.ts';
import { ALL, type Group, PRIORITY_VARIABLE } from '../inventory/graph.ts';
import type { LoadedInventory } from '../inventory/load.ts';
import { didYouMean } from '../suggest.ts';
import { mapLeaves } from '../template/secrecy.ts';
import { type Data, EncryptedText, TemplateText } from '../values/data.ts';
import { mergeDicts } from '../values/merge.ts';
import { dictFromPlain } from '../values/plain.ts';
import { str } from '../values/python.ts';
import type { Dict, Value } from '../values/value.ts';
import type { VariableLayer } from '../vars/layer.ts';

export interface ViewOptions {
  /** Keep each variable with the group or host that defines it, in place of giving every host all of its own. */
  readonly exported: boolean;
  readonly merges: boolean;
  readonly playbookFolders: readonly string[];
  /** The hosts that `--limit` lets through. */
  readonly hosts: ReadonlySet<string>;
  /** Hides what came from vault files. */
  mask(value: Value): Value;
}

const LOOKS_LIKE_TEMPLATE = /\{[{%#]/;

/** An inventory in the shapes that `ansible-inventory` prints. Templates are shown as written. */
export class InventoryViews {
  constructor(
    private readonly inventory: LoadedInventory,
    private readonly options: ViewOptions,
  ) {}

  host(name: string): Dict {
    const { inventory, options } = this;
    const host = inventory.graph.hosts.get(name);
    const layers = options.exported
      ? [...(host?.layers ?? []), ...inventory.fileLayers('host_vars', [name], options.playbookFolders)]
      : inventory.layers(name, options.playbookFolders);
    return this.combine(layers.filter((layer) => layer !== host?.origin));
  }

  /** The JSON of an inventory script. */
  list(): Dict {
    const groups = [...this.inventory.graph.groups.values()].map((group): [string, Dict] => {
      const children = [...group.children].map((child) => child.name);
      const vars = this.options.exported ? this.groupVariables(group) : undefined;
      return [group.name, withoutEmpty({ hosts: this.hostsOf(group), children, vars })];
    });
    const hostvars = [...this.options.hosts].map((name): [string, Dict] => [name, this.host(name)]);
    const filled = (entries: [string, Dict][]) => new Map<string, Value>(entries.filter(([, dict]) => dict.size > 0));
    return filled(groups).set('_meta', dictFromPlain({ hostvars: filled(hostvars), profile: 'inventory_legacy' }));
  }

  /** A YAML inventory. A host or group that is listed twice has its content the first time. */
  tree(): Dict {
    const seen = new Set<Group | string>();
    const isFirst = (item: Group | string) => seen.size < seen.add(item).size;
    const entriesOf = (groups: Iterable<Group>): Dict =>
      new Map(
        [...groups].flatMap((group): [string, Dict][] => {
          if (!isFirst(group)) return [[group.name, new Map()]];
          const children = entriesOf(group.children);
          const hosts = new Map(this.hostsOf(group).map((name) => [name, isFirst(name) ? this.host(name) : new Map()]));
          const content = withoutEmpty({
            children,
            hosts,
            vars: this.options.exported ? this.groupVariables(group) : undefined,
          });
          return content.size > 0 ? [[group.name, content]] : [];
        }),
      );
    return entriesOf([this.inventory.graph.all]);
  }

  graph(name: string, withVariables: boolean): string[] {
    const { groups } = this.inventory.graph;
    const top = groups.get(name);
    if (!top) throw new UserError(`There is no group '${name}'.`, { hint: didYouMean(name, groups.keys()) });
    const line = (text: string, depth: number) => (depth === 0 ? text : `${'  |'.repeat(depth)}--${text}`);
    const variableLines = (variables: () => Dict, depth: number) =>
      withVariables ? [...variables()].map(([key, value]) => line(`{${key} = ${str(value)}}`, depth)).sort() : [];
    const draw = (group: Group, depth: number): string[] => [
      line(`@${group.name}:`, depth),
      ...[...group.children].flatMap((child) => draw(child, depth + 1)),
      ...this.hostsOf(group).flatMap((host) => [
        line(host, depth + 1),
        ...variableLines(() => this.host(host), depth + 2),
      ]),
      ...variableLines(() => this.groupVariables(group), depth + 1),
    ];
    return draw(top, 0);
  }

  private hostsOf(group: Group): string[] {
    const names = group.name === ALL ? [] : [...group.hosts].map((host) => host.name);
    return names.filter((name) => this.options.hosts.has(name));
  }

  private groupVariables(group: Group): Dict {
    const files = this.inventory.fileLayers('group_vars', [group.name], this.options.playbookFolders);
    const variables = this.combine([...group.layers, ...files]);
    return group.priority === 1 ? variables : variables.set(PRIORITY_VARIABLE, BigInt(group.priority));
  }

  private combine(layers: readonly VariableLayer[]): Dict {
    const recursive = this.options.merges;
    return layers.reduce<Dict>(
      (all, layer) => mergeDicts(all, this.options.mask(mapLeaves(layer.values, shown)) as Dict, { recursive }),
      new Map(),
    );
  }
}

function withoutEmpty(sections: Record<string, Dict | string[] | undefined>): Dict {
  const isFilled = (section: Dict | string[] | undefined) => (Array.isArray(section) ? section.length : section?.size);
  return dictFromPlain(Object.fromEntries(Object.entries(sections).filter(([, section]) => isFilled(section))));
}

/** What stands for the markers in YAML, where they would be read back as mappings. */
export const MARKER_TAGS: ReadonlyMap<Value, string> = new Map([
  ['__ansible_vault', '!vault'],
  ['__ansible_unsafe', '!unsafe'],
]);

/** With Ansible's JSON markers, so that reading the output back evaluates and decrypts what the original did. */
function shown(data: Data): Value {
  if (data instanceof TemplateText) return data.source;
  if (data instanceof EncryptedText) return dictFromPlain({ __ansible_vault: data.ciphertext });
  if (typeof data === 'string' && LOOKS_LIKE_TEMPLATE.test(data)) return dictFromPlain({ __ansible_unsafe: data });
  return data as Value;
}
