/** What several hosts have in common. */
export interface HostGroup<Shared> {
  readonly shared: Shared;
  readonly hosts: string[];
}

// Pads numbers, so that node2 comes before node10. A collator would do it too, but is slow to load.
const sortKey = (name: string): string => name.replace(/\d+/g, (digits) => digits.padStart(12, '0'));

export function sortHosts(hosts: Iterable<string>): string[] {
  return [...hosts].sort((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1));
}

/** Gathers the hosts that say the same thing, in the order in which things were first said. */
export class HostGroups<Shared> {
  private readonly groups = new Map<string, { readonly shared: Shared; readonly hosts: Set<string> }>();

  add(host: string, shared: Shared, key: string = JSON.stringify(shared)): void {
    const group = this.groups.get(key) ?? { shared, hosts: new Set() };
    this.groups.set(key, group);
    group.hosts.add(host);
  }

  list(): HostGroup<Shared>[] {
    return [...this.groups.values()].map(({ shared, hosts }) => ({ shared, hosts: sortHosts(hosts) }));
  }
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** `a, b, c and 7 more`. */
export function nameSome(names: readonly string[], most: number): string {
  const more = names.length - most;
  return more > 1 ? `${names.slice(0, most).join(', ')} and ${more} more` : names.join(', ');
}
