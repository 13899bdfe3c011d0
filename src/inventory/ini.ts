import { messageOf, ParseError, type Position } from '../errors.ts';
import { splitWords } from '../formats/words.ts';
import { didYouMean } from '../suggest.ts';
import { authored, type Data, type DataMap, rememberPositions } from '../values/data.ts';
import { parseLiteral } from '../values/literal.ts';
import { markThroughout, WRITTEN } from '../values/origin.ts';
import type { Value } from '../values/value.ts';
import type { Group, HostGraph } from './graph.ts';
import { expandHosts } from './host-names.ts';

const SECTION = /^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$/;
const CHILD = /^([^:\]\s]+)\s*(?:#.*)?$/;
const SECTION_KINDS = ['hosts', 'vars', 'children'];

/** A group that has been referred to, and must be declared before the file ends. */
interface Mention {
  readonly position: Position;
  readonly parents: Group[];
}

interface Assignment {
  readonly name: string;
  readonly text: string;
  readonly position: Position;
}

/** Adds an INI inventory to the graph, and returns the variables that it sets. */
export function readIni(text: string, file: string, graph: HostGraph): DataMap[] {
  return new IniReader(file, graph).read(text);
}

class IniReader {
  private readonly undeclared = new Map<string, Mention>();
  private readonly variables: DataMap[] = [];
  private group: Group;
  private kind = 'hosts';
  private assignments: Assignment[] = [];

  constructor(
    private readonly file: string,
    private readonly graph: HostGraph,
  ) {
    this.group = graph.ungrouped;
  }

  read(text: string): DataMap[] {
    for (const [index, written] of text.split(/\r\n?|\n/).entries()) {
      const line = written.trim();
      if (line === '' || line.startsWith('#') || line.startsWith(';')) continue;
      this.readLine(line, { file: this.file, line: index + 1, column: written.indexOf(line) + 1 });
    }
    this.endSection();
    for (const [name, { position }] of this.undeclared) {
      const declared = [...this.graph.groups.keys()].filter((known) => !this.undeclared.has(known));
      throw new ParseError(`The group '${name}' is used here, but has no [${name}] or [${name}:children] section.`, {
        position,
        hint: didYouMean(name, declared) ?? `Add a [${name}] section; it may be empty.`,
      });
    }
    return this.variables;
  }

  private readLine(line: string, position: Position): void {
    const [, name, kind = 'hosts'] = SECTION.exec(line) ?? [];
    if (name !== undefined) this.startSection(name, kind, position);
    else if (/^\[[^\]]*\]?$/.test(line)) {
      throw new ParseError('This is not a valid section header.', {
        position,
        hint: 'Write [group], [group:vars] or [group:children], with no spaces.',
      });
    } else if (this.kind === 'hosts') this.readHost(line, position);
    else if (this.kind === 'children') this.readChild(line, position);
    else this.assignments.push(assignmentOf(line, position, 'In a :vars section, each line is name=value.'));
  }

  private startSection(name: string, kind: string, position: Position): void {
    this.endSection();
    if (!SECTION_KINDS.includes(kind)) {
      throw new ParseError(`The section [${name}:${kind}] is of no known kind.`, {
        position,
        hint: didYouMean(kind, SECTION_KINDS) ?? 'Write [group], [group:vars] or [group:children].',
      });
    }
    if (kind === 'vars' && !this.graph.findGroup(name)) this.mention(name, position);
    [this.group, this.kind] = [this.graph.addGroup(name, position), kind];
    const mention = this.undeclared.get(name);
    if (kind === 'vars' || !mention) return;
    for (const parent of mention.parents) this.graph.addChild(parent, this.group, mention.position);
    this.undeclared.delete(name);
  }

  private endSection(): void {
    this.graph.setGroupVariables(this.group, this.collect(this.assignments));
    this.assignments = [];
  }

  private mention(name: string, position: Position): Mention {
    const mention = this.undeclared.get(name) ?? { position, parents: [] };
    this.undeclared.set(name, mention);
    return mention;
  }

  private readChild(line: string, position: Position): void {
    const name = CHILD.exec(line)?.[1];
    if (name === undefined) {
      throw new ParseError('This is not the name of a group.', {
        position,
        hint: 'A :children section lists one group a line. Hosts go in a plain [group] section.',
      });
    }
    const child = this.graph.findGroup(name);
    if (child) this.graph.addChild(this.group, child, position);
    else this.mention(name, position).parents.push(this.group);
  }

  private readHost(line: string, position: Position): void {
    const [pattern = '', ...words] = wordsOf(line, position);
    if (pattern === '---' || /[^:]:$/.test(pattern)) {
      throw new ParseError(`'${pattern}' is not a host name.`, {
        position,
        hint: "A port goes after the ':'. A YAML inventory cannot be mixed with INI lines.",
      });
    }
    const hint = 'After the host, each word is name=value. Quote a value that has spaces; start a comment with #.';
    const values = this.collect(words.map((word) => assignmentOf(word, position, hint)));
    const { names, port } = expandHosts(pattern, position);
    for (const name of names) this.graph.setHostVariables(this.graph.addHost(name, this.group, port, position), values);
  }

  private collect(assignments: readonly Assignment[]): DataMap {
    const values: DataMap = new Map();
    for (const { name, text, position } of assignments) {
      const literal = parseLiteral(text);
      values.set(name, authoredValue(literal === undefined ? text : literal, position));
    }
    markThroughout(values, WRITTEN);
    const [first] = assignments;
    if (first) {
      rememberPositions(values, first.position, new Map(assignments.map(({ name, position }) => [name, position])));
      this.variables.push(values);
    }
    return values;
  }
}

function wordsOf(line: string, position: Position): string[] {
  try {
    return splitWords(line, { comments: true });
  } catch (error) {
    throw new ParseError(`This host line cannot be split into words: ${messageOf(error).toLowerCase()}.`, { position });
  }
}

function assignmentOf(written: string, position: Position, hint: string): Assignment {
  const equals = written.indexOf('=');
  // The text stays out of the message, since it may be half of a password.
  if (equals < 1) throw new ParseError('Expected a variable as name=value.', { position, hint });
  return { name: written.slice(0, equals).trim(), text: written.slice(equals + 1).trim(), position };
}

function authoredValue(value: Value, position: Position): Data {
  if (typeof value === 'string') return authored(value, position);
  if (Array.isArray(value)) return value.map((item) => authoredValue(item, position));
  return value instanceof Map ? new Map([...value].map(([key, item]) => [key, authoredValue(item, position)])) : value;
}
