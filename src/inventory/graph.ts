import { ParseError, type Position } from '../errors.ts';
import { type DataMap, positionOf, rememberPositions, subset, writtenText } from '../values/data.ts';
import type { VariableLayer } from '../vars/layer.ts';

export const ALL = 'all';
export const UNGROUPED = 'ungrouped';
export const PRIORITY_VARIABLE = 'ansible_group_priority';

export interface Group {
  readonly name: string;
  readonly hosts: Set<Host>;
  readonly children: Set<Group>;
  readonly parents: Set<Group>;
  /** One for each place that gives the group variables, weakest first. */
  readonly layers: VariableLayer[];
  /** The longest way down from `all`. */
  depth: number;
  priority: number;
}

export interface Host {
  readonly name: string;
  /** Those it is listed in, without their parents. */
  readonly groups: Set<Group>;
  /** `inventory_file` and `inventory_dir`, from the source that first named it. */
  readonly origin: VariableLayer;
  readonly layers: VariableLayer[];
}

export interface GraphOptions {
  readonly forceValidGroupNames: 'never' | 'ignore' | 'always' | 'silently';
  warn(message: string, position?: Position): void;
}

const INVALID_IN_GROUP_NAME = /^\p{Nd}|[^\p{L}\p{N}_]/gu;

export function originLayer(file: string | null, folder: string | null): VariableLayer {
  return {
    label: 'inventory source',
    values: new Map(Object.entries({ inventory_file: file, inventory_dir: folder })),
  };
}

/** Hosts and groups as the sources declare them, in the order of their first mention. */
export class HostGraph {
  readonly hosts = new Map<string, Host>();
  readonly groups = new Map<string, Group>();
  readonly all: Group;
  readonly ungrouped: Group;
  /** Given to the hosts that are added next. */
  origin: VariableLayer = originLayer(null, null);
  private warnedOfNames = false;

  constructor(private readonly options: GraphOptions) {
    this.all = this.addGroup(ALL);
    this.ungrouped = this.addGroup(UNGROUPED);
    this.addChild(this.all, this.ungrouped);
  }

  findGroup(written: string): Group | undefined {
    return this.groups.get(this.groupName(written));
  }

  addGroup(written: string, position?: Position): Group {
    if (written === '') throw new ParseError('A group needs a name.', { position });
    const name = this.groupName(written);
    const known = this.groups.get(name);
    if (known) return known;
    this.warnOfName(written, position);
    const group: Group = {
      name,
      hosts: new Set(),
      children: new Set(),
      parents: new Set(),
      layers: [],
      depth: 0,
      priority: 1,
    };
    this.groups.set(name, group);
    return group;
  }

  /** As in Ansible, a port counts only where the host is first named. */
  addHost(name: string, group: Group | undefined, port?: bigint, position?: Position): Host {
    if (name === '') throw new ParseError('A host needs a name.', { position });
    let host = this.hosts.get(name);
    if (!host) {
      host = { name, groups: new Set(), origin: this.origin, layers: [] };
      this.hosts.set(name, host);
      if (port !== undefined) this.setHostVariables(host, portVariable(port, position));
    }
    if (group) {
      group.hosts.add(host);
      host.groups.add(group);
    }
    return host;
  }

  addChild(parent: Group, child: Group, position?: Position): void {
    if (parent.children.has(child)) return;
    if (child === this.all || withAncestors([parent]).has(child)) {
      throw new ParseError(`The group '${child.name}' cannot be a child of '${parent.name}', which is part of it.`, {
        position,
        hint: 'Groups cannot form a loop.',
      });
    }
    parent.children.add(child);
    child.parents.add(parent);
    deepen(child, parent.depth + 1);
  }

  setHostVariables(host: Host, values: DataMap, label = `inventory variables of ${host.name}`): void {
    if (values.size > 0) host.layers.push({ label, values });
  }

  setGroupVariables(group: Group, given: DataMap): void {
    let values = given;
    if (given.has(PRIORITY_VARIABLE)) {
      group.priority = priorityIn(given);
      values = subset(given, (name) => name !== PRIORITY_VARIABLE);
    }
    if (values.size > 0) group.layers.push({ label: `inventory variables of group ${group.name}`, values });
  }

  /** Puts groups with no parent under `all`, and keeps `ungrouped` to the hosts that are in no other group. */
  adoptOrphans(groups: Iterable<Group> = this.groups.values(), hosts: Iterable<Host> = this.hosts.values()): void {
    for (const group of groups) if (group !== this.all && group.parents.size === 0) this.addChild(this.all, group);
    for (const host of hosts) {
      if ([...host.groups].every((group) => group === this.all || group === this.ungrouped)) {
        this.addHost(host.name, this.ungrouped);
      } else if (host.groups.delete(this.ungrouped)) {
        this.ungrouped.hosts.delete(host);
      }
    }
  }

  private groupName(written: string): string {
    const { forceValidGroupNames: mode } = this.options;
    return mode === 'always' || mode === 'silently' ? written.replace(INVALID_IN_GROUP_NAME, '_') : written;
  }

  private warnOfName(written: string, position: Position | undefined): void {
    const { forceValidGroupNames: mode, warn } = this.options;
    if (this.warnedOfNames || mode === 'ignore' || mode === 'silently') return;
    if (written.search(INVALID_IN_GROUP_NAME) < 0) return;
    this.warnedOfNames = true;
    const outcome = mode === 'always' ? 'they are replaced by _' : 'they are kept (see force_valid_group_names)';
    warn(`Group names such as '${written}' have characters that a variable name cannot; ${outcome}.`, position);
  }
}

/** Breadth first: a set's iterator also visits what is added on the way. */
function reach(start: Iterable<Group>, direction: 'parents' | 'children'): Set<Group> {
  const reached = new Set(start);
  for (const group of reached) for (const next of group[direction]) reached.add(next);
  return reached;
}

export function withAncestors(groups: Iterable<Group>): Set<Group> {
  return reach(groups, 'parents');
}

/** The names of a group's own hosts, then those of its children, level by level. */
export function membersOf(group: Group): string[] {
  const names = new Set<string>();
  for (const part of reach([group], 'children')) for (const host of part.hosts) names.add(host.name);
  return [...names];
}

function deepen(top: Group, depth: number): void {
  const pending = new Map([[top, depth]]);
  for (const [group, least] of pending) {
    pending.delete(group);
    if (group.depth >= least) continue;
    group.depth = least;
    for (const child of group.children) pending.set(child, Math.max(least + 1, pending.get(child) ?? 0));
  }
}

function priorityIn(variables: DataMap): number {
  const given = variables.get(PRIORITY_VARIABLE);
  const text = typeof given === 'bigint' || typeof given === 'number' ? String(given) : writtenText(given);
  if (text !== undefined && /^\s*[-+]?\d+\s*$/.test(text)) return Number(text);
  throw new ParseError(`${PRIORITY_VARIABLE} must be a whole number.`, {
    position: positionOf(variables, PRIORITY_VARIABLE),
  });
}

function portVariable(port: bigint, position: Position | undefined): DataMap {
  const values: DataMap = new Map([['ansible_port', port]]);
  if (position) rememberPositions(values, position, new Map());
  return values;
}
