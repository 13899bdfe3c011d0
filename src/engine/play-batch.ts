import pLimit, { type LimitFunction } from 'p-limit';
import type { Contributions, Play, RoleUse, Task } from '../playbook/model.ts';
import { Handlers } from './handlers.ts';
import type { PlayOptions } from './play-options.ts';
import { Roster } from './roster.ts';
import type { Run } from './run.ts';

/** How a batch may end more than itself. `fatal` is one host's failure that failed them all, with `unreachable` if it was that. */
export type BatchEnding = 'end_play' | 'fatal' | 'unreachable' | 'max_fail_percentage';

/** One play on one of its `serial` batches of hosts. */
export class PlayBatch {
  /** Grows as `include_role` brings in handlers and public roles. */
  readonly contributions: Contributions;
  readonly handlers: Handlers;
  readonly endings = new Set<BatchEnding>();
  /** The hosts that an earlier play has lost. */
  readonly lostBefore: ReadonlySet<string>;
  /** `ansible_play_hosts_all`: as in Ansible, `add_host` adds to it, although the host runs nothing in this play. */
  namedHosts: readonly string[];
  /** By role identity and host. */
  private readonly roles = new Map<string, Map<string, 'begun' | 'finished' | 'ended'>>();
  private readonly throttles = new Map<Task['written'], LimitFunction>();

  constructor(
    readonly run: Run,
    readonly play: Play,
    readonly options: PlayOptions,
    readonly hosts: readonly string[],
    /** The play's hosts in all batches, in the inventory's order whatever the play's `order`. */
    readonly playHosts: readonly string[] = hosts,
    readonly roster: Roster = new Roster(),
  ) {
    this.namedHosts = playHosts;
    this.lostBefore = new Set(hosts.filter((host) => roster.isLost(host)));
    this.contributions = { handlers: [...play.handlers], roles: [...play.roles], publicRoles: [...play.publicRoles] };
    const { handlers, publicRoles } = this.contributions;
    this.handlers = new Handlers(handlers, run.variables.earlyRenderer(play, publicRoles), run.settings, run.events);
  }

  noteAddedHost(name: string): void {
    if (!this.namedHosts.includes(name)) this.namedHosts = [...this.namedHosts, name];
  }

  ranTaskOf({ identity }: RoleUse, host: string): void {
    const hosts = this.roles.get(identity) ?? new Map();
    this.roles.set(identity, hosts);
    if (!hosts.has(host)) hosts.set(host, 'begun');
  }

  /** A role whose every task was skipped has not run, and a later use of it still may. */
  finishRole({ identity }: RoleUse, host: string, isEnded: boolean): void {
    const hosts = this.roles.get(identity);
    if (hosts?.has(host)) hosts.set(host, isEnded ? 'ended' : 'finished');
  }

  hasFinished({ identity }: RoleUse, host: string): boolean {
    return (this.roles.get(identity)?.get(host) ?? 'begun') !== 'begun';
  }

  /** Whether it was `meta: end_role` that finished the role. */
  hasEnded({ identity }: RoleUse, host: string): boolean {
    return this.roles.get(identity)?.get(host) === 'ended';
  }

  /** Kept for the task, since hosts that do not move in step reach it one by one. */
  throttle(task: Task, most: number): LimitFunction {
    const limit = this.throttles.get(task.written) ?? pLimit(most);
    limit.concurrency = most;
    this.throttles.set(task.written, limit);
    return limit;
  }
}
