import { messageOf, ParseError } from '../errors.ts';
import { JsonReader } from '../formats/json-reader.ts';
import { type Data, type DataMap, writtenText } from '../values/data.ts';
import type { Group, Host, HostGraph } from './graph.ts';

/** What an inventory script or `ansible-inventory --list` prints: groups by name, and `_meta.hostvars`. */
export class Listing {
  private readonly groups: DataMap;

  constructor(
    output: string,
    private readonly source: string,
  ) {
    this.groups = this.parse(output);
  }

  /** Absent where the script has to be asked about each host. */
  get hostVariables(): DataMap | undefined {
    const hostvars = this.mapping(this.groups.get('_meta') ?? null, '_meta').get('hostvars');
    return hostvars === undefined || hostvars === null ? undefined : this.mapping(hostvars, '_meta.hostvars');
  }

  /** Adds the groups and their hosts, and returns those hosts. */
  addTo(graph: HostGraph): Set<Host> {
    const hosts = new Set<Host>();
    for (const [key, given] of this.groups) {
      if (key === '_meta') continue;
      const group = graph.addGroup(String(key));
      const definition = definitionOf(group, given);
      for (const name of this.names(definition, 'hosts', group)) hosts.add(graph.addHost(name, group));
      graph.setGroupVariables(group, this.mapping(definition.get('vars') ?? null, `${group.name}.vars`));
      for (const name of this.names(definition, 'children', group)) graph.addChild(group, graph.addGroup(name));
    }
    return hosts;
  }

  /** The program is the user's own, so its text may hold templates, as in Ansible. */
  parse(output: string): DataMap {
    const position = { file: this.source, line: 1, column: 1 };
    try {
      return this.mapping(new JsonReader(output, () => position).document(), 'its output');
    } catch (error) {
      throw new ParseError(`The inventory ${this.source} did not print a JSON object: ${messageOf(error)}`, {
        hint: 'Run it with --list to see what it prints. Messages belong on stderr.',
      });
    }
  }

  mapping(data: Data, subject: string): DataMap {
    if (data === null || data instanceof Map) return data ?? new Map();
    throw new ParseError(`In the inventory ${this.source}, ${subject} must be a mapping.`);
  }

  private names(definition: DataMap, section: 'hosts' | 'children', group: Group): string[] {
    const given = definition.get(section) ?? [];
    const names = Array.isArray(given) ? given.map(writtenText) : [undefined];
    if (names.every((name) => name !== undefined)) return names;
    throw new ParseError(`In the inventory ${this.source}, ${group.name}.${section} must be a list of names.`);
  }
}

/** A list is the group's hosts. A mapping with no known section is one host, named as the group, and its variables. */
function definitionOf(group: Group, given: Data): DataMap {
  if (!(given instanceof Map)) return new Map([['hosts', given]]);
  if (['hosts', 'vars', 'children'].some((section) => given.has(section))) return given;
  return new Map(Object.entries<Data>({ hosts: [group.name], vars: given }));
}
