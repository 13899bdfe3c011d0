import type { Contributions, Play, RoleUse, Task } from '../playbook/model.ts';
import type { Run } from './run.ts';

export type Strategy = 'linear' | 'free' | 'host_pinned';

/** A play's own keywords, rendered. */
export interface PlayOptions {
  readonly name: string;
  readonly strategy: Strategy;
  readonly forceHandlers: boolean;
  readonly maxFailPercentage: number | undefined;
  readonly gatherFacts: boolean | undefined;
}

/** One play on one of its `serial` batches: who is still in it, and what they have done. */
export class Batch {
  /** Grows as `include_role` brings in handlers and public roles. */
  readonly contributions: Contributions;
  /** Hosts that failed and run nothing more unless a `rescue` or `always` takes them up. */
  readonly halted = new Set<string>();
  /** Hosts that a `meta` task took out of the play. */
  readonly ended = new Set<string>();
  /** The role that `meta: end_role` took a host out of. */
  readonly leavingRole = new Map<string, RoleUse>();
  /** Notifications by host, matched to handlers only when they are due, since a later include may add some. */
  readonly notified = new Map<string, Set<string | Task>>();
  /** By role identity: the hosts on which the role has run a task, and those on which it has then finished. */
  readonly rolesBegun = new Map<string, Set<string>>();
  readonly rolesFinished = new Map<string, Set<string>>();
  endsPlay = false;
  /** Too many hosts failed, so no further batch or play starts. */
  endsRun = false;
  /** One host's failure failed them all. */
  wasFatal = false;
  private inPlay: Partial<Record<'hosts' | 'playHosts', { readonly departures: number; readonly hosts: string[] }>> =
    {};

  constructor(
    readonly run: Run,
    readonly play: Play,
    readonly options: PlayOptions,
    /** The play's hosts in all batches, in the inventory's order whatever the play's `order`. */
    readonly playHosts: readonly string[],
    readonly hosts: readonly string[],
  ) {
    this.contributions = { handlers: [...play.handlers], roles: [...play.roles], publicRoles: [...play.publicRoles] };
    for (const host of hosts) if (run.failed.has(host)) this.halted.add(host);
  }

  /** Whether the host runs the next task that is meant for it. */
  isActive(host: string): boolean {
    return !(
      this.halted.has(host) ||
      this.ended.has(host) ||
      this.run.unreachable.has(host) ||
      this.leavingRole.has(host)
    );
  }

  /** Whether the host counts in `ansible_play_hosts`. One that is being rescued does. */
  isInPlay(host: string): boolean {
    return !(this.run.failed.has(host) || this.run.unreachable.has(host) || this.ended.has(host));
  }

  /** The same list for as long as it holds, since every host of a task may read it. */
  hostsInPlay(list: 'hosts' | 'playHosts'): string[] {
    // Only `clearErrors` takes a host out of these sets.
    const departures = this.run.failed.size + this.run.unreachable.size + this.ended.size;
    if (this.inPlay[list]?.departures !== departures) {
      this.inPlay[list] = { departures, hosts: this[list].filter((host) => this.isInPlay(host)) };
    }
    return this.inPlay[list].hosts;
  }

  clearErrors(): void {
    for (const host of this.playHosts) {
      this.run.failed.delete(host);
      this.run.unreachable.delete(host);
    }
    this.inPlay = {};
  }
}

export function addTo<Key, Item>(sets: Map<Key, Set<Item>>, key: Key, item: Item): void {
  const set = sets.get(key);
  if (set) set.add(item);
  else sets.set(key, new Set([item]));
}
