import { ParseError, type Position } from '../errors.ts';
import { didYouMean } from '../suggest.ts';
import { type Data, type DataMap, positionOf, writtenText } from '../values/data.ts';
import type { Key } from '../values/value.ts';
import type { GraphOptions, Group, HostGraph } from './graph.ts';
import { expandHosts } from './host-names.ts';

const SECTIONS = ['hosts', 'children', 'vars'];

/** Adds a YAML or JSON inventory, a mapping of groups, to the graph. */
export function readGroups(groups: DataMap, graph: HostGraph, warn: GraphOptions['warn'], parent?: Group): void {
  for (const [key, definition] of groups) {
    const position = positionOf(groups, key);
    const group = graph.addGroup(nameOf(key, 'group', position), position);
    if (definition !== null && !(definition instanceof Map)) {
      throw new ParseError(`The group '${group.name}' must be a mapping with hosts, children or vars.`, {
        position,
        hint: "Put its hosts under 'hosts:', each followed by a colon.",
      });
    }
    if (definition) readGroup(group, definition, graph, warn);
    if (parent) graph.addChild(parent, group, position);
  }
}

function readGroup(group: Group, definition: DataMap, graph: HostGraph, warn: GraphOptions['warn']): void {
  for (const [key, content] of definition) {
    const position = positionOf(definition, key);
    const section = String(key);
    if (!SECTIONS.includes(section)) {
      const hint = didYouMean(section, SECTIONS) ?? 'A group holds only hosts, children and vars.';
      warn(`'${section}' in the group '${group.name}' is skipped. ${hint}`, position);
      continue;
    }
    const entries = entriesOf(content, `'${section}' of the group '${group.name}'`, position);
    if (section === 'vars') graph.setGroupVariables(group, entries);
    else if (section === 'children') readGroups(entries, graph, warn, group);
    else readHosts(entries, group, graph);
  }
}

function readHosts(hosts: DataMap, group: Group, graph: HostGraph): void {
  for (const [key, given] of hosts) {
    const position = positionOf(hosts, key);
    const { names, port } = expandHosts(nameOf(key, 'host', position), position);
    const values = given === null || given === '' ? new Map() : given;
    if (!(values instanceof Map)) {
      throw new ParseError(`The variables of the host '${key}' must be a mapping.`, {
        position,
        hint: "Write each on a line of its own below the host, as 'name: value' with a plain space after the colon.",
      });
    }
    for (const name of names) graph.setHostVariables(graph.addHost(name, group, port, position), values);
  }
}

/** A lone name stands for a mapping with that one key. */
function entriesOf(content: Data, subject: string, position: Position | undefined): DataMap {
  if (content instanceof Map) return content;
  if (content === null) return new Map();
  const name = writtenText(content);
  if (name !== undefined && !/\s/.test(name)) return new Map([[name, null]]);
  throw new ParseError(`${subject} must be a mapping.`, {
    position,
    hint: "Write one name a line, followed by a colon and without a leading '-'.",
  });
}

function nameOf(key: Key, what: 'host' | 'group', position: Position | undefined): string {
  if (typeof key === 'string') return key;
  throw new ParseError(`The ${what} name ${key} is not text.`, { position, hint: 'Put it in quotes.' });
}
